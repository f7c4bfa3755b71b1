"""The linear risk maps of Harle, Neill and Padman (2008), each with its separator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from core.base import Floats, Ints, Mask
from core.data.cohort import Projection
from core.data.columns import Column
from core.errors import UserError
from core.projections.factors import Factor, find_factors, standardise

SHRINKAGE = 1e-6
"""The levels of a category add up to one, so the covariance is singular without it."""


class LinearMap(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`pca` is PC1 by PC2, `lda` is PC1 by the discriminant, and `lda2` the first two discriminants.

    Risk rises rightwards and upwards. A column's `emphasis` multiplies its pull once the axes are found,
    since a discriminant would undo any scaling before that.
    """

    factors_: list[Factor]
    weights_: Floats
    """Shape (factors, 2). Each axis has unit length; only in `pca` are the two orthogonal."""
    normal_: Floats
    intercept_: float
    """The log-odds at a point are `normal_ @ point + intercept_`, and zero on the separator."""
    prior_log_odds_: float

    def __init__(
        self, columns: Sequence[Column], projection: Projection, emphasis: Sequence[float] = ()
    ) -> None:
        self.columns = columns
        self.projection = projection
        self.emphasis = emphasis

    def fit(self, X: Floats, y: Mask, classes: Ints | None = None) -> Self:
        """`y` says who is a case. Only `lda2` needs `classes`."""
        self.factors_ = map_factors(X, self.columns)
        Z = standardise(self.factors_, X)
        weights = _class_axes(Z, classes) if self.projection == "lda2" else _components(Z)
        if self.projection == "lda" and (direction := _discriminant(Z, y)[0]).any():
            weights[:, 1] = direction
        weights *= np.where((Z[y].mean(axis=0) - Z[~y].mean(axis=0)) @ weights < 0, -1, 1)
        emphasis = np.array([self.emphasis[f.slot] if self.emphasis else 1.0 for f in self.factors_])
        weights *= emphasis[:, None]
        self.weights_ = weights / np.linalg.norm(weights, axis=0)

        # The discriminant already holds all that PC1 knows of the outcome, so its separator is level.
        axes = slice(1 if self.projection == "lda" and np.ptp(emphasis) == 0 else 0, 2)
        self.normal_ = np.zeros(2)
        self.normal_[axes], self.intercept_ = _discriminant(Z @ self.weights_[:, axes], y)
        self.prior_log_odds_ = float(np.log(y.sum() / (~y).sum()))
        return self

    def reach_to(self, X: Floats) -> None:
        """Lets in these rows' range too. Or a map of the old would put all who are younger at one age."""
        wider = {f.slot: f.limits for f in find_factors(X, self.columns) if f.level is None}
        for j, factor in enumerate(self.factors_):
            ends = (*factor.limits, *wider.get(factor.slot, ()))
            self.factors_[j] = replace(factor, limits=(min(ends), max(ends)))

    def transform(self, X: Floats) -> Floats:
        """Shape (rows, 2)."""
        points = np.zeros((2, len(X)))
        for factor, pull in zip(self.factors_, self.weights_, strict=True):
            points += pull[:, None] * factor.standardised(X)
        return points.T

    def decision_function(self, X: Floats) -> Floats:
        return self.transform(X) @ self.normal_ + self.intercept_

    def explained(self, X: Floats) -> tuple[float, float]:
        """The share of the factors' variance that the horizontal axis tells, and what the vertical adds."""
        Z = standardise(self.factors_, X)
        Z -= Z.mean(axis=0)
        basis, sizes = np.linalg.qr(Z @ self.weights_)
        told = ((basis.T @ Z) ** 2).sum(axis=1) * (np.abs(sizes.diagonal()) > 1e-6 * np.abs(sizes).max())
        across, up = told / (Z**2).sum()
        return float(across), float(up)


def map_factors(X: Floats, columns: Sequence[Column]) -> list[Factor]:
    if len(factors := find_factors(X, columns)) < 2:
        raise UserError(
            "A map needs at least two predictors that vary. The threshold and the rules still work."
        )
    return factors


def _components(Z: Floats) -> Floats:
    return np.array(PCA(2, random_state=0).fit(Z).components_.T)


def _class_axes(Z: Floats, classes: Ints | None) -> Floats:
    assert classes is not None
    met, own, counts = np.unique(classes, return_inverse=True, return_counts=True)
    if len(met) < 3:
        raise UserError("LD1 × LD2 needs a few people in each of three classes.")
    means = (np.eye(len(met))[own].T @ Z) / counts[:, None]
    within, between = Z - means[own], (means - Z.mean(axis=0)) * np.sqrt(counts)[:, None]
    # scikit-learn shrinks the total scatter too, which makes an axis of the direction in which nobody varies.
    ridge = SHRINKAGE * len(Z) * np.eye(Z.shape[1])
    return np.array(eigh(between.T @ between, within.T @ within + ridge)[1][:, :-3:-1])


def _discriminant(Z: Floats, y: Mask) -> tuple[Floats, float]:
    fit = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=SHRINKAGE).fit(Z, y)
    return fit.coef_[0], float(fit.intercept_[0])
