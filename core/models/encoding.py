"""Predictors in the forms that simple learners need, fitted on training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.base import Floats, Ints
from core.data.columns import Column
from core.data.fences import fences

MAX_LEVELS = 40
LEAST_IN_LEVEL = 5
DECILES = np.arange(1, 10) / 10


def common_levels(known: Floats) -> Ints:
    """The levels of a category that are worth a term of their own, commonest first. The rest are pooled."""
    counts = np.bincount(known.astype(int))
    common = np.argsort(-counts, kind="stable")[:MAX_LEVELS]
    return common[counts[common] >= LEAST_IN_LEVEL]


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float
    centre: float
    spread: float


@dataclass(frozen=True)
class Standardiser:
    """Numbers in standard deviations, with blanks at the median and marked; a column for each level."""

    parts: tuple[_Scale | Ints, ...]
    with_blanks: Ints

    @classmethod
    def fit(cls, X: Floats, columns: Sequence[Column]) -> Self:
        parts: list[_Scale | Ints] = []
        for x, column in zip(X.T, columns, strict=True):
            known = x[~np.isnan(x)].astype(float)
            if column.nominal or not len(known):
                parts.append(common_levels(known))
            else:
                low, high = fences(known)
                parts.append(_Scale(low, high, float(np.median(known)), known.clip(low, high).std() or 1.0))
        return cls(tuple(parts), np.flatnonzero(np.isnan(X).any(axis=0)))

    def __call__(self, X: Floats) -> Floats:
        # The column of zeros leaves a learner something to fit when no predictor has a value.
        blocks = [np.zeros((1, len(X)), dtype=np.float32), np.isnan(X.T[self.with_blanks])]
        for x, part in zip(X.T, self.parts, strict=True):
            if isinstance(part, _Scale):
                blocks.append(np.nan_to_num((x.clip(part.low, part.high) - part.centre) / part.spread))
            else:
                # Scaled so that two levels are one standard deviation apart.
                blocks.append((x == part[:, None]) * np.float32(0.5**0.5))
        return np.vstack(blocks, dtype=np.float32, casting="same_kind").T


@dataclass(frozen=True)
class Binner:
    """Every predictor as a small whole number: its tenth or its level, and 0 where it is missing."""

    edges: tuple[Floats, ...]

    @classmethod
    def fit(cls, X: Floats, columns: Sequence[Column]) -> Self:
        edges: list[Floats] = []
        for x, column in zip(X.T, columns, strict=True):
            known = x[~np.isnan(x)]
            if column.levels or not len(known):
                edges.append(np.arange(len(column.levels) - 1, dtype=float))
            else:
                cuts = np.unique(np.quantile(known, DECILES, method="lower"))
                # Where one value fills several tenths, those under it need an edge of their own.
                edges.append(np.union1d(cuts, np.nextafter(cuts, -np.inf)) if len(cuts) < 4 else cuts)
        return cls(tuple(edges))

    @property
    def sizes(self) -> list[int]:
        return [len(edges) + 2 for edges in self.edges]

    def __call__(self, X: Floats) -> Ints:
        pairs = zip(X.T, self.edges, strict=True)
        return np.array([np.where(np.isnan(x), 0, 1 + np.searchsorted(edges, x)) for x, edges in pairs]).T
