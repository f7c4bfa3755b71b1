"""What a map's colours can stand for. Each person gets a shade, which is a small whole number."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core import phrasing
from core.analysis.risks import risks
from core.base import Floats, Ints
from core.data.bins import SAMPLE, bins
from core.data.columns import Column, Kind, Role
from core.data.fences import fences
from core.workspace.study import Study

SHADES = 12
MOST_LEVELS = 8
SCALE_TOP_QUANTILE = 0.99
SCALE_ENDS = (0.02, 0.98)
COLUMN = "column:"

Meaning = Literal["risk", "outcome", "flagged", "verdict", "scale", "levels"]
BY_THRESHOLD = ("flagged", "verdict")


@dataclass(frozen=True)
class Colouring:
    meaning: Meaning
    shade: Ints
    """For each of the study's people. The one past the last means not known."""
    shades: int
    labels: tuple[str, ...] = ()
    """Of each level, or of the two ends of a scale."""
    column: Column | None = None

    @property
    def shows_outcomes(self) -> bool:
        """A column that was left out may be the outcome under another name."""
        return self.meaning in ("outcome", "verdict") or bool(
            self.column and self.column.role is Role.IGNORED
        )


def colourable(study: Study) -> list[Column]:
    return [column for column in study.schema.filterable if column.role is not Role.OUTCOME]


def colouring(study: Study, by: str) -> Colouring:
    """`by` is `risk`, `outcome`, `flagged`, `verdict` (right or wrong), or COLUMN and a column's name."""
    return study.remember(("colouring", by, study.model_key), lambda: _colouring(study, by))


def top_risk(study: Study) -> float:
    """The top of the colour scale, the same for every cohort: a high risk, rounded up to one digit."""

    def compute() -> float:
        high = np.quantile(risks(study.whole), SCALE_TOP_QUANTILE)
        step = 10 ** np.floor(np.log10(high))
        return float(np.ceil(high / step) * step)

    return study.whole.remember(("top risk", study.model_key), compute)


def _colouring(study: Study, by: str) -> Colouring:
    people = study.people
    if by == "outcome":
        count = len(study.schema.outcome_column.levels)
        return Colouring("outcome", _known_first(people.classes, count), count)
    if by == "flagged":
        return Colouring("flagged", np.zeros(len(people), dtype=np.uint8), 1)
    if by == "verdict":
        return Colouring("verdict", np.where(people.labelled, people.case, 2).astype(np.uint8), 2)
    for column in colourable(study):
        if by == COLUMN + column.name:
            return _by_scale(study, column) if column.kind is not Kind.CATEGORY else _by_level(study, column)
    top = top_risk(study)
    ends = "0%", phrasing.threshold(top) + "+" * (top < 1)
    return Colouring("risk", _graded(risks(study) / top), SHADES, ends)


def _by_level(study: Study, column: Column) -> Colouring:
    binned = bins(column, study.people.frame[column.name], SHADES if column.ordered else MOST_LEVELS)
    count = len(binned.labels)
    return Colouring("levels", _known_first(binned.of_row, count), count, binned.labels, column)


def _by_scale(study: Study, column: Column) -> Colouring:
    """The ends of the scale leave out the few most extreme, so that a wild value cannot flatten it."""
    cells = study.people.frame[column.name]
    if (known := cells.dropna().iloc[:: 1 + cells.count() // SAMPLE]).empty:
        return Colouring("levels", np.zeros(len(cells), dtype=np.uint8), 0, (), column)
    low, high = known.quantile(list(SCALE_ENDS), interpolation="nearest")
    if low == high:
        low, high = fences(known.to_numpy()) if column.kind is Kind.NUMBER else (known.min(), known.max())
    share = np.asarray((cells - low) / (high - low) if high > low else np.where(cells.isna(), np.nan, 0))
    ends = (column.show(end if column.kind is Kind.DATE else float(f"{end:.4g}")) for end in (low, high))
    return Colouring("scale", _graded(share), SHADES, tuple(ends), column)


def _graded(share: Floats) -> Ints:
    return np.asarray(np.nan_to_num((share * SHADES).clip(0, SHADES - 1), nan=SHADES), dtype=np.uint8)


def _known_first(codes: Ints, count: int) -> Ints:
    return np.where(codes < 0, count, codes).astype(np.uint8)
