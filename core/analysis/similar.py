"""Who is like whom, by all the predictors."""

import numpy as np

from core.analysis.selection import members
from core.base import Floats, Ints, Mask
from core.data.cohort import Widening
from core.projections.factors import Factor, find_factors, for_distances
from core.projections.neighbours import Points, lowest
from core.workspace.study import Study

MAX_SCALED = 50_000
"""The people whose spread sets each factor's scale."""
MAX_PAIRS = 300_000_000
LEAST_MEMBERS = 200
"""A cohort too large to compare whole with everyone is stood for by a sample, of no fewer than this."""
SEED = 0


def distances(study: Study, values: Floats) -> Floats:
    """Squared, from one row of predictors to each of `study.people`."""
    return _points(study).distance_to(Points.of(_factors(study), values[None, :].astype(np.float32)))


def with_similar(study: Study, widening: Widening) -> Mask:
    def compute() -> Mask:
        inside, points = members(study, widening.cohort), _points(study)
        if not inside.any():
            return inside
        stand_ins = _sample(np.flatnonzero(inside), max(LEAST_MEMBERS, MAX_PAIRS // len(inside)))
        apart = points.distance_to(points.take(stand_ins))
        apart[inside | study.people.listed(widening.cohort.excluded)] = np.inf
        wider = inside.copy()
        wider[lowest(apart, widening.by)] = True
        return wider

    return study.remember(widening, compute)


def _factors(study: Study) -> list[Factor]:
    def compute() -> list[Factor]:
        people = study.whole.people
        some = people.take(_sample(np.arange(len(people)), MAX_SCALED))
        return for_distances(find_factors(some.matrix(), study.schema.predictors))

    return study.whole.remember("factors", compute)


def _points(study: Study) -> Points:
    return study.remember("points", lambda: Points.of(_factors(study), study.people.matrix()))


def _sample(rows: Ints, most: int) -> Ints:
    return (
        rows if len(rows) <= most else np.sort(np.random.default_rng(SEED).choice(rows, most, replace=False))
    )
