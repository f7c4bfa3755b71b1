"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core.base import Progress
from core.data.columns import find_name
from core.errors import UserError
from core.reading import limits
from core.reading.cells import cells_of
from core.reading.header import HEAD_ROWS, find_header
from core.reading.options import Reading
from core.reading.sheet import Field, Sheet

CELLS_AT_ONCE = 200_000


def read_workbook(path: Path, name: str, reading: Reading, progress: Progress) -> Sheet:
    merges = True
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _check_extent(archive, name)
            merges = "mimetype" not in archive.namelist()  # calamine does not read OpenDocument's
    progress(0, f"Opening {name}")
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            shown = [
                entry.name
                for entry in book.sheets_metadata
                if entry.typ == SheetTypeEnum.WorkSheet and entry.visible == SheetVisibleEnum.Visible
            ]
            named = [found for wanted in reading.sheet if (found := find_name(wanted, book.sheet_names))]
            sheets = {
                title: book.get_sheet_by_name(title, load_merged_cells=merges) for title in named or shown
            }
    except PasswordError as error:
        raise UserError(f"'{name}' is locked with a password. Save a copy without one.") from error
    except CalamineError as error:
        raise UserError(f"Cannot read '{name}' as a workbook: {error}. Save it again from Excel.") from error
    title = reading.choose(name, [t for t, sheet in sheets.items() if min(sheet.height, sheet.width) > 1])
    sheet = sheets[title]
    limits.check_shape(sheet.width)

    head = [list(map(_written, row)) for row in islice(sheet.iter_rows(), HEAD_ROWS)]
    header = find_header(name, head, reading.header_row)
    rows, done = islice(_unmerged(sheet) if merges else sheet.iter_rows(), header.start, None), 0
    blocks: list[list[pa.Array]] = [[] for _ in header.names]
    while block := list(islice(rows, CELLS_AT_ONCE // sheet.width)):
        progress(min(1, (done := done + len(block)) / sheet.height), f"Reading {name}")
        for column, cells in zip(blocks, zip(*block, strict=True), strict=True):
            column.append(pa.array(list(map(_written, cells)), pa.string()).dictionary_encode())
    fields = (
        Field(header.names[slot], cells_of(pa.chunked_array(column)), unit=header.unit(slot))
        for slot, column in enumerate(blocks)
        if column
    )
    which = [f"Read the sheet '{title}'."] if len(shown) > 1 else []
    return replace(Sheet.of(fields, [*which, *header.notes]).without_furniture(), title=title)


def _unmerged(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """The rows, with a cell that is merged downwards standing in each row that it covers."""
    left = sheet.start[1] if sheet.start else 0
    ends: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        if bottom > top and 0 <= column - left < sheet.width:
            ends[top].append((column - left, bottom))
    carried: dict[int, tuple[object, int]] = {}
    for number, row in enumerate(sheet.iter_rows()):
        cells: list[Any] = row
        carried = {column: held for column, held in carried.items() if held[1] >= number}
        for column, (value, _) in carried.items():
            cells[column] = value
        carried |= {column: (cells[column], bottom) for column, bottom in ends.get(number, ())}
        yield cells


def _written(cell: object) -> str:
    """As text, since people type `<5` among numbers and ids among both."""
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if not isinstance(cell, float):
        return str(cell)
    text = f"{cell:.15g}"  # all the digits that Excel shows
    # With a fourth decimal, 1.204 cannot be taken for 1,204.
    return text + "0" if text[-4:-3] == "." else text


def _check_extent(archive: zipfile.ZipFile, name: str) -> None:
    limits.check_size(name, sum(part.file_size for part in archive.infolist()), unpacked=True)
    for part in archive.namelist():
        if not part.startswith("xl/worksheets/sheet"):
            continue
        with archive.open(part) as xml:
            corner = re.search(r'dimension ref="\w+:([A-Z]+)(\d+)"', xml.read(4096).decode("latin-1"))
        width = sum(26**k * (ord(c) - 64) for k, c in enumerate(reversed(corner[1]))) if corner else 0
        if corner and width * int(corner[2]) > limits.MAX_WORKBOOK_CELLS:
            raise UserError(
                f"A sheet of '{name}' reaches cell {corner[1]}{corner[2]}; the limit is "
                f"{limits.MAX_WORKBOOK_CELLS:,} cells. Delete the empty rows and columns, or save as CSV."
            )
