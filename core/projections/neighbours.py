"""People as points with a coordinate for each factor, and who is near whom."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.base import Floats, Ints
from core.projections.factors import Factor, standardise

CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Points:
    """Squared distances are those to be expected: a blank sits at the mean and adds its factor's variance.

    Otherwise somebody with many blanks would be everybody's neighbour.
    """

    Z: Floats
    reach: Floats
    """Each one's expected squared distance from the mean."""

    @classmethod
    def of(cls, factors: Sequence[Factor], X: Floats) -> Self:
        Z = standardise(factors, X, np.float32)
        reach = np.einsum("ij,ij->i", Z, Z)
        for factor in factors:
            reach += np.isnan(X[:, factor.slot]) * np.float32(factor.variance)
        return cls(Z, reach)

    def take(self, rows: Ints) -> "Points":
        return Points(self.Z[rows], self.reach[rows])

    def distance_to(self, others: "Points") -> Floats:
        """Squared, from each of these to the nearest of the others."""
        found, doubled = np.empty_like(self.reach), -2 * others.Z
        step = 1 + CELLS_AT_ONCE // len(doubled)
        for start in range(0, len(found), step):
            between = doubled @ self.Z[start : start + step].T
            between += others.reach[:, None]
            found[start : start + step] = between.min(axis=0)
        return np.asarray(found + self.reach)


def lowest(values: Floats, count: int) -> Ints:
    """Where the lowest finite values are, in order. Ties are shuffled: a file may be sorted by outcome."""
    count = min(count, len(values))
    limit = np.partition(values, count - 1)[count - 1] if count else -np.inf
    near = np.flatnonzero((values <= limit) & np.isfinite(values))
    return near[np.lexsort((pd.util.hash_array(near), values[near]))[:count]]
