"""A column into an outcome of two or more classes: its own values, or a number cut into bands."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from string import ascii_uppercase

import numpy as np
import pandas as pd

from core.base import Floats, Ints
from core.data.columns import Cleaning, Column, Kind, Role, fold
from core.data.conditions import parse_number
from core.data.schema import NO, YES
from core.data.table import Table
from core.errors import Question, UserError, listing
from core.importing.choices import Choices
from core.importing.suspects import find_suspects
from core.importing.typed import Typed
from core.importing.values import as_category
from core.phrasing import counted, number
from core.reading.categories import as_text
from core.reading.cells import Text
from core.reading.numbers import NO_NUMBER, NOTHING, read_numbers
from core.reading.sheet import Field

MAX_CLASSES = 20

_UNKNOWN = NO_NUMBER - {"none"} | {
    *("refused", "declined", "pending", "don't know", "dont know", "do not know"),
    *(f"not {word}" for word in ("known", "tested", "done", "recorded", "measured", "available")),
}
YES_OR_NO = YES | NO


def read_outcome(field: Field, cleaning: Cleaning) -> Typed:
    cells = field.cells
    if not isinstance(cells, Text) and cells.dtype.kind == "M":
        raise UserError(f"The outcome '{field.name}' holds dates. Choose a column that says who is a case.")
    numbers = read_numbers(cells, field.decimal)
    numeric = not numbers.stray and not numbers.bounded
    # Through numbers, so that 1 and 1.0 are one class.
    text = as_text(numbers.values if numeric else cells)
    if len(text.spellings) > 10 * MAX_CLASSES:
        raise _too_many(field.name, len(text.spellings))
    typed = as_category(replace(field, cells=text), cleaning, _UNKNOWN).described(role=Role.OUTCOME)
    levels = typed.column.levels
    if len(levels) > MAX_CLASSES:
        raise _too_many(field.name, len(levels))
    given = as_text(cells)
    if (unknown := given.spellings.map(fold).isin(_UNKNOWN - NOTHING).to_numpy()).any():
        cells_held = counted(int(given.counts[unknown].sum()), "cell")
        remark = f"{cells_held} read as not known: {listing(given.spellings[unknown])}."
        typed = replace(typed, remarks=(*typed.remarks, remark))
    if numeric:
        ranked = np.sort(numbers.values[typed.values.notna().to_numpy()])
        codes = (s for s in find_suspects("", ranked, field.meanings) if s.remedy.blanks)
        typed = replace(typed, suspects=tuple(codes))
    return typed


def parse_cuts(text: str, *, bare_commas: bool) -> list[float | str]:
    """`10, 25`, or `median`. With `bare_commas`, as on a command line, `10,25` is two cuts as well."""
    if not bare_commas and (doubtful := re.search(r"(\d+),(\d+)", text)):
        a, b = doubtful.groups()
        raise UserError(f"Write {a}.{b} for one cut with a fraction, or {a}, {b} with a space for two cuts.")
    words = re.findall(r"[^\s,;]+", text.lower().replace(" and ", " "))
    cuts = [word if word == "median" else parse_number(word, "A cut") for word in words]
    if (numbers := [cut for cut in cuts if isinstance(cut, float)]) != sorted(numbers):
        raise UserError("Give the cuts from low to high, and write a fraction with a point, as in 6.5.")
    return cuts


def cut_outcome(name: str, source: Typed, bounds: Ints | None, choices: Choices) -> Typed:
    """Classes A, B, C and so on. `bounds` marks the source's cells that were such as `<5` or `>90`."""
    values, column = source.values.to_numpy(), source.column
    if np.isnan(values).all():
        raise UserError(f"'{column.name}' holds no numbers to cut into classes.")
    cuts, classes = classes_of(values, bounds, choices)
    if len(cuts) >= MAX_CLASSES:
        raise UserError(f"Give at most {MAX_CLASSES - 1} cuts.")
    levels = _bands(column, cuts, upward=choices.cut_upward)
    sizes = np.bincount(classes + 1, minlength=len(levels) + 1)[1:]
    if not sizes.all():
        raise UserError(
            f"Nobody is in class {levels[int(sizes.argmin())]}. {column.label} runs from "
            f"{number(np.nanmin(values))} to {column.show(np.nanmax(values))}; cut it within that."
        )
    vague = int(np.count_nonzero((classes < 0) & ~np.isnan(values)))
    remarks = [f"Cut from '{column.name}'."]
    if vague:
        remarks.append(f"{counted(vague, 'bounded value')} could be in either of two classes, so not known.")
    return Typed(
        Column(
            name=name,
            kind=Kind.CATEGORY,
            role=Role.OUTCOME,
            label=f"{column.label} class",
            levels=levels,
            ordered=True,
        ),
        pd.Series(pd.Categorical.from_codes(classes, pd.Index(levels, dtype="str"))),
        remarks=tuple(remarks),
    )


