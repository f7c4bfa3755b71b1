"""Predictors into standardised factors, one for each anchor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.base import Floats
from core.data.columns import Column, Kind
from core.data.fences import fences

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
        x = X[:, self.slot].astype(float)
        values = x.clip(*self.limits) if self.level is None else x == self.level
        return np.where(np.isnan(x), 0.0, (values - self.mean) / self.scale)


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
            factors.append(Factor(column, slot, int(present[1]), (0, 1), share, np.sqrt(share * (1 - share))))
            continue
        # Scaled as in factor analysis of mixed data: k levels weigh as much as k - 1 numbers.
        factors += [
            Factor(column, slot, int(level), (0, 1), shares[level], np.sqrt(shares[level]))
            for level in np.sort(np.argsort(-shares, kind="stable")[:MAX_LEVELS])
            if shares[level] >= LEAST_SHARE
        ]
    return factors
