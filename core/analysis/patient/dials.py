"""For each predictor: the values that the model has seen, and a grid of them to try."""

import math
from dataclasses import dataclass

import numpy as np

from core import phrasing
from core.base import Floats, Ints, Mask
from core.data.bins import MAX_LEVELS, SAMPLE, resolution, round_up
from core.data.columns import Column
from core.data.conditions import parse_number
from core.data.fences import fences
from core.errors import UserError
from core.screening.disclosure import LARGEST_REDACTED
from core.workspace.study import Study

GRID_ENDS = (0.01, 0.99)
MOST_STEPS = 40
LEAST_BEYOND = 10
"""A wild value counts as seen only as far out as this many people had one."""


@dataclass(frozen=True)
class Dial:
    """Values are as in `Table.matrix`: numbers, or positions among the levels."""

    column: Column
    grid: Floats
    """Ascending. It is empty where nobody in training had a value."""
    seen: Floats
    """A number's lowest and highest, or every level that was met."""
    median: float = math.nan
    spread: float = 1
    """Both of a number only."""

    def has_seen(self, values: Floats) -> Mask:
        if self.column.levels or not len(self.seen):
            return np.isnan(values) | np.isin(values, self.seen)
        return np.asarray(~((values < self.seen[0]) | (values > self.seen[1])))

    def require_seen(self, value: float) -> None:
        column = self.column
        if self.has_seen(np.array(value)):
            return
        if column.levels or not len(self.seen):
            raise UserError(f"The model has seen nobody whose {column.label} is {column.show_coded(value)}.")
        low, high = self.seen.tolist()
        raise UserError(
            f"The model has seen {column.label} from {phrasing.number(low)} to {column.show(high)}, "
            f"so it gives no risk for {phrasing.number(value)}."
        )

    def text(self, value: float) -> str:
        """As it would be typed."""
        if math.isnan(value):
            return ""
        return self.column.levels[int(value)] if self.column.levels else f"{value:.10g}"

    def read(self, text: str) -> float:
        if not text.strip():
            return math.nan
        column = self.column
        return column.levels.index(column.level(text)) if column.levels else parse_number(text, column.label)


def dial(study: Study, column: Column) -> Dial:
    made: dict[str, Dial] = study.remember(("dials", study.model_key), dict)
    if column.name not in made:
        # An imported model says nothing of its people, so this team's stand in for them.
        rows = study.whole.home.rows
        there = column.model_copy(update={"name": rows.schema.column(column.name).name})
        values = rows.matrix([there], float)[rows.trainable if rows.enough_to_learn else rows.eligible, 0]
        known = values[~np.isnan(values)]
        if study.viewer.practices is not None:
            known = _disclosed(column, known, _own_values(study, column))
        made[column.name] = _dial(column, known)
    return made[column.name]


def people_along(study: Study, column: Column) -> Ints:
    """How many people are at each value of the grid, or nearest to it. Those beyond its ends count there."""

    def compute() -> Ints:
        grid, own = dial(study, column).grid, _own_values(study, column)
        own = own[np.isin(own, grid)] if column.levels else own
        return np.bincount(np.searchsorted((grid[:-1] + grid[1:]) / 2, own), minlength=len(grid))

    return study.remember(("people along", study.model_key, column.name), compute)


def _own_values(study: Study, column: Column) -> Floats:
    values = study.people.matrix([column], float)[:, 0]
    return values[~np.isnan(values)]


def _disclosed(column: Column, known: Floats, own: Floats) -> Floats:
    """Without the extremes and the rare levels that only a few people of other practices have."""
    if column.levels:
        common = np.flatnonzero(np.bincount(known.astype(int)) > LARGEST_REDACTED)
        return known[np.isin(known, [*common, *np.unique(own)])]
    ranked = np.sort(known)
    ends = np.concatenate([ranked[LARGEST_REDACTED:-LARGEST_REDACTED], own])
    return known.clip(ends.min(), ends.max()) if len(ends) else ends


def _dial(column: Column, known: Floats) -> Dial:
    if not len(known):
        return Dial(column, known, known)
    if column.levels:
        counts = np.bincount(known.astype(int))
        common = np.argsort(-counts, kind="stable")[: min(MAX_LEVELS, np.count_nonzero(counts))]
        seen = np.flatnonzero(counts).astype(float)
        return Dial(column, np.sort(common).astype(float), seen)
    known = np.sort(known)
    sample, few = known[:: 1 + len(known) // SAMPLE], min(LEAST_BEYOND - 1, len(known) // 2)
    tame = fences(known)
    low, high = min(tame[0], known[few]), max(tame[1], known[-1 - few])
    seen = known[[np.searchsorted(known, low), np.searchsorted(known, high, "right") - 1]]
    spread = float(sample.clip(*tame).std()) or 1
    return Dial(column, _grid(sample.clip(*seen), tame), seen, float(known[len(known) // 2]), spread)


def _grid(sample: Floats, tame: tuple[float, float]) -> Floats:
    """Round values, so that trying one is the same as typing it."""
    if len(distinct := np.unique(sample)) <= MAX_LEVELS:
        return np.array([float(f"{value:.10g}") for value in distinct]).clip(distinct[0], distinct[-1])
    low, high = np.quantile(sample, GRID_ENDS).clip(*tame)
    if low == high:
        low, high = distinct[[0, -1]]
    finest = resolution(sample)
    step = max(finest * (finest <= high - low), round_up((high - low) / MOST_STEPS))
    steps = range(math.ceil(low / step), math.floor(high / step) + 1)
    return np.unique([float(f"{k * step:.10g}") for k in steps] or [low, high]).clip(
        distinct[0], distinct[-1]
    )
