"""What a column looks like, in few enough numbers to draw on a card."""

from dataclasses import dataclass

import pandas as pd

from core.data.bins import bins
from core.data.columns import Column, Kind
from core.importing.drafting import Draft
from core.phrasing import number

LEVELS_SHOWN = 6
ORDERED_LEVELS_SHOWN = 30
EXAMPLES = 2
EXAMPLE_LENGTH = 40


@dataclass(frozen=True)
class Shape:
    missing: int
    labels: tuple[str, ...] = ()
    """Of the bins; or, for text, some examples."""
    counts: tuple[int, ...] = ()
    marks: tuple[str, str, str] = ("", "", "")
    """What the bins start at, the median, and what they end at."""


def shape_of(draft: Draft, name: str) -> Shape:
    typed = draft.columns[name]
    key = ("shape", draft.keys[name], typed.column.kind, typed.column.ordered)
    return draft.remember(key, lambda: _shape(typed.column, typed.values))


def _shape(column: Column, values: pd.Series) -> Shape:
    missing = int(values.isna().sum())
    if column.kind is Kind.TEXT:
        examples = values.dropna().head(100).drop_duplicates().head(EXAMPLES)
        return Shape(missing, tuple(text[:EXAMPLE_LENGTH] for text in examples))
    binned = bins(column, values, ORDERED_LEVELS_SHOWN if column.ordered else LEVELS_SHOWN)
    counts = tuple(binned.counts().tolist())
    if column.kind is Kind.CATEGORY or not counts:
        return Shape(missing, binned.labels, counts)
    low, middle, high = (
        str(mark.year) if column.kind is Kind.DATE else number(float(f"{mark:.6g}"))
        for mark in values.agg(["min", "median", "max"])
    )
    below, above = binned.open_ends
    marks = (binned.labels[0] if below else low, middle, binned.labels[-1] if above else high)
    return Shape(missing, binned.labels, counts, marks)
