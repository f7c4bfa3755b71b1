"""A column into an outcome of two or more classes."""

from collections.abc import Sequence

import pandas as pd

from core.data.categories import as_text, find_levels, read_category
from core.data.columns import Column, Kind, Role, fold
from core.data.inference import label_for
from core.data.numbers import NO_NUMBER, read_numbers
from core.errors import UserError, listing

MAX_CLASSES = 20

_UNKNOWN = NO_NUMBER - {"none"} | {
    *("refused", "declined", "pending", "don't know", "dont know", "do not know"),
    *(f"not {word}" for word in ("known", "tested", "done", "recorded", "measured", "available")),
}
_YES = frozenset(["1", "yes", "y", "true", "t", "positive", "pos", "present"])
_NO = frozenset(["0", "no", "n", "false", "f", "negative", "neg", "absent"])


def read_outcome(name: str, cells: pd.Series, decimal: str) -> tuple[Column, pd.Series]:
    numbers = read_numbers(cells, decimal)
    # Through numbers, so that 1 and 1.0 are one class.
    cells = as_text(pd.Series(numbers.values) if numbers.stray is None and not numbers.bounded else cells)
    levels, ordered = find_levels(cells, _UNKNOWN)
    if len(levels) < 2:
        held = f"only {listing(levels)}" if levels else "nothing"
        raise UserError(
            f"The outcome '{name}' holds {held}. A study needs people with it and people without."
        )
    if len(levels) > MAX_CLASSES:
        raise UserError(
            f"The outcome '{name}' has {len(levels):,} different values; an outcome has 2 to {MAX_CLASSES}. "
            "Choose a column that says who is a case."
        )
    column = Column(
        name=name,
        kind=Kind.CATEGORY,
        role=Role.OUTCOME,
        label=label_for(name),
        levels=levels,
        ordered=ordered,
    )
    return column, read_category(cells, levels)[0]


def positive_classes(column: Column, named: Sequence[str]) -> tuple[str, ...]:
    """The classes that are cases: those named, or else those that plainly say yes."""
    if named:
        known = {fold(level) for level in column.levels}
        chosen = {column.level(text if fold(text) in known else text.removesuffix(".0")) for text in named}
    elif all(fold(level) in _YES | _NO for level in column.levels):
        chosen = {level for level in column.levels if fold(level) in _YES}
    else:
        chosen = set()
    if not chosen:
        raise UserError(
            f"Say with --positive which value of '{column.name}' is a case: {listing(column.levels)}."
        )
    if len(chosen) == len(column.levels):
        raise UserError(f"Every value of '{column.name}' would be a case. A study needs people who are not.")
    return tuple(level for level in column.levels if level in chosen)
