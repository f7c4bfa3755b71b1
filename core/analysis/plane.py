"""Where everyone in a study lies on a map. It is fitted once, so that filtering moves nobody."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.base import Floats, Mask
from core.data.cohort import Projection
from core.data.table import Table
from core.evaluation.splits import at_most, require_enough
from core.projections.geometry import drawn_within, enclosing_radius, spread_out
from core.projections.linear import LinearMap
from core.workspace.study import Study

MAX_FITTED = 50_000


@dataclass(frozen=True)
class Plane:
    fitted: LinearMap
    radius: float
    points: Floats
    """For each of the study's people."""
    drawn: Floats
    """With piles spread and the farthest at the edge. A lasso tests these, to take what it encircles."""
    at_edge: Mask
    spread: bool


def plane(study: Study, projection: Projection) -> Plane:
    return study.remember(("plane", projection), lambda: _plane(study, projection))


def places(study: Study, projection: Projection) -> pd.DataFrame:
    """`id`, `x` and `y` for each of the study's people."""
    x, y = plane(study, projection).points.T
    return pd.DataFrame({"id": study.people.ids, "x": x, "y": y})


def fitting_people(study: Study) -> Table:
    """The labelled people, or a sample of MAX_FITTED of them."""
    people = study.whole.people
    require_enough(people.case[people.labelled], "A map")
    return people.take(at_most(MAX_FITTED, np.flatnonzero(people.labelled), people.case))


def _plane(study: Study, projection: Projection) -> Plane:
    if study.whole is not study:
        whole = plane(study.whole, projection)
        seen = np.searchsorted(study.whole.people.positions, study.people.positions)
        return replace(whole, points=whole.points[seen], drawn=whole.drawn[seen], at_edge=whole.at_edge[seen])
    sample = fitting_people(study)
    fitted = LinearMap(study.schema.predictors, projection).fit(sample.matrix(), sample.case)
    points = fitted.transform(study.people.matrix())
    shown, spread = spread_out(points, enclosing_radius(points))
    radius = enclosing_radius(shown)
    drawn = np.ascontiguousarray(drawn_within(shown, radius))
    return Plane(fitted, radius, points, drawn, (drawn != shown).any(axis=1), spread)
