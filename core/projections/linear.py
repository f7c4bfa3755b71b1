"""The two linear risk maps of Harle, Neill and Padman (2008), each with its separator."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from core.base import Floats, Mask
from core.data.cohort import Projection
from core.data.columns import Column
from core.errors import UserError
from core.projections.factors import Factor, find_factors

SHRINKAGE = 1e-6
"""The levels of a category add up to one, so the covariance is singular without it."""


class LinearMap(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`pca` is PC1 by PC2 and `lda` is PC1 by the linear discriminant. Risk rises rightwards and upwards."""

    factors_: list[Factor]
    weights_: Floats
    """Shape (factors, 2). Each axis has unit length; in `lda` the two are not orthogonal."""
    normal_: Floats
    intercept_: float
    """The log-odds at a point are `normal_ @ point + intercept_`, and zero on the separator."""
    prior_log_odds_: float

    def __init__(self, columns: Sequence[Column], projection: Projection) -> None:
        self.columns = columns
        self.projection = projection

    def fit(self, X: Floats, y: Mask) -> Self:
        self.factors_ = find_factors(X, self.columns)
        if len(self.factors_) < 2:
            raise UserError(
                "A map needs at least two predictors that vary. The threshold and the rules still work."
            )
        Z = np.column_stack([factor.standardised(X) for factor in self.factors_])
        weights = PCA(2, random_state=0).fit(Z).components_.T.copy()
        if self.projection == "lda":
            direction = _discriminant(Z, y)[0]
            if length := np.linalg.norm(direction):
                weights[:, 1] = direction / length
        rise = (Z[y].mean(axis=0) - Z[~y].mean(axis=0)) @ weights
        self.weights_ = weights * np.where(rise < 0, -1, 1)

        # The discriminant already holds all that PC1 knows of the outcome, so its separator is level.
        axes = slice(1 if self.projection == "lda" else 0, 2)
        self.normal_ = np.zeros(2)
        self.normal_[axes], self.intercept_ = _discriminant(Z @ self.weights_[:, axes], y)
        self.prior_log_odds_ = float(np.log(y.sum() / (~y).sum()))
        return self

    def transform(self, X: Floats) -> Floats:
        """Shape (rows, 2)."""
        points = np.zeros((2, len(X)))
        for factor, pull in zip(self.factors_, self.weights_, strict=True):
            points += pull[:, None] * factor.standardised(X)
        return points.T

    def decision_function(self, X: Floats) -> Floats:
        return self.transform(X) @ self.normal_ + self.intercept_


def _discriminant(Z: Floats, y: Mask) -> tuple[Floats, float]:
    fit = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=SHRINKAGE).fit(Z, y)
    return fit.coef_[0], float(fit.intercept_[0])
