"""The lines of a file that do not hold one row each. Finding them is slow, so it waits for a sign of one."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from core.errors import Question, UserError
from core.phrasing import counted
from core.reading.layout import Layout, lines_of
from core.reading.options import Reading
from core.reading.sheet import footer_note, is_remark

MAX_FAULTS = 1_000
FAULTS_NAMED = 8


def account_for_faults(path: Path, name: str, layout: Layout, reading: Reading) -> list[str]:
    """A note on each line that may be left out. Any other is raised, by its number."""
    faults: list[tuple[int, list[str]]] = []
    last_sound = 0
    for line, row in _rows(path, name, layout, trusted=reading.quotes == "pairs"):
        if len(row) == layout.width:
            last_sound = line
        elif not layout.holds_nothing("".join(row)):
            faults.append((line, row))
            if len(faults) > MAX_FAULTS:
                break

    footers = {
        line: row[0] for line, row in faults if line > last_sound > 0 and len(row) == 1 and is_remark(row[0])
    }
    faults = [(line, row) for line, row in faults if line not in footers]
    notes = [footer_note(text) for text in footers.values()]
    if not faults:
        return notes
    more = f" and {len(faults) - FAULTS_NAMED:,} more" if len(faults) > FAULTS_NAMED else ""
    numbers = ", ".join(str(line) for line, _ in faults[:FAULTS_NAMED]) + more
    widths = " or ".join(map(str, sorted({len(row) for _, row in faults})))
    one = len(faults) == 1
    where = f"Line {numbers} of '{name}' has" if one else f"Lines {numbers} of '{name}' have"
    fault = f"{where} {widths} {'field' if widths == '1' else 'fields'}, but the header has {layout.width}."
    if len(faults) > MAX_FAULTS or not last_sound:
        raise UserError(f"{fault} Export the file again, with its text in quotation marks.")
    if reading.skip_faulty:
        return [f"Left out {counted(len(faults), 'faulty line')}. {fault}", *notes]
    raise Question(
        f"{fault} Mend the file, or leave {'that line' if one else 'those lines'} out.",
        "skip_faulty",
        {f"Leave out {counted(len(faults), 'line')}": True},
    )


def _rows(path: Path, name: str, layout: Layout, *, trusted: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its first line."""
    spanned: list[str] = []

    def recorded() -> Iterator[str]:
        for text in islice(lines_of(path, layout.encoding), layout.lines_above, None):
            spanned.append(text)
            yield text

    line = layout.lines_above + 1
    try:
        for row in layout.parse(recorded()):
            # A stray mark makes one row of lines that each look like a row of their own.
            starts = list(islice((text for text in spanned if text.strip()), 2))
            if not trusted and sum(text.count(layout.separator) >= layout.width - 1 for text in starts) == 2:
                raise csv.Error
            yield line, row
            line += len(spanned)
            spanned.clear()
    except csv.Error:
        raise Question(
            f"A quotation mark on line {line:,} of '{name}' runs on into the lines below it.",
            "quotes",
            {"The marks are ordinary text": "text", "The cell does have several lines": "pairs"},
        ) from None
