"""The default model: an additive model and boosted trees, weighted and calibrated in log-odds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import xgboost as xgb
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.base import BaseEstimator, ClassifierMixin

from core.base import Floats, Frozen, Ints, Mask
from core.data.columns import Column
from core.evaluation.splits import folds_by_person
from core.models.additive import Additive, fit_additive
from core.models.boosted import Boosted, fit_boosted

INNER_FOLDS = 3
HOLDOUT_FOLDS = 6
HOLDOUT_FROM = 5_000
"""With this many in the smaller class, one held-out sixth settles the weights and nothing is refitted."""
WEIGHT_PRIOR = 0.3
"""The prior standard deviation of each part's weight about a half."""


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

    def fit(self, X: Floats, y: Mask, person: Ints | None = None) -> Self:
        cases = int(min(y.sum(), (~y).sum()))
        holdout = cases >= HOLDOUT_FROM
        fold = folds_by_person(y, HOLDOUT_FOLDS if holdout else INNER_FOLDS, person)
        parts = np.full((len(X), 2), np.nan)
        rounds = []
        for k in range(1 if holdout else INNER_FOLDS):
            held = fold == k
            X_fit, y_fit = X[~held], y[~held]
            self.additive_ = fit_additive(X_fit, y_fit, self.columns)
            self.trees_ = fit_boosted(X_fit, y_fit, self.columns, stop=(X[held], y[held]), cases=cases)
            parts[held] = np.column_stack([self.additive_.log_odds(X[held]), self.trees_.log_odds(X[held])])
            rounds.append(self.trees_.rounds)
        seen = ~np.isnan(parts[:, 0])
        self.weights_ = _weigh(parts[seen], y[seen])
        if not holdout:
            self.additive_ = fit_additive(X, y, self.columns)
            self.trees_ = fit_boosted(X, y, self.columns, stop=round(float(np.mean(rounds))), cases=cases)
        return self

    def decision_function(self, X: Floats) -> Floats:
        w = self.weights_
        return np.asarray(
            w.intercept + w.additive * self.additive_.log_odds(X) + w.trees * self.trees_.log_odds(X)
        )

    def contributions(self, X: Floats) -> Floats:
        """Each predictor's push on the log-odds, from an average person's; shape (rows, predictors)."""
        w = self.weights_
        return w.additive * self.additive_.contributions(X) + w.trees * self.trees_.contributions(X)

    def save(self, stem: Path) -> None:
        """As data, never a pickle: coefficients in JSON, and the trees in XGBoost's own format."""
        fill = tuple(None if np.isnan(value) else value for value in self.trees_.fill.tolist())
        saved = _Saved(additive=self.additive_, weights=self.weights_, fill=fill)
        stem.with_suffix(".json").write_text(saved.model_dump_json())
        stem.with_suffix(".ubj").write_bytes(self.trees_.booster.save_raw("ubj"))

    @classmethod
    def load(cls, stem: Path, columns: Sequence[Column]) -> Self:
        saved = _Saved.model_validate_json(stem.with_suffix(".json").read_bytes())
        booster = xgb.Booster(model_file=bytearray(stem.with_suffix(".ubj").read_bytes()))
        blend = cls(columns)
        blend.additive_, blend.weights_ = saved.additive, saved.weights
        blend.trees_ = Boosted(booster, np.array(saved.fill, dtype=np.float32))
        return blend


def _weigh(parts: Floats, y: Mask) -> Weights:
    """Logistic regression on the two held-out log-odds, with weights that cannot be negative."""
    design = np.column_stack([np.ones(len(parts)), parts])
    precision = np.array([0, 1, 1]) / WEIGHT_PRIOR**2
    start = np.array([0, 0.5, 0.5])

    def cost(w: Floats) -> tuple[float, Floats]:
        z, away = design @ w, w - start
        loss = -log_expit(np.where(y, z, -z)).sum() + precision @ away**2 / 2
        return loss / len(y), (design.T @ (expit(z) - y) + precision * away) / len(y)

    w = minimize(cost, start, jac=True, bounds=[(None, None), (0, None), (0, None)], tol=1e-10).x
    return Weights(intercept=w[0], additive=w[1], trees=w[2])
