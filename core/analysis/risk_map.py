"""What the risk map shows of a cohort. It is quicker to work out than to read from a cache."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from core.analysis.colouring import BY_THRESHOLD, Colouring, colouring
from core.analysis.plane import Plane, plane
from core.analysis.risks import risks
from core.analysis.selection import members
from core.base import Floats, Ints, Mask
from core.data.cohort import WHOLE, Cohort, Design, Lens
from core.data.conditions import Condition
from core.projections.anchors import Anchor, anchors_of
from core.projections.density import cells_of, tally
from core.projections.districts import District
from core.projections.geometry import Circle, Point, chord
from core.workspace.study import Study

MAX_DRAWN = 15_000
SAMPLED = 2_000
"""Past MAX_DRAWN people in view, this many are dots, on a density of them all."""
GRID_SIDES = (48, 128)
SEED = 0


@dataclass(frozen=True)
class Frame:
    """What stands round the people."""

    design: Design
    lens: Lens
    rim: Circle
    anchors: tuple[Anchor, ...]
    districts: tuple[District, ...]
    separator: tuple[Point, Point] | None
    """Where the map's own classifier gives even odds; None if that is outside the circle."""
    average_line: tuple[Point, Point] | None
    """Where that classifier gives the prevalence, if the separator is outside the whole map."""

    @classmethod
    def of(cls, flat: Plane, design: Design, lens: Lens = WHOLE) -> "Frame":
        rim, fitted = flat.rim(lens), flat.fitted
        even, average = (
            fitted and chord(fitted.normal_, fitted.intercept_ - side * fitted.prior_log_odds_, rim)
            for side in (0, 1)
        )
        if fitted and chord(fitted.normal_, fitted.intercept_, flat.rim()):
            average = None  # or a zoom would seem to move the separator
        return cls(design, lens, rim, anchors_of(fitted), flat.districts, even, average)


@dataclass(frozen=True)
class DrawnPeople:
    rows: Ints
    """Among `study.people`, in rising order of risk."""
    points: Floats
    risk: Floats


@dataclass(frozen=True)
class RiskMap:
    frame: Frame
    colouring: Colouring
    people: DrawnPeople
    lit: int
    """How many people are in colour, in view or not."""
    in_view: int
    """How many of them `people` stands for: more than it holds where it is a sample."""
    at_edge: int
    spread: bool
    unlit: Floats
    """The places of those in the cohort whom the rule does not cover, unless there is a density."""
    outside: Floats
    density: Floats | None
    """For each layer, the people in each cell of a grid round the rim.

    The layers are the shades; the same again for the flagged, if the colouring tells them apart; and last
    everyone who is not in colour, or who has a dot of their own.
    """


def risk_map(
    study: Study,
    cohort: Cohort,
    design: Design,
    rule: tuple[Condition, ...] = (),
    *,
    lens: Lens = WHOLE,
    colour_by: str = "risk",
    threshold: float | None = None,
) -> RiskMap:
    """The cohort's people in colour or, given a rule, those of them that it covers."""
    flat, risk, colours = plane(study, design), risks(study), colouring(study, colour_by)
    frame, seen, in_cohort = Frame.of(flat, design, lens), flat.in_view(lens), members(study, cohort)
    lit = in_cohort & members(study, Cohort(conditions=rule)) if rule else in_cohort
    shown = lit & seen
    count, everyone = int(np.count_nonzero(shown)), int(np.count_nonzero(seen))
    drawn = _sample(study, shown, count) if count > MAX_DRAWN else np.flatnonzero(shown)
    drawn = drawn[np.argsort(risk[drawn], kind="stable")]
    density, unlit, outside = None, flat.drawn[:0], flat.drawn[:0]
    if everyone > MAX_DRAWN:
        shade, shades = colours.shade, colours.shades + 1
        if colours.meaning in BY_THRESHOLD:
            shade, shades = shade + (risk >= (threshold or 0)) * np.uint8(shades), 2 * shades
        # By arithmetic, since choosing between arrays is ten times slower.
        grey = ~shown if count > MAX_DRAWN else np.ones_like(shown)
        density = _density(study, frame, np.maximum(shade, np.uint8(shades) * grey), shades + 1, seen)
    else:
        unlit, outside = flat.drawn[seen & in_cohort & ~lit], flat.drawn[seen & ~in_cohort]
    return RiskMap(
        frame=frame,
        colouring=colours,
        people=DrawnPeople(drawn, flat.drawn[drawn], risk[drawn]),
        lit=int(np.count_nonzero(lit)),
        in_view=count,
        at_edge=int(np.count_nonzero(flat.at_edge[drawn])),
        spread=flat.spread,
        unlit=unlit,
        outside=outside,
        density=density,
    )


def crowd(study: Study, design: Design) -> Floats:
    """Everyone's density, as one layer."""

    def compute() -> Floats:
        flat = plane(study, design)
        everyone = flat.in_view(WHOLE)
        return _density(study, Frame.of(flat, design), np.zeros(len(everyone), np.uint8), 1, everyone)

    return study.remember(("crowd", design), compute)


def _density(study: Study, frame: Frame, layer: Ints, layers: int, seen: Mask) -> Floats:
    side = int(np.clip(np.sqrt(np.count_nonzero(seen)) / 4, *GRID_SIDES))
    locate = partial(cells_of, plane(study, frame.design).drawn, side, *frame.rim)
    if frame.lens == WHOLE:
        return tally(study.remember(("cells", frame.design), locate), layer, layers, side)
    return tally(locate(), np.maximum(layer, np.uint8(layers) * ~seen), layers + 1, side)[:-1]


def _sample(study: Study, among: Mask, count: int) -> Ints:
    """The first in one fixed random order, so that narrowing or zooming keeps the dots already drawn."""
    turn = study.remember(
        "drawing order", lambda: np.random.default_rng(SEED).permutation(len(among)).astype(np.int32)
    )
    likely = np.flatnonzero((turn < int(1.2 * SAMPLED * len(among) / count)) & among)
    return likely[np.argsort(turn[likely])[:SAMPLED]]
