"""Counts that may leave the team: 1 to 10 are withheld, and the rest are rounded to the nearest 5."""

from dataclasses import dataclass

import numpy as np

from core.base import Floats, Ints, Mask
from core.evaluation.confusion import net_benefit
from core.evaluation.rates import Rate
from core.evaluation.thresholds import ROUND_RISKS

LARGEST_REDACTED = 10
STEP = 5
MOST_BINS, MOST_POINTS = 10, 40


def rounded(count: int) -> int | None:
    """None where it is redacted."""
    return None if 0 < count <= LARGEST_REDACTED else STEP * round(count / STEP)


def share(count: int, rest: int) -> Rate | None:
    """Of two rounded counts. If either is redacted so is the rate, which would give it away."""
    return _of_rounded(rounded(count), rounded(rest))


def _of_rounded(part: int | None, rest: int | None) -> Rate | None:
    return None if part is None or rest is None else Rate(count=part, total=part + rest)


@dataclass(frozen=True)
class Cells:
    tp: int | None
    fp: int | None
    fn: int | None
    tn: int | None

    @classmethod
    def of(cls, case: Mask, flagged: Mask) -> "Cells":
        cells = (case & flagged, ~case & flagged, case & ~flagged, ~case & ~flagged)
        return cls(*(rounded(int(cell.sum())) for cell in cells))

    @property
    def rates(self) -> dict[str, Rate | None]:
        return {
            "sensitivity": _of_rounded(self.tp, self.fn),
            "specificity": _of_rounded(self.tn, self.fp),
            "ppv": _of_rounded(self.tp, self.fp),
            "npv": _of_rounded(self.tn, self.fn),
        }


@dataclass(frozen=True)
class Bin:
    low: float
    observed: Rate
    expected: float


@dataclass(frozen=True)
class Point:
    threshold: float
    benefit: float
    benefit_of_all: float


def bins(case: Mask, risk: Floats) -> list[Bin]:
    """Bands of risk, each wide enough that neither its cases nor its others are redacted."""
    edges = _edges(case, risk, MOST_BINS)
    band, found = np.searchsorted(edges, risk, side="right") - 1, []
    for k, low in enumerate(edges.tolist()):
        observed = share(int(case[band == k].sum()), int((~case[band == k]).sum()))
        assert observed is not None
        found.append(Bin(low, observed, float(f"{risk[band == k].mean():.3g}")))
    return found


def curve(case: Mask, risk: Floats) -> list[Point]:
    """Net benefit, at the edges of such bands."""
    ill, well, found = rounded(int(case.sum())), rounded(int((~case).sum())), []
    for at in _edges(case, risk, MOST_POINTS).tolist():
        cells = Cells.of(case, risk >= at)
        if ill and well and cells.tp and cells.fp and at < 1:
            total = ill + well
            found.append(
                Point(at, net_benefit(cells.tp, cells.fp, total, at), net_benefit(ill, well, total, at))
            )
    return found


def _edges(case: Mask, risk: Floats, most: int) -> Floats:
    """Round risks, since a quantile would be somebody's own. What is left over joins the last band."""
    offered = np.append(0, ROUND_RISKS)
    band = np.searchsorted(offered, risk, side="right") - 1
    counts: list[Ints] = [np.bincount(band[side], minlength=len(offered)) for side in (case, ~case)]
    starts, start, ill, well = [], 0, 0, 0
    for k, (some, rest) in enumerate(zip(*counts, strict=True)):
        ill, well = ill + some, well + rest
        if min(ill, well) >= LARGEST_REDACTED + STEP and most * (ill + well) >= 0.9 * len(risk):
            starts.append(start)
            start, ill, well = k + 1, 0, 0
    return np.asarray(offered[starts])
