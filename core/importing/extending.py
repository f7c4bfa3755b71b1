"""A later extract into a whole table under a study's schema, with nothing inferred again."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from core import phrasing
from core.data.columns import Column, Kind, Role, find_name, fold
from core.data.schema import Schema
from core.data.table import Table
from core.errors import UserError, listing
from core.importing.choices import Choices
from core.importing.conforming import conform, spelled_as
from core.importing.outcome import classes_of, read_outcome
from core.importing.values import MAX_LEVELS, measure
from core.reading.categories import as_text, find_levels, read_category
from core.reading.numbers import missing_words
from core.reading.sheet import Field, Sheet


@dataclass(frozen=True)
class Extended:
    table: Table
    notes: list[str]


def extend(sheet: Sheet, schema: Schema, choices: Choices, needed: list[str]) -> Extended:
    """A category keeps its values in their places, and gains any new ones after them."""
    if not len(sheet):
        raise UserError("The file has no rows.")
    found = {c.name: sheet.fields[name] for c in schema.columns if (name := find_name(c.name, sheet.names))}
    schema = schema.model_copy(
        update={"columns": tuple(_grown(c, found.get(c.name)) for c in schema.columns)}
    )
    outcome = schema.outcome
    read = [c.name for c in schema.columns if c.name in found and c.name != outcome.column]
    made = [c.name for c in schema.columns if c.formula and set(c.formula.sources) <= set(found)]
    practice = [column.name for column in schema.having(Role.PRACTICE, Role.EXCLUSION)]
    new = conform(sheet, schema, also=[*read, *made, *practice, *needed])
    frame = new.table.frame
    if outcome.source and outcome.source in frame:
        frame[outcome.column] = _cut(schema, choices, frame[outcome.source], found.get(outcome.source))
    elif outcome.column in found:
        column = schema.outcome_column
        frame[outcome.column] = _classes(found[outcome.column], column)
    absent = [column for column in schema.columns if column.name not in frame]
    blanks = {column.name: _blank(column, len(frame)) for column in absent}
    frame = frame.assign(**blanks)[[column.name for column in schema.columns]]
    table = Table.of(schema, frame)
    if not table.speaks.any():
        raise UserError("Nobody in the file is eligible. Check the columns that decide who is.")
    return Extended(table, [*sheet.notes, *_notes(sheet, found, absent, new.unseen)])


def _grown(column: Column, field: Field | None) -> Column:
    """Notes and stated units are of the file in hand."""
    column = (
        column if column.role is Role.IGNORED or column.formula else column.model_copy(update={"note": ""})
    )
    if field is None or column.role is Role.OUTCOME:
        return column
    if column.kind is Kind.NUMBER and field.unit and not column.cleaning.unit:
        return column.model_copy(update={"unit": field.unit})
    if column.kind is not Kind.CATEGORY or column.ordered:
        return column
    text = spelled_as(column, as_text(field.cells))
    met = missing_words(text) | {fold(value) for value in (*column.levels, *column.cleaning.blanks)}
    levels = column.levels + find_levels(text, met)[0]
    if len(levels) > MAX_LEVELS:
        raise UserError(
            f"'{column.name}' would have {len(levels):,} values; a category has up to {MAX_LEVELS:,}."
        )
    return column.model_copy(update={"levels": levels})


def _classes(field: Field, column: Column) -> pd.Series:
    read = spelled_as(column, as_text(read_outcome(field, column.cleaning).values.astype("str").to_numpy()))
    classes, unknown = read_category(read, column.levels)
    if unknown:
        others = [word for word in read.spellings if fold(word) not in map(fold, column.levels)]
        raise UserError(
            f"The outcome '{column.name}' holds {listing(others)}; the study has {listing(column.levels)}."
        )
    return classes


def _cut(schema: Schema, choices: Choices, values: pd.Series, field: Field | None) -> pd.Series:
    if "median" in choices.cuts or not choices.cuts:
        raise UserError(
            "This study does not record where its outcome was cut. Import the file as a new version."
        )
    cleaning = schema.column(str(schema.outcome.source)).cleaning
    bounds = measure(field, cleaning).numbers.bounds if field else None
    classes = classes_of(values.to_numpy(), bounds, choices)[1]
    return pd.Series(pd.Categorical.from_codes(classes, pd.Index(schema.outcome_column.levels, dtype="str")))


def _blank(column: Column, rows: int) -> pd.Series:
    levels = pd.CategoricalDtype(pd.Index(column.levels, dtype="str"))
    kinds = {Kind.CATEGORY: levels, Kind.NUMBER: float, Kind.DATE: "datetime64[us]", Kind.TEXT: "str"}
    return pd.Series(None, index=range(rows), dtype=kinds[column.kind])  # type: ignore[call-overload,no-any-return]


def _notes(
    sheet: Sheet, found: Mapping[str, Field], absent: list[Column], unseen: dict[str, int]
) -> list[str]:
    notes = [
        f"'{name}': {phrasing.counted(count, 'value')} could not be read as the study has it, so missing."
        for name, count in unseen.items()
    ]
    if absent:
        notes.append(f"Not in the file, so blank: {listing(column.name for column in absent)}.")
    used = {field.name for field in found.values()}
    if extra := [name for name in sheet.names if name not in used]:
        notes.append(f"Not in the study, so left out: {listing(extra)}.")
    return notes
