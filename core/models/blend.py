"""The default model: an additive model and boosted trees, weighted and calibrated in log-odds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import xgboost as xgb
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin

from core.base import Floats, Frozen, Ints, Mask
from core.data.columns import Column
from core.models.additive import Additive, fit_additive
from core.models.boosted import Boosted, fit_boosted
from core.models.calibration import holds_out, inner_splits, weigh

SHARES = (0.75, 0.25)
"""Of the additive model and the trees, until the data says otherwise: trees need more cases to be steady."""
SLOPE_PRIOR = 0.1
"""Both parts are already regularised, so their weights should add up to nearly one."""


class Weights(Frozen):
    intercept: float
    additive: float
    trees: float


class _Saved(Frozen):
    additive: Additive
    weights: Weights
    fill: tuple[float | None, ...]


class Blend(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Calibration is linear in the log-odds, so a person's contributions add up exactly.

    The weights, the calibration and the number of trees all come from folds inside the training rows.
    """

    additive_: Additive
    trees_: Boosted
    weights_: Weights

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns

    def fit(self, X: Floats, y: Mask, person: Ints | None = None, prevalence: float | None = None) -> Self:
        """`prevalence` is that of the people whom the rows were sampled from, if it is not their own."""
        cases = int(min(y.sum(), (~y).sum()))
        parts = np.full((len(X), 2), np.nan)
        rounds = []
        for held in inner_splits(y, person):
            X_fit, y_fit = X[~held], y[~held]
            self.additive_ = fit_additive(X_fit, y_fit, self.columns)
            self.trees_ = fit_boosted(X_fit, y_fit, self.columns, stop=(X[held], y[held], None), cases=cases)
            parts[held] = np.column_stack([self.additive_.log_odds(X[held]), self.trees_.log_odds(X[held])])
            rounds.append(self.trees_.rounds)
        intercept, additive, trees = weigh(parts, y, SHARES, SLOPE_PRIOR)
        intercept += logit(prevalence or y.mean()) - logit(y.mean())
        self.weights_ = Weights(intercept=intercept, additive=additive, trees=trees)
        if not holds_out(y):
            self.additive_ = fit_additive(X, y, self.columns)
            self.trees_ = fit_boosted(X, y, self.columns, stop=round(float(np.mean(rounds))), cases=cases)
        return self

    def decision_function(self, X: Floats) -> Floats:
        w = self.weights_
        return np.asarray(
            w.intercept + w.additive * self.additive_.log_odds(X) + w.trees * self.trees_.log_odds(X)
        )

    def contributions(self, X: Floats) -> Floats:
        """Each predictor's push, and last the log-odds that they start from; shape (rows, predictors + 1)."""
        w = self.weights_
        parts = w.additive * self.additive_.contributions(X) + w.trees * self.trees_.contributions(X)
        parts[:, -1] += w.intercept
        return parts

    def save(self, stem: Path) -> None:
        """As data, never a pickle: coefficients in JSON, and the trees in XGBoost's own format."""
        fill = tuple(None if np.isnan(value) else value for value in self.trees_.fill.tolist())
        saved = _Saved(additive=self.additive_, weights=self.weights_, fill=fill)
        stem.with_suffix(".json").write_text(saved.model_dump_json(), "utf-8")
        stem.with_suffix(".ubj").write_bytes(self.trees_.booster.save_raw("ubj"))

    @classmethod
    def load(cls, stem: Path, columns: Sequence[Column]) -> Self:
        saved = _Saved.model_validate_json(stem.with_suffix(".json").read_bytes())
        booster = xgb.Booster(model_file=bytearray(stem.with_suffix(".ubj").read_bytes()))
        blend = cls(columns)
        blend.additive_, blend.weights_ = saved.additive, saved.weights
        blend.trees_ = Boosted(booster, np.array(saved.fill, dtype=np.float32))
        return blend
