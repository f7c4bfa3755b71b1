"""A file's column as the kind that it is known to be. Importing and scoring both read through here."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.base import Floats
from core.data.columns import Cleaning, Column, Kind, Role, fold
from core.data.names import label_for
from core.errors import UserError, listing
from core.importing.suspects import find_suspects
from core.importing.typed import Typed
from core.phrasing import counted, number
from core.reading.categories import as_text, find_levels, read_category
from core.reading.cells import BLANK, Text
from core.reading.dates import read_dates
from core.reading.numbers import NO_NUMBER, NOTHING, Numbers, missing_words, within_reason
from core.reading.sheet import Field
from core.reading.units import Measured, read_measured

MAX_LEVELS = 2_000
MANY_LEVELS = 40
MAX_LABEL = 80

_ROUNDED = r"\d[.,]\d+[eE]\+\d+"


def column_for(field: Field, kind: Kind) -> Column:
    label = field.label.strip()[:MAX_LABEL] or label_for(field.name)
    return Column(name=field.name, kind=kind, role=Role.PREDICTOR, label=label)


def as_free_text(field: Field) -> Typed:
    return Typed(column_for(field, Kind.TEXT), as_text(field.cells).series())


def as_dates(field: Field) -> Typed:
    values = pd.Series(read_dates(field.name, field.cells, field.day_first))
    return Typed(column_for(field, Kind.DATE), values)


def as_ids(field: Field) -> Typed:
    text = id_text(field)
    if (blank := text.codes == BLANK).any():
        raise UserError(
            f"Row {int(blank.argmax()) + 1:,} of the data has no '{field.name}'. Every row needs its id."
        )
    distinct = len(text.spellings) == len(text)
    person = np.arange(len(text)) if distinct else pd.factorize(text.codes)[0]
    return Typed(column_for(field, Kind.TEXT), text.series(), person=person)


def id_text(field: Field) -> Text:
    text = as_text(field.cells)
    spelled = text.spellings
    if text.plain:
        return text
    if len(rounded := spelled[spelled.str.fullmatch(_ROUNDED)]):
        raise UserError(
            f"'{field.name}' holds ids such as {rounded.iloc[0]}, which have lost digits. "
            "Export them as text."
        )
    # Left as an id, `NA` would make one person of everyone who has none.
    return text.respelled(spelled.mask(spelled.str.lower().isin(NO_NUMBER)))


def as_category(field: Field, cleaning: Cleaning, unknown: frozenset[str] = NOTHING) -> Typed:
    text = as_text(field.cells)
    if len(text.spellings) > MAX_LEVELS:
        raise UserError(
            f"'{field.name}' has {len(text.spellings):,} values; a category has up to {MAX_LEVELS:,}."
        )
    nothing = missing_words(text)
    unknown = nothing | (unknown - NOTHING)
    blanks = set(map(fold, cleaning.blanks))
    levels, ordered = find_levels(text, unknown | blanks)
    column = column_for(field, Kind.CATEGORY).model_copy(
        update={"levels": levels, "ordered": ordered, "cleaning": cleaning}
    )
    values, blanked = read_category(text, levels, unknown)
    remarks = [f"{counted(blanked, 'cell')} made missing: {listing(cleaning.blanks)}."] if blanked else []
    if len(levels) > MANY_LEVELS:
        remarks.append(f"It has {len(levels):,} values; the rare ones are pooled in the model and the map.")
    return Typed(column, values, remarks=tuple(remarks))


def measure(field: Field, cleaning: Cleaning) -> Measured:
    if not isinstance(field.cells, Text) and field.cells.dtype.kind == "M":
        raise UserError(f"'{field.name}' holds dates, not numbers.")
    return read_measured(field.cells, field.units, field.decimal, cleaning.unit)


def cleaned(values: Floats, cleaning: Cleaning) -> Floats:
    if (cleaning.blanks, cleaning.low, cleaning.high) == ((), None, None):
        return values
    codes = pd.to_numeric(pd.Series(cleaning.blanks, dtype=object), errors="coerce")
    low, high = (
        -np.inf if cleaning.low is None else cleaning.low,
        np.inf if cleaning.high is None else cleaning.high,
    )
    return np.where(np.isin(values, codes) | (values < low) | (values > high), np.nan, values)


def as_number(field: Field, cleaning: Cleaning, measured: Measured | None = None) -> Typed:
    measured = measured or measure(field, cleaning)
    values = cleaned(measured.numbers.values, cleaning)
    ranked = np.sort(values)
    ranked = ranked[: np.searchsorted(ranked, np.nan)]
    column = column_for(field, Kind.NUMBER).model_copy(
        update={
            "unit": measured.unit or field.unit,
            "cleaning": cleaning.model_copy(update={"unit": measured.unit}),
        }
    )
    remarks = _remarks(measured)
    if blanked := int(np.count_nonzero(~np.isnan(measured.numbers.values))) - len(ranked):
        remarks.append(f"{counted(blanked, 'cell')} made missing: {_described(cleaning)}.")
    return Typed(
        column,
        pd.Series(values, copy=False),
        remarks=tuple(remarks),
        suspects=find_suspects(field.name, ranked, field.meanings),
        span=(ranked[0], float(ranked[[(len(ranked) - 1) // 2, len(ranked) // 2]].mean()), ranked[-1])
        if len(ranked)
        else None,
        other_units=tuple(unit for unit in measured.foreign if unit != "no unit"),
    )


def computed(name: str, values: Floats, cleaning: Cleaning) -> Typed:
    finite = within_reason(values)
    return as_number(Field(name, finite), cleaning, Measured(Numbers(finite)))


def in_order(typed: Typed, order: tuple[str, ...]) -> Typed:
    """With its values in this order, from low to high; or, given none, as having no order."""
    column = typed.column
    if column.kind is not Kind.CATEGORY:
        raise UserError(f"'{column.name}' is a {column.kind}. Only a category can be given an order.")
    if not order:
        return typed.described(ordered=False)
    held = {fold(level): level for level in column.levels}
    levels = tuple(dict.fromkeys(held[fold(text)] for text in order if fold(text) in held))
    if len(levels) < len(held):
        lacking = [level for level in column.levels if level not in levels]
        raise UserError(f"The order of '{column.name}' must name each value. It lacks {listing(lacking)}.")
    values = typed.values.cat.reorder_categories(pd.Index(levels, dtype="str"))
    return replace(typed.described(levels=levels, ordered=True), values=values)


def _remarks(measured: Measured) -> list[str]:
    numbers, remarks = measured.numbers, []
    if numbers.stray:
        remarks.append(
            f"{counted(sum(numbers.stray.values()), 'cell')} read as missing: {listing(numbers.stray)}."
        )
    if numbers.bounded:
        remarks.append(f"{counted(numbers.bounded, 'bounded value')}, such as <5 or >90, read as the bound.")
    if measured.converted:
        remarks.append(f"{counted(measured.converted, 'cell')} converted to {measured.unit}.")
    remarks += [
        f"{counted(count, 'cell')} with {unit} read as missing, so as not to mix with {measured.unit}."
        for unit, count in measured.foreign.items()
    ]
    return remarks


def _described(cleaning: Cleaning) -> str:
    limits = (("under", cleaning.low), ("over", cleaning.high))
    return ", ".join([*cleaning.blanks, *(f"{word} {number(at)}" for word, at in limits if at is not None)])
