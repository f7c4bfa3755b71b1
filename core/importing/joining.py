"""A second table's columns beside the first's, matched on the id."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.base import Ints
from core.data import names
from core.data.columns import find_name, require_name
from core.errors import Question, UserError, listing
from core.importing.values import id_text
from core.phrasing import counted
from core.reading.cells import BLANK, Text, take
from core.reading.limits import check_shape
from core.reading.sheet import Sheet, unused_name

KEYS_OFFERED = 12


def join(sheet: Sheet, person: str | None, other: Sheet, file: str, key: str | None) -> Sheet:
    """Every row of `sheet` stays, once. `person` is its id column, and `key` that of `other`, if known."""
    if person is None:
        raise Question(
            f"To join '{file}', say which column of the first table identifies the person.",
            "id",
            {name: name for name in sheet.names[:KEYS_OFFERED]},
        )
    person = require_name(person, sheet.names)
    key = require_name(key, other.names) if key else _key(other, file, person)
    check_shape(len(sheet.fields) + len(other.fields) - 1, len(sheet))
    ours, theirs = id_text(sheet.fields[person]), id_text(other.fields[key])
    row_of_id = _row_of_each_id(other, theirs, file)

    found = pc.index_in(pa.array(ours.spellings), pa.array(theirs.spellings)).fill_null(BLANK).to_numpy()
    matched = int(np.count_nonzero(found != BLANK))
    if not matched:
        raise UserError(
            f"No id in '{file}' matches one in the first table: '{key}' has {listing(theirs.spellings[:2])}, "
            f"and '{person}' has {listing(ours.spellings[:2])}."
        )
    rows = ours.spread(np.append(row_of_id, BLANK)[found], BLANK)

    fields = dict(sheet.fields)
    for name, field in other.fields.items():
        if name != key:
            own = unused_name(name, fields)
            units = None if field.units is None else take(field.units, rows)
            fields[own] = replace(field, name=own, cells=take(field.cells, rows), units=units)  # type: ignore[arg-type]

    note = f"Joined '{file}': it has {matched:,} of the {counted(len(found), 'id')}."
    if unused := len(theirs.spellings) - matched + int(np.count_nonzero(theirs.codes == BLANK)):
        note += f" Left out {counted(unused, 'row')} of it whose id is not in the first table."
    lone, spare = ours.spellings[found == BLANK], theirs.spellings[~theirs.spellings.isin(ours.spellings)]
    if alike := near_misses(lone, spare):
        note += f" {counted(alike, 'id')} would match if leading zeros and letter case did not count."
    return replace(sheet, fields=fields, notes=(*sheet.notes, note, *(f"'{file}': {n}" for n in other.notes)))


def near_misses(ids: pd.Series, others: pd.Series) -> int:
    """How many of `ids` would be among `others`, but for what a spreadsheet does to an id."""
    if ids.empty or others.empty:
        return 0
    return int(ids.str.lstrip("0").str.lower().isin(others.str.lstrip("0").str.lower()).sum())


def _key(other: Sheet, file: str, person: str) -> str:
    candidates = [name for name in other.names if names.says(name, names.ID)]
    if found := find_name(person, other.names) or (len(candidates) == 1 and candidates[0]):
        return found
    offered = candidates or other.names[:KEYS_OFFERED]
    raise Question(
        f"Which column of '{file}' holds the id: {listing(offered)}?", "join_on", {n: n for n in offered}
    )


def _row_of_each_id(other: Sheet, ids: Text, file: str) -> Ints:
    """A row that is there twice does no harm. Two that differ would need a choice."""
    with_id = np.flatnonzero(ids.codes != BLANK)
    row_of_id = np.zeros(len(ids.spellings), dtype=np.intp)
    row_of_id[ids.codes[with_id]] = with_id
    chosen = row_of_id[ids.codes[with_id]]
    repeats, chosen = with_id[chosen != with_id], chosen[chosen != with_id]
    for field in other.fields.values():
        cells = field.cells.codes if isinstance(field.cells, Text) else field.cells
        differs = (cells[repeats] != cells[chosen]) & (pd.notna(cells[repeats]) | pd.notna(cells[chosen]))
        if differs.any():
            raise UserError(
                f"Rows {repeats[differs][0] + 1:,} and {chosen[differs][0] + 1:,} of '{file}' have one id "
                f"but differ in '{field.name}'. A table to join needs one row for each person."
            )
    return row_of_id
