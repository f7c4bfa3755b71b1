"""A new file into a table under a study's schema, so that its model can score it."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from core.data.columns import Column, Kind, Role, find_name, fold
from core.data.schema import NO, YES, Schema
from core.data.table import Table
from core.errors import UserError, listing
from core.importing.constructing import evaluate
from core.importing.values import as_dates, as_free_text, as_ids, cleaned, measure
from core.reading.categories import as_text, read_category
from core.reading.cells import Text
from core.reading.numbers import missing_words
from core.reading.sheet import Field, Sheet


@dataclass(frozen=True)
class Conformed:
    table: Table
    unseen: dict[str, int]
    """By column, the cells with a value that the study has never held. They count as missing."""


def conform(sheet: Sheet, schema: Schema, *, also: Sequence[str] = ()) -> Conformed:
    """Columns are found by name, in any order, and cleaned and constructed as they were on import.

    Only those that scoring or `also` needs are read.
    """
    found = {column.name: find_name(column.name, sheet.names) for column in schema.columns}
    needed = {*also, *(name for criterion in schema.eligibility for name in criterion.columns)}
    needed |= {column.name for column in schema.having(Role.ID, Role.PREDICTOR)}
    for column in reversed(schema.columns):
        if column.name in needed and column.formula and not found[column.name]:
            needed |= set(column.formula.sources)
    if lacking := [c.name for c in schema.columns if c.name in needed and not (found[c.name] or c.formula)]:
        raise UserError(f"The file lacks {listing(lacking)}, which the study needs. Export it again in full.")

    values: dict[str, pd.Series] = {}
    unseen: dict[str, int] = {}
    for column in schema.columns:
        if column.name not in needed and column.role is not Role.INDEX_DATE:
            continue
        if name := found[column.name]:
            values[column.name], count = _read(column, sheet.fields[name])
            unseen |= {column.name: count} if count else {}
        elif column.formula:
            values[column.name] = pd.Series(cleaned(evaluate(column.formula, values), column.cleaning))
        else:
            values[column.name] = pd.Series(pd.NaT, index=range(len(sheet)), dtype="datetime64[us]")
    return Conformed(Table.of(schema, pd.DataFrame(values)), unseen)


def spelled_as(column: Column, text: Text) -> Text:
    """`1` for `Yes`, or the other way round, where the column has only a yes and a no."""
    own = {
        word: level
        for level in column.levels
        for words in (YES, NO)
        if fold(level) in words
        for word in words
    }
    if len(column.levels) != 2 or len(own) < len(YES | NO):
        return text
    return text.respelled(text.spellings.map(lambda cell: own.get(fold(cell), cell)))


def _read(column: Column, field: Field) -> tuple[pd.Series, int]:
    match column.kind:
        case Kind.CATEGORY:
            text = spelled_as(column, as_text(field.cells))
            missing = missing_words(text) | set(map(fold, column.cleaning.blanks))
            return read_category(text, column.levels, missing)
        case Kind.NUMBER:
            measured = measure(field, column.cleaning)
            lost = sum(measured.numbers.stray.values()) + sum(measured.foreign.values())
            return pd.Series(cleaned(measured.numbers.values, column.cleaning)), lost
        case Kind.DATE:
            return as_dates(field).values, 0
        case Kind.TEXT:
            return (as_ids if column.role is Role.ID else as_free_text)(field).values, 0
