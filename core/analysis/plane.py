"""Where everyone in a study lies on a map. That rests on its design alone, so filtering moves nobody."""

from dataclasses import dataclass, replace
from functools import partial
from threading import Condition

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from core.analysis import embedding
from core.analysis.designs import fitting_people, weighted_columns
from core.base import Floats, Mask
from core.data.cohort import WHOLE, Design, Lens, Region
from core.parallel import on_cores
from core.projections.districts import District
from core.projections.geometry import EDGE, Circle, drawn_within, enclosing_radius, inside, spread_out
from core.projections.linear import LinearMap
from core.workspace.study import Study

RECENT_LASSOS = 8


@dataclass(frozen=True)
class Plane:
    fitted: LinearMap | None
    """None for UMAP, which has districts in place of anchors."""
    districts: tuple[District, ...]
    radius: float
    points: Floats
    """For each of the study's people."""
    drawn: Floats
    """With piles spread and the farthest at the edge. A lasso tests these, to take what it encircles."""
    at_edge: Mask
    spread: bool

    def rim(self, lens: Lens = WHOLE) -> Circle:
        return Circle(lens.x * self.radius, lens.y * self.radius, self.radius / lens.zoom)

    def in_view(self, lens: Lens) -> Mask:
        if lens == WHOLE:
            return np.ones(len(self.drawn), dtype=bool)
        x, y, radius = self.rim(lens)
        return Circle(x, y, EDGE * radius).holds(self.drawn)


def plane(study: Study, design: Design) -> Plane:
    return study.remember(("plane", design), lambda: _plane(study, design))


def places(study: Study, design: Design) -> pd.DataFrame:
    """`id`, `x` and `y` for each of the study's people."""
    x, y = plane(study, design).points.T.astype(float)
    return pd.DataFrame({"id": study.people.ids, "x": x, "y": y})


def in_region(study: Study, region: Region) -> Mask:
    """A lasso on another version keeps the people that it took there."""
    if region.version and region.version != study.version.number:
        earlier = study.at_version(region.version)
        return study.people.listed(earlier.people.ids[in_region(earlier, region)].tolist())
    flat = plane(study, region.design)

    def take(drawn: Region) -> Mask:
        return inside(flat.drawn, np.array(drawn.corners)) & flat.in_view(drawn.lens)

    # Every panel of a page asks at once. The last few are kept, but not where they would put out a table.
    recent = study.remember(
        ("lassos", region.design), lambda: cached(LRUCache(RECENT_LASSOS), condition=Condition())(take)
    )
    return recent(region)


def _plane(study: Study, design: Design) -> Plane:
    if study.whole is not study:
        whole = plane(study.whole, design)
        if len(study.people) == len(whole.points):
            return whole
        seen = np.searchsorted(study.whole.people.positions, study.people.positions)
        return replace(whole, points=whole.points[seen], drawn=whole.drawn[seen], at_edge=whole.at_edge[seen])
    fitted: LinearMap | None = None
    districts: tuple[District, ...] = ()
    if design.projection == "umap":
        points, districts = embedding.read(study, design)
    else:
        sample, (columns, emphasis) = fitting_people(study, design), weighted_columns(study.schema, design)
        fitted = LinearMap(columns, design.projection, emphasis)
        fitted.fit(sample.matrix(columns), sample.case, sample.classes)
        if design.fitted_on:
            fitted.reach_to(fitting_people(study, Design()).matrix(columns))
        people, place = study.people, fitted.transform
        pieces = (partial(place, people.matrix(columns, rows=batch)) for batch in people.batches())
        points = np.concatenate(list(on_cores(pieces)), dtype=np.float32)
    points = np.ascontiguousarray(points, dtype=np.float32)
    shown, spread = spread_out(points, enclosing_radius(points))
    radius = enclosing_radius(shown) if fitted else enclosing_radius(shown, 1)
    drawn, at_edge = drawn_within(shown, radius)
    return Plane(fitted, districts, radius, points, drawn, at_edge, spread)
