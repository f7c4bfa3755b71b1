"""A new file into a table under a study's schema, so that its model can score it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core import phrasing
from core.data.categories import as_text, read_category
from core.data.columns import Column, Kind, Role, find_name
from core.data.dates import read_dates
from core.data.importing import decimal_mark, read_ids
from core.data.numbers import read_numbers
from core.data.reading import Sheet
from core.data.schema import Schema
from core.data.table import Table
from core.errors import UserError, listing

LEAST_FOR_SHIFT = 10
USUAL_RANGE = (0.01, 0.99)


@dataclass(frozen=True)
class Conformed:
    table: Table
    unseen: dict[str, int]
    """By column, the cells with a value that the study has never held. They count as missing."""


def conform(
    sheet: Sheet, schema: Schema, *, also: Sequence[str] = (), decimal: str | None = None
) -> Conformed:
    """Columns are found by name, in any order. Only those that scoring or `also` needs are read."""
    tested = {*also, *(condition.column for condition in schema.eligibility)}
    needed = [c for c in schema.columns if c.role in (Role.ID, Role.PREDICTOR) or c.name in tested]
    found = {column.name: find_name(column.name, list(sheet.cells.columns)) for column in schema.columns}
    if lacking := [column.name for column in needed if found[column.name] is None]:
        raise UserError(f"The file lacks {listing(lacking)}, which the study needs. Export it with them.")

    decimal = decimal or decimal_mark(sheet)
    values, unseen = {}, {}
    for column in dict.fromkeys([*needed, *schema.having(Role.INDEX_DATE)]):
        if (name := found[column.name]) is None:
            values[column.name] = pd.Series(pd.NaT, index=sheet.cells.index, dtype="datetime64[us]")
            continue
        values[column.name], count = _read(column, sheet.cells[name], decimal)
        if count:
            unseen[column.name] = count
    return Conformed(Table.of(schema, pd.DataFrame(values)), unseen)


def shifts(new: Table, known: Table) -> list[str]:
    """Predictors whose typical value in `new` is one that `known` hardly holds: other units or words."""
    found = []
    for column in known.schema.predictors:
        now, before = new.frame[column.name].dropna(), known.frame[column.name].dropna()
        if len(new) >= LEAST_FOR_SHIFT and now.empty and len(before) > len(known) / 2:
            found.append(f"'{column.name}' has no value that the study knows")
        elif column.kind is Kind.NUMBER and len(now) and len(before):
            low, high = np.quantile(before, USUAL_RANGE)
            if len(now) < LEAST_FOR_SHIFT:
                # A handful of people may all be unusual: they only have to be near the widest values seen.
                low, high = before.min() - abs(before.min()) / 3, before.max() + abs(before.max()) / 2
            if not low <= now.median() <= high:
                typical, usual = (phrasing.number(round(cells.median(), 3)) for cells in (now, before))
                found.append(f"'{column.name}' is typically {typical} here and {usual} in the study")
    return found


def _read(column: Column, cells: pd.Series, decimal: str) -> tuple[pd.Series, int]:
    if column.role is Role.ID:
        return read_ids(column.name, cells), 0
    match column.kind:
        case Kind.CATEGORY:
            return read_category(as_text(cells), column.levels)
        case Kind.NUMBER:
            numbers = read_numbers(cells, decimal)
            return pd.Series(numbers.values), 0 if numbers.stray is None else int(numbers.stray.sum())
        case Kind.DATE:
            return read_dates(column.name, cells), 0
        case Kind.TEXT:
            return as_text(cells).astype("str"), 0
