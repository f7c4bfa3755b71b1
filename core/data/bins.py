"""A column's values in a few bins, for drawing its distribution."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from core.base import Floats, Ints, Mask
from core.data.columns import Column, Kind
from core.data.fences import fences
from core.phrasing import number

MAX_BINS = 40
MAX_LEVELS = 12
SAMPLE = 50_000
MISSING = -1


@dataclass(frozen=True)
class Bins:
    labels: tuple[str, ...]
    of_row: Ints
    """Each row's bin, or MISSING."""
    centres: tuple[float, ...] = ()
    """Where the bins of a number lie on its axis."""
    open_ends: tuple[bool, bool] = (False, False)
    """Whether the first bin, and the last, also hold values far beyond them."""

    def counts(self) -> Ints:
        return np.bincount(self.of_row + 1, minlength=len(self.labels) + 1)[1:]


def bins(
    column: Column, cells: pd.Series, most_levels: int = MAX_LEVELS, width_for: Mask | None = None
) -> Bins:
    """A category's commonest levels; or Scott's width made round, with wild values in the end bins.

    The bins span all the cells, but their width may be fitted to some.
    """
    if column.kind is Kind.CATEGORY:
        return _levels(column, cells.cat.codes.to_numpy().astype(np.intp), most_levels)
    values = (cells.dt.year if column.kind is Kind.DATE else cells).to_numpy(dtype=float, na_value=np.nan)
    known = values[~np.isnan(values)]
    if not len(known):
        return Bins((), np.full(len(values), MISSING))
    sample = known[:: 1 + len(known) // SAMPLE]
    low, high = fences(sample)
    step = resolution(sample)
    fitted = known if width_for is None else values[width_for & ~np.isnan(values)]
    fitted = fitted if len(fitted) > 1 else known
    scott = 3.49 * fitted[:: 1 + len(fitted) // SAMPLE].clip(low, high).std() * len(fitted) ** (-1 / 3)
    width = max(step, round_up(max(scott, (high - low) / MAX_BINS))) or 1.0
    if step:  # a bin that held two values beside one that held three would make a comb
        width = math.ceil(round(width / step, 6)) * step
    first, last = (math.floor(round(end / width, 6)) for end in (low, high))
    slots = np.floor(values / width + 1e-7).clip(first, last) - first
    starts = [float(f"{k * width:.10g}") for k in range(first, last + 2)]
    labels = [
        number(a) if width == step else f"{number(a)} to under {number(b)}" for a, b in pairwise(starts)
    ]
    if below := bool(known.min() < starts[0]):
        labels[0] = f"under {number(starts[1])}"
    if above := bool(known.max() >= starts[-1]):
        labels[-1] = f"{number(starts[-2])} and over"
    centres = tuple(start + (0 if width == step else width / 2) for start in starts[:-1])
    return Bins(tuple(labels), np.nan_to_num(slots, nan=MISSING).astype(np.intp), centres, (below, above))


def _levels(column: Column, codes: Ints, most: int) -> Bins:
    if len(column.levels) <= most:
        return Bins(column.levels, codes)
    labels, slots = pooled_levels(column, Bins(column.levels, codes).counts(), most)
    return Bins(labels, np.append(slots, MISSING)[codes])


def pooled_levels(column: Column, counts: Ints, most: int) -> tuple[tuple[str, ...], Ints]:
    """The labels of the commonest levels and of the rest together, and each level's place among them."""
    if len(counts) <= most:
        return column.levels, np.arange(len(counts))
    common = np.argsort(-counts, kind="stable")[: most - 1]
    common = np.sort(common) if column.ordered else common
    slots = np.full(len(counts), most - 1)
    slots[common] = np.arange(len(common))
    return (*(column.levels[k] for k in common), f"{len(counts) - len(common):,} others"), slots


def resolution(sample: Floats) -> float:
    """The last decimal place that the values use, or 0 if they use many."""
    return next((10.0**-d for d in range(4) if np.allclose(sample, sample.round(d), rtol=0, atol=1e-9)), 0.0)


def round_up(width: float) -> float:
    if width <= 0:
        return 0.0
    decade = 10.0 ** math.floor(math.log10(width))
    return next(size * decade for size in (1, 2, 5, 10) if size * decade >= width)
