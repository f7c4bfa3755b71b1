"""What the risk map shows of a cohort."""

import numpy as np

from core.analysis.plane import Plane, plane
from core.analysis.risks import risks
from core.analysis.selection import members
from core.analysis.thresholds import stops_with
from core.base import Frozen, Ints, Mask
from core.data.cohort import Cohort, Projection
from core.data.conditions import Condition
from core.projections.anchors import Anchor, anchors_of
from core.projections.geometry import Point, chord
from core.workspace.study import Study

MAX_DRAWN = 10_000
MAX_BACKDROP = 5_000
SEED = 0
SCALE_TOP_QUANTILE = 0.99
DECIMALS = 3


class Dots(Frozen):
    x: list[float]
    y: list[float]


class DrawnPeople(Dots):
    """In rising order of risk, so that those flagged at any threshold are the tail of each list."""

    risk: list[float]
    ids: list[str]
    positions: list[int]
    classes: list[int]
    unflagged: list[int]
    """At each stop of the slider, how many come before that tail."""


class RiskMap(Frozen):
    projection: Projection
    radius: float
    anchors: tuple[Anchor, ...]
    separator: tuple[Point, Point] | None
    """Where the map's own classifier gives even odds; None if that is outside the circle."""
    average_line: tuple[Point, Point] | None
    """Parallel to the separator, where that classifier gives the study's prevalence."""
    top_risk: float
    """The top of the colour scale, the same for every cohort."""
    people: DrawnPeople
    lit: int
    """How many people `people` stands for: more than it holds where it is a sample."""
    at_edge: int
    spread: bool
    unlit: Dots
    """In the cohort, but not covered by the rule."""
    outside: Dots


def risk_map(
    study: Study,
    cohort: Cohort,
    projection: Projection,
    rule: tuple[Condition, ...],
    exact: float | None = None,
) -> RiskMap:
    """The cohort's people in colour or, given a rule, those of them that it covers."""
    flat, risk = plane(study, projection), risks(study)
    in_cohort = members(study, cohort)
    lit = in_cohort & members(study, Cohort(conditions=rule))
    drawn = _sample(study, lit, MAX_DRAWN)
    drawn = drawn[np.argsort(risk[drawn], kind="stable")]
    fitted = flat.fitted
    return RiskMap(
        projection=projection,
        radius=flat.radius,
        anchors=anchors_of(fitted),
        separator=chord(fitted.normal_, fitted.intercept_, flat.radius),
        average_line=chord(fitted.normal_, fitted.intercept_ - fitted.prior_log_odds_, flat.radius),
        top_risk=top_risk(study),
        people=DrawnPeople(
            **_dots(flat, drawn).model_dump(),
            risk=risk[drawn].tolist(),
            ids=study.people.ids.iloc[drawn].tolist(),
            positions=study.people.positions[drawn].tolist(),
            classes=study.people.classes[drawn].tolist(),
            unflagged=np.searchsorted(risk[drawn], stops_with(study, exact)).tolist(),
        ),
        lit=int(np.count_nonzero(lit)),
        at_edge=int(np.count_nonzero(flat.at_edge[drawn])),
        spread=flat.spread,
        unlit=_dots(flat, _sample(study, in_cohort & ~lit, MAX_BACKDROP)),
        outside=_dots(flat, _sample(study, ~in_cohort, MAX_BACKDROP)),
    )


def top_risk(study: Study) -> float:
    """A high risk, rounded up to one digit."""

    def compute() -> float:
        high = np.quantile(risks(study.whole), SCALE_TOP_QUANTILE)
        step = 10 ** np.floor(np.log10(high))
        return float(np.ceil(high / step) * step)

    return study.whole.remember(("top risk", study.model_key), compute)


def _sample(study: Study, among: Mask, limit: int) -> Ints:
    """The first in one fixed random order, so that narrowing a cohort keeps the points already drawn."""
    total = int(np.count_nonzero(among))
    if total <= limit:
        return np.flatnonzero(among)
    order = study.remember("drawing order", lambda: np.random.default_rng(SEED).permutation(len(among)))
    likely = order[: int(1.2 * limit * len(among) / total)]
    return likely[among[likely]][:limit]


def _dots(flat: Plane, rows: Ints) -> Dots:
    x, y = flat.drawn[rows].round(DECIMALS).T.tolist()
    return Dots(x=x, y=y)
