"""The parts of a map that has no anchors, each named for what marks its people."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans

from core.base import Floats, Frozen
from core.projections.factors import Factor

MOST_DISTRICTS = 9
PEOPLE_A_DISTRICT = 30
MOST_MARKS = 2
LEAST_MARK = 0.5
"""In standard deviations from everyone's mean."""
SEED = 0


class District(Frozen):
    x: float
    y: float
    share: float
    marks: tuple[str, ...]


def districts(points: Floats, Z: Floats, factors: Sequence[Factor]) -> tuple[District, ...]:
    """The largest first. One whose people are ordinary is left out."""
    count = min(MOST_DISTRICTS, 1 + len(np.unique(points, axis=0)) // PEOPLE_A_DISTRICT)
    parts = KMeans(count, n_init=3, random_state=SEED).fit(points)
    scale, mean, found = np.sqrt([factor.variance for factor in factors]), Z.mean(axis=0), []
    for k, centre in enumerate(parts.cluster_centers_):
        own = parts.labels_ == k
        if marks := _marks(factors, Z[own], (Z[own].mean(axis=0) - mean) / scale):
            # The middle of two islands would be in the sea.
            x, y = points[own][np.hypot(*(points[own] - centre).T).argmin()].tolist()
            found.append(District(x=x, y=y, share=float(own.mean()), marks=marks))
    return tuple(sorted(found, key=lambda district: -district.share))


def _marks(factors: Sequence[Factor], Z: Floats, shift: Floats) -> tuple[str, ...]:
    marks: dict[int, str] = {}
    for j in np.argsort(-np.abs(shift)):
        # A rare level can stand out far while few have it.
        most = np.mean(Z[:, j] * shift[j] > 0) > 0.5
        if abs(shift[j]) >= LEAST_MARK and most:
            marks.setdefault(factors[j].slot, factors[j].words(high=shift[j] > 0))
    return tuple(marks.values())[:MOST_MARKS]
