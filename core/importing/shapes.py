"""What a column looks like, in few enough numbers to draw on a card."""

from dataclasses import dataclass

from core.data.bins import SAMPLE, bins
from core.data.columns import Kind
from core.importing.drafting import Draft
from core.importing.typed import Typed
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
    return draft.remember(key, lambda: _shape(typed))


def _shape(typed: Typed) -> Shape:
    column, values = typed.column, typed.values
    missing = len(values) - int(values.count())
    # Every so many rows: the bars of a number show only its shape, and no count.
    sample = values[:: 1 + (len(values) - missing) // SAMPLE]
    if column.kind is Kind.TEXT:
        examples = sample.dropna().head(100).drop_duplicates().head(EXAMPLES)
        return Shape(missing, tuple(text[:EXAMPLE_LENGTH] for text in examples))
    if column.kind is Kind.CATEGORY:
        binned = bins(column, values, ORDERED_LEVELS_SHOWN if column.ordered else LEVELS_SHOWN)
        return Shape(missing, binned.labels, tuple(binned.counts().tolist()))
    binned = bins(column, sample)
    if not binned.labels:
        return Shape(missing)
    span = typed.span or (values.min().year, sample.dt.year.median() // 1, values.max().year)
    low, middle, high = (number(float(f"{mark:.6g}")) for mark in span)
    below, above = binned.open_ends
    marks = (binned.labels[0] if below else low, middle, binned.labels[-1] if above else high)
    return Shape(missing, binned.labels, tuple(binned.counts().tolist()), marks)
