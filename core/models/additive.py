"""Penalised spline logistic regression, kept as one lookup curve for each predictor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.base import Floats, Frozen, Ints, Mask
from core.data.columns import Column
from core.data.fences import fences
from core.models.encoding import common_levels
from core.models.evidence import fit_logistic

# Where the prior standard deviations start, in log-odds. A bend is trusted less than a straight line.
SLOPE_PRIOR = 0.4
BEND_PRIOR = 0.15
LEVEL_PRIOR = SLOPE_PRIOR * 2**0.5
"""So that two levels may differ as much as two standard deviations of a number."""
MISSING_PRIOR = 0.3
BENDS_AT = (0.03, 0.1, 0.25, 0.42, 0.58, 0.75, 0.9, 0.97)
KINDS = SLOPE, BEND, LEVEL, MISSING = range(4)
_CONSTANT = np.zeros(1), np.zeros((0, 1))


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
        """The last column is the intercept."""
        pushes = [curve(X[:, j]) for j, curve in enumerate(self.curves)]
        return np.column_stack([*pushes, np.full(len(X), self.intercept)])

    def log_odds(self, X: Floats) -> Floats:
        total = np.full(len(X), self.intercept)
        for j, curve in enumerate(self.curves):
            total += curve(X[:, j])
        return total


@dataclass(frozen=True)
class _Basis:
    """A predictor's centred basis functions, scaled by their priors so that one ridge penalty serves all."""

    knots: Floats
    at_knots: Floats
    """Shape (functions, knots)."""
    at_values: Floats
    """Shape (functions + 1, distinct values + 1). The last function marks missing, the last value is it."""
    codes: Ints
    """Each row's distinct value; -1, the last, where it is missing."""
    kinds: list[int]


def fit_additive(X: Floats, y: Mask, columns: Sequence[Column]) -> Additive:
    bases = [_basis(X[:, j], column) for j, column in enumerate(columns)]
    ends = np.cumsum([len(basis.at_values) for basis in bases])
    design = np.empty((ends[-1], len(X)), dtype=np.float32)
    for basis, block in zip(bases, np.split(design, ends[:-1]), strict=True):
        basis.at_values.take(basis.codes, axis=1, out=block, mode="wrap")
    kind = np.concatenate([basis.kinds for basis in bases])
    predictor = np.repeat(np.arange(len(bases)), np.diff(ends, prepend=0))
    intercept, coefficients = fit_logistic(design, y, kind, predictor * len(KINDS) + kind)

    curves = []
    for basis, weights in zip(bases, np.split(coefficients, ends[:-1]), strict=True):
        missing = MISSING_PRIOR * weights[-1]
        mean = missing * np.mean(basis.codes < 0)
        values = weights[:-1] @ basis.at_knots - mean
        curves.append(Curve(knots=basis.knots.tolist(), values=values.tolist(), missing=missing - mean))
        intercept += mean
    return Additive(intercept=intercept, curves=tuple(curves))


def _basis(x: Floats, column: Column) -> _Basis:
    codes, distinct = pd.factorize(x)
    counts = np.bincount(codes + 1)[1:]
    knots, at_knots = _functions(x[codes >= 0].astype(float), column) if len(distinct) > 1 else _CONSTANT
    at_values = np.zeros((len(at_knots) + 1, len(distinct) + 1), dtype=np.float32)
    at_values[-1, -1] = MISSING_PRIOR
    centred = np.empty((len(at_knots), len(knots)))
    for k, values in enumerate(at_knots):
        curve = np.interp(distinct, knots, values)
        mean = np.average(curve, weights=counts)
        at_values[k, :-1], centred[k] = curve - mean, values - mean
    kinds = [LEVEL if column.nominal else BEND if k else SLOPE for k in range(len(at_knots))]
    return _Basis(knots, centred, at_values, codes, [*kinds, MISSING])


def _functions(known: Floats, column: Column) -> tuple[Floats, Floats]:
    """The knots, and each function's value at them."""
    if column.nominal:
        knots = np.arange(len(column.levels), dtype=float)
        return knots, LEVEL_PRIOR * (common_levels(known)[:, None] == knots)
    low, high = fences(known)
    knots = np.unique([low, *np.quantile(known, BENDS_AT, method="nearest").clip(low, high), high])
    scaled = (knots - knots[0]) / known.clip(low, high).std()
    # Half of |x - knot| changes the slope by one there, and favours neither side.
    return knots, np.vstack([SLOPE_PRIOR * scaled, BEND_PRIOR * np.abs(scaled - scaled[1:-1, None]) / 2])
