"""Which row of a typed or exported table names its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from core.errors import Question, UserError
from core.phrasing import counted
from core.reading.numbers import NO_NUMBER
from core.reading.units import UNIT

HEAD_ROWS = 200

_FIGURE = re.compile(r"[<>≤≥+\-−]?=?\s*[.,]?\d[\d.,:/ '\-]*([eE][-+]?\d+)?")
_RULE = re.compile(r"[-–—=]+")
"""A line under the names, as database tools print it, or a row of units where no column has one."""

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    names: list[str]
    """Empty strings where the file has no header."""
    units: list[str]
    start: int
    """How many rows stand above the data."""
    notes: list[str]

    def unit(self, slot: int) -> str:
        return (
            self.units[slot].strip("()[]") if slot < len(self.units) and _is_value(self.units[slot]) else ""
        )


def find_header(file: str, head: Rows, header_row: int | None) -> Header:
    """From the first rows. Names are words that stand over columns of figures; a title fills fewer cells."""
    head = [[cell.strip() for cell in row] for row in head]
    filled = [sum(map(bool, row)) for row in head]
    if max(filled, default=0) < 2:
        raise UserError(f"'{file}' holds no table. It needs a header and at least two columns.")
    full = [i for i, count in enumerate(filled) if count > max(1, max(filled) / 2)]
    figures = _columns_of_figures([head[i] for i in full[1:]])
    words, numbers = zip(*(_words_and_numbers(row, figures) for row in head), strict=True)

    def is_heading(i: int) -> bool:
        return words[i] > 1 and not numbers[i]

    if header_row is not None:
        at = header_row - 1
        if at >= len(head) or (header_row and filled[at] < 2):
            raise UserError(f"Row {header_row:,} of '{file}' holds no column names.")
    elif (first := _first_heading(full, filled, words, numbers)) is not None:
        run = [first, *takewhile(is_heading, (i for i in full if i > first))]
        run = [i for i in run if i == first or not _gives_units(head[i], figures)]
        fullest = [i for i in run if filled[i] == max(filled[j] for j in run)]
        if len({tuple(head[i]) for i in fullest}) > 1:
            raise _which(file, head, fullest)
        at = fullest[0]
    else:
        at = _header_or_none(file, head, full, figures)

    start = at + 1 if at >= 0 else full[0]
    above = sum(map(bool, filled[: at if at >= 0 else start]))
    notes = [f"Passed over {counted(above, 'row')} of title above the table."] if above else []
    if at < 0:
        notes.append("The file has no header, so its columns are numbered.")
        return Header([""] * len(head[start]), [], start, notes)
    if start < len(head) and _RULE.fullmatch("".join(head[start])):
        notes.append(f"Passed over row {start + 1}, which holds only dashes.")
        return Header(list(head[at]), [], start + 1, notes)
    if start < len(head) and (
        _gives_units(head[start], figures)
        or (is_heading(start) and not any(head[start][: _first(head[at]) + 1]))
    ):
        notes.append(f"Row {start + 1} is read as the columns' units.")
        return Header(list(head[at]), list(head[start]), start + 1, notes)
    return Header(list(head[at]), [], start, notes)


def _first(row: Sequence[str]) -> int:
    return next(slot for slot, cell in enumerate(row) if cell)


def _gives_units(row: Sequence[str], figures: set[int]) -> bool:
    cells = [cell.strip("()[]") for slot, cell in enumerate(row) if slot in figures and _is_value(cell)]
    units = sum(bool(re.fullmatch(f"{UNIT}|[$£€]", cell)) for cell in cells)
    return 2 * units > len(cells) and not any(map(_is_value, row[:1] if 0 not in figures else ()))


def _columns_of_figures(rows: Rows) -> set[int]:
    balance: dict[int, int] = {}
    for row in rows:
        for slot, cell in enumerate(row):
            if _is_value(cell):
                balance[slot] = balance.get(slot, 0) + (1 if _FIGURE.fullmatch(cell) else -1)
    return {slot for slot, lead in balance.items() if lead > 0}


def _words_and_numbers(row: Sequence[str], figures: set[int]) -> tuple[int, int]:
    cells = [cell for slot, cell in enumerate(row) if slot in figures and _is_value(cell)]
    numbers = sum(bool(_FIGURE.fullmatch(cell)) for cell in cells)
    return len(cells) - numbers, numbers


def _is_value(cell: str) -> bool:
    return bool(cell) and cell.lower() not in NO_NUMBER and not _RULE.fullmatch(cell)


def _first_heading(
    full: Sequence[int], filled: Sequence[int], words: Sequence[int], numbers: Sequence[int]
) -> int | None:
    """The first row with more words than numbers over the figures, unless one as full stands above it."""
    for i in full:
        if words[i] > numbers[i]:
            return i if all(filled[j] < filled[i] for j in full if j < i) else None
    return None


def _header_or_none(file: str, head: Rows, full: Sequence[int], figures: set[int]) -> int:
    """The first full row, or -1 if that is plainly a person like those below it."""
    at, row = full[0], head[full[0]]
    words, numbers = _words_and_numbers(row, figures)
    if not numbers or list(row) == [str(slot) for slot in range(len(row))]:
        return at
    below = {(slot, cell) for i in full[1:] for slot, cell in enumerate(head[i])}
    if not words and all(slot in figures or (slot, cell) in below for slot, cell in enumerate(row) if cell):
        return -1
    raise _which(file, head, full[:2], or_none=True)


def _which(file: str, head: Rows, rows: Sequence[int], *, or_none: bool = False) -> Question:
    answers = {f"Row {i + 1}: {', '.join(filter(None, head[i]))[:60]}": i + 1 for i in rows}
    choice = " or ".join(f"row {i + 1}" for i in rows) + (", or none (0)" if or_none else "")
    return Question(
        f"Which row of '{file}' holds the column names: {choice}?",
        "header_row",
        answers | ({"None: the file has no header": 0} if or_none else {}),
    )