def positive_classes(column: Column, choices: Choices) -> tuple[str, ...]:
    """The classes that are cases: those named, else all but the lowest band, else those that say yes."""
    if len(column.levels) < 2:
        held = f"only {listing(column.levels)}" if column.levels else "nothing"
        raise UserError(
            f"The outcome '{column.name}' holds {held}. A study needs people with it and people without."
        )
    if choices.positive:
        known = {fold(level) for level in column.levels}
        chosen = {column.level(t if fold(t) in known else t.removesuffix(".0")) for t in choices.positive}
    elif choices.cuts:
        chosen = set(column.levels[1:])
    elif all(fold(level) in YES_OR_NO for level in column.levels):
        chosen = {level for level in column.levels if fold(level) in YES}
    else:
        chosen = set()
    if not chosen:
        raise Question(
            f"Say which value of '{column.name}' is a case: {listing(column.levels)}.", "positive", {}
        )
    if len(chosen) == len(column.levels):
        raise UserError(f"Every value of '{column.name}' would be a case. A study needs people who are not.")
    return tuple(level for level in column.levels if level in chosen)


def with_meaning(
    choices: Choices, column: Column, inferred: Sequence[str], value: str, meaning: str
) -> Choices:
    """With one of the outcome's values said to be a `case`, an `other` or `unknown`."""
    blanks = tuple(blank for blank in column.cleaning.blanks if blank != value) + (value,) * (
        meaning == "unknown"
    )
    if not choices.cuts:
        choices = choices.with_column(column.name, cleaning=Cleaning(blanks=blanks))
    before = inferred or [level for level in column.levels if {level, _letter(level)} & set(choices.positive)]
    rest = [level for level in column.levels if level != value]
    positive = [level for level in rest if level in before]
    # There must be both cases and others, so changing the last of either turns the rest round.
    if meaning == "case":
        positive = [value] if positive == rest else [*positive, value]
    elif meaning == "other" and before and not positive:
        positive = rest
    return choices.but(positive=[_letter(level) for level in positive] if choices.cuts else positive)


def _letter(band: str) -> str:
    """What stays of a band's name when its unit or its cuts change."""
    return band.partition(" ")[0]


def _too_many(name: str, values: int) -> Question:
    return Question(
        f"The outcome '{name}' has {values:,} different values; an outcome has 2 to {MAX_CLASSES}. "
        "Cut it into classes, or choose a column that says who is a case.",
        "cuts",
        {},
    )


def classes_of(values: Floats, bounds: Ints | None, choices: Choices) -> tuple[list[float], Ints]:
    """The cuts as numbers, and each value's class, or -1."""
    cuts = sorted({float(np.nanmedian(values)) if cut == "median" else cut for cut in choices.cuts})
    side = np.zeros(len(values), dtype=np.int8) if bounds is None else bounds
    # `>60` lies above a cut at 60, and on an unknown side of one at 90.
    nudged = np.where(side == 0, values, np.nextafter(values, np.where(side > 0, np.inf, -np.inf)))
    classes = np.searchsorted(cuts, nudged, "right" if choices.cut_upward else "left")
    vague = ((side > 0) & (classes < len(cuts))) | ((side < 0) & (classes > 0))
    return cuts, np.where(np.isnan(values) | vague, -1, classes)


def with_median_fixed(choices: Choices, table: Table) -> Choices:
    """As the number that the table was cut at, or being a case would mean another thing in each extract."""
    source = table.schema.column(str(table.schema.outcome.source))
    cuts = classes_of(table.frame[source.name].to_numpy(), None, choices)[0]
    same = _bands(source, cuts, upward=choices.cut_upward) == table.schema.outcome_column.levels
    return choices.but(cuts=cuts) if same else choices


def _bands(column: Column, cuts: Sequence[float], *, upward: bool) -> tuple[str, ...]:
    first, middle, last = (
        ("under {}", "{} to under {}", "{} or over") if upward else ("up to {}", "over {} to {}", "over {}")
    )
    bands = [
        first.format(column.show(cuts[0])),
        *(middle.format(number(a), column.show(b)) for a, b in pairwise(cuts)),
        last.format(column.show(cuts[-1])),
    ]
    return tuple(f"{letter} ({band})" for letter, band in zip(ascii_uppercase, bands, strict=False))
