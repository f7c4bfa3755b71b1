"""What each person adds to the rules that cover them.

That is a gain and a weight, and a rule's quality is a function of the two sums. Both ride in one integer,
the gain in the upper half, so that one addition counts both.
"""

from typing import NamedTuple

import numpy as np

from core.base import Floats, Ints, Mask
from core.rules.settings import Settings

CONFIDENCE, WRACC, DEPARTURE = range(3)
HALF = 32


class Tally(NamedTuple):
    rows: Ints
    adds: Ints
    """For each of the rows."""
    hits: int
    """Where the gain counts hits and the weight people: how many there are. They come first."""
    kind: int
    least: int
    improvement: float
    unit: float = 1.0
    """The integer that stands for one."""


def of_hits(rows: Ints, hit: Mask, settings: Settings) -> Tally:
    own = hit[rows]
    hits, rows = int(own.sum()), np.concatenate([rows[own], rows[~own]])
    adds = np.ones(len(rows), dtype=np.int64)
    adds[:hits] += 1 << HALF
    kind = WRACC if settings.best_by == "wracc" else CONFIDENCE
    return Tally(rows, adds, hits, kind, settings.least_hits(hits), settings.min_improvement)


def of_departures(rows: Ints, hit: Mask, predicted: Floats, settings: Settings) -> Tally:
    """The gain is the outcome less the prediction, and the weight is its variance."""
    residual, variance = hit[rows] - predicted[rows], predicted[rows] * (1 - predicted[rows])
    unit = 2.0 ** (HALF - 2) / float(max(1.0, np.abs(residual).sum(), variance.sum()))
    gain, weight = (np.round(unit * values).astype(np.int64) for values in (residual, variance))
    return Tally(rows, (gain << HALF) + weight, 0, DEPARTURE, -(1 << HALF), settings.min_improvement, unit)
