"""Shallow boosted trees, for what an additive model misses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xgboost as xgb

from core.base import Floats, Mask
from core.data.columns import Column

MAX_ROUNDS = 600
PATIENCE = 20
MANY_CASES = 1_500
SEED = 0


@dataclass(frozen=True)
class Boosted:
    booster: xgb.Booster
    fill: Floats
    """A typical value for each predictor that was never missing in training, and NaN for the others.

    Trees that have met no blank would send one down an arbitrary branch.
    """

    @property
    def rounds(self) -> int:
        return self.booster.num_boosted_rounds()

    def log_odds(self, X: Floats) -> Floats:
        return np.asarray(
            self.booster.inplace_predict(_filled(X, self.fill), predict_type="margin"), dtype=float
        )

    def contributions(self, X: Floats) -> Floats:
        """Exact Shapley values, and last what they start from; shape (rows, predictors + 1)."""
        rows = xgb.DMatrix(_filled(X, self.fill), feature_types=self.booster.feature_types)
        return np.asarray(self.booster.predict(rows, pred_contribs=True), dtype=float)


def fit_boosted(
    X: Floats,
    y: Mask,
    columns: Sequence[Column],
    *,
    stop: int | tuple[Floats, Mask, Floats | None],
    cases: int,
    weights: Floats | None = None,
) -> Boosted:
    """`stop` is a number of rounds, or held-out rows, outcomes and weights whose log loss ends the training.

    `cases` sets the depth; it is given so that all the fits of one model agree on it.
    """
    types = ["c" if column.nominal else "q" for column in columns]
    fill = np.array([_typical(X[:, j], kind) for j, kind in enumerate(types)], dtype=np.float32)
    many = cases >= MANY_CASES
    settings = {
        "objective": "binary:logistic",
        "max_depth": 4 if many else 3,
        "learning_rate": 0.15 if many else 0.1,
        "max_bin": 128,
        "colsample_bynode": 0.5,
        "min_child_weight": 2,
        "reg_lambda": 5,
        "max_cat_to_onehot": 10_000,
        "seed": SEED,
    }
    rows = xgb.QuantileDMatrix(X, y, weight=weights, feature_types=types, max_bin=128)
    if isinstance(stop, int):
        return Boosted(xgb.train(settings, rows, stop), fill)
    held = xgb.DMatrix(_filled(stop[0], fill), stop[1], weight=stop[2], feature_types=types)
    booster = xgb.train(
        settings, rows, MAX_ROUNDS, evals=[(held, "held")], early_stopping_rounds=PATIENCE, verbose_eval=False
    )
    return Boosted(booster[: booster.best_iteration + 1], fill)


def _typical(x: Floats, kind: str) -> float:
    if np.isnan(x).any():
        return np.nan
    return float(np.bincount(x.astype(int)).argmax() if kind == "c" else np.median(x))


def _filled(X: Floats, fill: Floats) -> Floats:
    return np.ascontiguousarray(np.where(np.isnan(X), fill, X))
