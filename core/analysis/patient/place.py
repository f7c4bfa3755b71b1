"""Where a person lies on a linear map, and how hard each anchor pulls them."""

from dataclasses import dataclass

import numpy as np

from core.analysis.patient.what_if import Scenario
from core.analysis.plane import plane
from core.analysis.risk_map import Frame, crowd
from core.base import Floats
from core.data.cohort import Design
from core.projections.anchors import Anchor
from core.projections.factors import standardise
from core.projections.geometry import Point, drawn_within


@dataclass(frozen=True)
class Pull:
    anchor: Anchor
    force: float
    """Towards the anchor, or away if negative. Along their anchors' directions, they add up to the place."""


@dataclass(frozen=True)
class Place:
    frame: Frame
    crowd: Floats
    listed: Point | None
    """Their dot on the risk map."""
    now: Point | None
    """Under the values being tried."""
    pulls: tuple[Pull, ...]
    """The strongest first."""


def place(given: Scenario, design: Design) -> Place:
    subject, study = given.subject, given.subject.study
    flat = plane(study, design)
    frame, fitted = Frame.of(flat, design), flat.fitted
    assert fitted is not None
    tried = given.over(fitted.columns)[None, :].astype(np.float32)
    point, listed = fitted.transform(tried), None
    if subject.index is not None:
        listed = _pair(flat.drawn[subject.index])
        if not flat.at_edge[subject.index]:  # they keep their place in a pile
            point += flat.drawn[subject.index] - flat.points[subject.index]
    forces = standardise(fitted.factors_, tried)[0] * [anchor.strength for anchor in frame.anchors]
    forces *= given.risk is not None
    pulls = sorted(map(Pull, frame.anchors, forces.tolist()), key=lambda pull: -abs(pull.force))
    now = None if given.risk is None else _pair(drawn_within(point, flat.radius)[0][0])
    return Place(frame, crowd(study, design), listed, now if given.edited else listed, tuple(pulls))


def _pair(point: Floats) -> Point:
    return float(point[0]), float(point[1])
