"""Penalised spline logistic regression, kept as one lookup curve for each predictor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from core.base import Floats, Frozen, Mask
from core.data.columns import Column, Kind
from core.data.fences import fences

# Prior standard deviations, in log-odds. A bend is trusted less than a straight line.
SLOPE_PRIOR = 0.4
BEND_PRIOR = 0.2
LEVEL_PRIOR = 0.4
MISSING_PRIOR = 0.3
BENDS_AT = (0.03, 0.1, 0.25, 0.42, 0.58, 0.75, 0.9, 0.97)
MAX_LEVELS = 40
LEAST_IN_LEVEL = 5
NEWTON_UP_TO = 600
"""The number of coefficients beyond which forming the Hessian costs more than it saves."""


class Curve(Frozen):
    """One predictor's log-odds: linear between the knots and flat beyond. A category has a knot a level."""

    knots: tuple[float, ...]
    values: tuple[float, ...]
    missing: float

    def __call__(self, x: Floats) -> Floats:
        return np.where(np.isnan(x), self.missing, np.interp(x, self.knots, self.values))


class Additive(Frozen):
    """Every curve averages zero over the training rows, so a value reads as a push away from average."""

    intercept: float
    curves: tuple[Curve, ...]

    def contributions(self, X: Floats) -> Floats:
        return np.column_stack([curve(X[:, j]) for j, curve in enumerate(self.curves)])

    def log_odds(self, X: Floats) -> Floats:
        total = np.full(len(X), self.intercept)
        for j, curve in enumerate(self.curves):
            total += curve(X[:, j])
        return total


@dataclass(frozen=True)
class _Basis:
    """A predictor's basis functions, scaled by their priors so that one ridge penalty serves all."""

    knots: Floats
    at_knots: Floats
    """Shape (knots, functions)."""

    def expand(self, x: Floats, out: Floats) -> None:
        """Fill `out` with the centred functions, zero where x is missing, and last a mark of missing."""
        missing = np.isnan(x)
        for k, values in enumerate(self.at_knots.T):
            out[:, k] = np.where(missing, 0, np.interp(x, self.knots, values))
        out[:, -1] = MISSING_PRIOR * missing


def fit_additive(X: Floats, y: Mask, columns: Sequence[Column]) -> Additive:
    bases = [_basis(X[:, j], column) for j, column in enumerate(columns)]
    ends = np.cumsum([basis.at_knots.shape[1] + 1 for basis in bases])
    design = np.empty((len(X), ends[-1]), order="F")
    for j, (basis, block) in enumerate(zip(bases, np.split(design, ends[:-1], axis=1), strict=True)):
        basis.expand(X[:, j], block)
    solver = "newton-cholesky" if ends[-1] <= NEWTON_UP_TO else "lbfgs"
    fit = LogisticRegression(solver=solver, max_iter=1_000, tol=1e-5).fit(design, y)

    intercept, curves = float(fit.intercept_[0]), []
    for j, (basis, weights) in enumerate(zip(bases, np.split(fit.coef_[0], ends[:-1]), strict=True)):
        missing = MISSING_PRIOR * weights[-1]
        mean = missing * np.isnan(X[:, j]).mean()
        values = basis.at_knots @ weights[:-1] - mean
        curves.append(Curve(knots=basis.knots.tolist(), values=values.tolist(), missing=missing - mean))
        intercept += mean
    return Additive(intercept=intercept, curves=tuple(curves))


def _basis(x: Floats, column: Column) -> _Basis:
    known = x[~np.isnan(x)].astype(float)
    if not len(known) or known.min() == known.max():
        return _Basis(np.zeros(1), np.zeros((1, 0)))
    if column.kind is Kind.CATEGORY and not column.ordered:
        knots = np.arange(len(column.levels), dtype=float)
        counts = np.bincount(known.astype(int), minlength=len(knots))
        # Rare levels get no function of their own, which pools them.
        common = np.argsort(-counts, kind="stable")[:MAX_LEVELS]
        at_knots = LEVEL_PRIOR * (knots[:, None] == common[counts[common] >= LEAST_IN_LEVEL])
    else:
        low, high = fences(known)
        knots = np.unique([low, *np.quantile(known, BENDS_AT, method="nearest").clip(low, high), high])
        scaled = knots / known.clip(low, high).std()
        # Half of |x - knot| changes the slope by one there, and favours neither side.
        at_knots = np.column_stack(
            [SLOPE_PRIOR * scaled, BEND_PRIOR * np.abs(scaled[:, None] - scaled[1:-1]) / 2]
        )
    means = [np.interp(known, knots, values).mean() for values in at_knots.T]
    return _Basis(knots, at_knots - means)
