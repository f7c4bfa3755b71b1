"""Predictors into standardised factors, one for each anchor."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from core.base import Floats
from core.data.columns import Column, Kind
from core.data.fences import fences
from core.kernels import kernel

MAX_LEVELS = 8
LEAST_SHARE = 0.01


@dataclass(frozen=True)
class Factor:
    """A number, an ordered category's rank, or being in one level of a category."""

    column: Column
    slot: int
    """The column's position among the predictors."""
    level: int | None
    limits: tuple[float, float]
    mean: float
    scale: float

    @property
    def label(self) -> str:
        """Names the end that the anchor pulls towards."""
        if self.column.kind is Kind.NUMBER:
            return self.column.label
        return f"{self.column.label}: {self.column.levels[-1 if self.level is None else self.level]}"

    def standardised(self, X: Floats) -> Floats:
        """A missing value sits at the mean, where it pulls nowhere."""
        level = -1 if self.level is None else self.level
        return _standardised(
            np.ascontiguousarray(X[:, self.slot]), level, *self.limits, self.mean, self.scale
        )

    @property
    def variance(self) -> float:
        """Of its standardised values, where they are known."""
        return 1.0 if self.level is None else self.mean * (1 - self.mean) / self.scale**2

    @property
    def is_flag(self) -> bool:
        """Whether it is a number that is only ever 0 or 1."""
        ends = self.column.kind is Kind.NUMBER and self.limits == (0, 1)
        return ends and math.isclose(self.scale**2, self.mean * (1 - self.mean), rel_tol=1e-6)

    def words(self, *, high: bool) -> str:
        """`BMI: high`, `Sex: Female`."""
        label, levels = self.column.label, self.column.levels
        if self.column.kind is Kind.NUMBER:
            return f"{label}: {int(high) if self.is_flag else 'high' if high else 'low'}"
        if high:
            return self.label
        if self.level is None or len(levels) == 2:
            return f"{label}: {levels[1 if self.level == 0 else 0]}"
        return f"{label}: not {levels[self.level]}"


def for_distances(factors: Sequence[Factor]) -> list[Factor]:
    """Rescaled so that two levels of a category are one standard deviation apart.

    As a map's axes scale them, they are two or more, and every combination of levels would be an island.
    """
    levels = Counter(factor.slot for factor in factors)
    return [
        factor if factor.level is None else replace(factor, scale=1.0 if levels[factor.slot] == 1 else 2**0.5)
        for factor in factors
    ]


def standardise(factors: Sequence[Factor], X: Floats, dtype: DTypeLike = float) -> Floats:
    """Shape (rows, factors)."""
    Z = np.empty((len(X), len(factors)), dtype=dtype, order="F")
    for j, factor in enumerate(factors):
        Z[:, j] = factor.standardised(X)
    return Z


def find_factors(X: Floats, columns: Sequence[Column]) -> list[Factor]:
    factors = []
    for slot, column in enumerate(columns):
        known = X[~np.isnan(X[:, slot]), slot].astype(float)
        if not len(known) or known.min() == known.max():
            continue
        if column.kind is Kind.NUMBER or column.ordered:
            limits = fences(known)
            fenced = known.clip(*limits)
            factors.append(Factor(column, slot, None, limits, fenced.mean(), fenced.std()))
            continue
        shares = np.bincount(known.astype(int)) / len(known)
        present = np.flatnonzero(shares)
        if len(present) == 2:
            share = shares[present[1]]
            factors.append(
                Factor(column, slot, int(present[1]), (0.0, 1.0), share, np.sqrt(share * (1 - share)))
            )
            continue
        # Scaled as in factor analysis of mixed data: k levels weigh as much as k - 1 numbers.
        factors += [
            Factor(column, slot, int(level), (0.0, 1.0), shares[level], np.sqrt(shares[level]))
            for level in np.sort(np.argsort(-shares, kind="stable")[:MAX_LEVELS])
            if shares[level] >= LEAST_SHARE
        ]
    return factors


@kernel
def _standardised(x: Floats, level: int, low: float, high: float, mean: float, scale: float) -> Floats:
    z = np.empty(len(x))
    for i in range(len(x)):
        value = min(max(x[i], low), high) if level < 0 else 1.0 * (x[i] == level)
        z[i] = 0.0 if np.isnan(x[i]) else (value - mean) / scale
    return z
