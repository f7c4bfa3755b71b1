"""Lines of separated fields into columns, a block at a time, with every faulty line accounted for."""

import csv
import math
import re
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import pyarrow as pa
import pyarrow.csv

from core.base import Progress
from core.errors import Question, UserError
from core.phrasing import counted
from core.reading.cells import Cells, Text
from core.reading.gathering import Gatherer
from core.reading.options import Reading
from core.reading.sheet import footer_note, is_remark

BLOCK_BYTES = 2**22
ENCODINGS = ["utf_16", "utf_8", "cp1252"]
"""In order of trust: nearly any bytes can be read as the last."""
MAX_FAULTS = 1_000
FAULTS_NAMED = 8


@dataclass(frozen=True)
class Layout:
    encoding: str
    separator: str
    width: int
    lines_above: int
    quote: str = '"'
    escape: str | None = None
    comment: str | None = None

    def holds_nothing(self, line: str) -> bool:
        bare = line.strip(f"{self.separator}{self.quote} \t\r\n\0\x1a")
        return not bare or bare[0] == self.comment


def encoding_of(path: Path, name: str) -> str:
    """Judged by the first block that is not plain ASCII, since no other says anything."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(BLOCK_BYTES), b"")
        sample = next((block + file.readline() for block in blocks if not block.isascii()), b"")
    even = sample + b"\0" * (len(sample) % 2)  # a line of UTF-16 ends one byte after its newline
    fitting = charset_normalizer.from_bytes(even, threshold=math.inf, cp_isolation=ENCODINGS)
    if not fitting:
        raise UserError(f"'{name}' is not text. Save it as CSV or Excel.")
    return min((match.encoding for match in fitting), key=ENCODINGS.index)


def head_lines(path: Path, encoding: str) -> Iterator[str]:
    with path.open(encoding=encoding, newline="") as file:
        for line in iter(lambda: file.readline(BLOCK_BYTES), ""):
            yield line.replace("\0", "").removeprefix("\ufeff")  # fixed-width exports pad with NUL


def read_lines(
    path: Path, name: str, layout: Layout, reading: Reading, progress: Progress
) -> tuple[list[Cells], list[str]]:
    """The columns, and a note on any lines that were left out."""
    faults = 0

    def skip(row: pa.csv.InvalidRow) -> str:
        nonlocal faults
        faults += not layout.holds_nothing(row.text)
        return "skip" if faults <= MAX_FAULTS else "error"

    slots = [str(slot) for slot in range(layout.width)]
    options = (
        pa.csv.ReadOptions(
            column_names=slots,
            skip_rows=layout.lines_above,
            encoding=layout.encoding,
            # Wide tables get longer blocks, or the cost of a column in a block would rule.
            block_size=BLOCK_BYTES * (1 + layout.width // 200),
            use_threads=False,
        ),
        pa.csv.ParseOptions(
            delimiter=layout.separator,
            quote_char=layout.quote,
            escape_char=layout.escape or False,
            newlines_in_values=True,
            invalid_row_handler=skip,
        ),
        pa.csv.ConvertOptions(column_types=dict.fromkeys(slots, pa.string())),
    )
    gatherers = [Gatherer() for _ in slots]
    try:
        with pa.OSFile(str(path)) as file, ThreadPoolExecutor(1) as helper:
            # One block is coded while the next is parsed.
            coding: Future[None] | None = None
            for number, block in enumerate(pa.csv.open_csv(file, *options)):
                progress(min(1, number * options[0].block_size / file.size()), f"Reading {name}")
                if coding:
                    coding.result()
                coding = helper.submit(_gather, gatherers, block)
            if coding:
                coding.result()
    except pa.ArrowInvalid:
        _account_for_faults(path, name, layout, Reading())
        raise
    with ThreadPoolExecutor(2) as pool:
        columns = [_bare(cells, layout.quote) for cells in pool.map(Gatherer.finish, gatherers)]
    suspect = faults or any(_swallows_lines(cells, layout) for cells in columns)
    return columns, _account_for_faults(path, name, layout, reading) if suspect else []


def _gather(gatherers: list[Gatherer], block: pa.RecordBatch) -> None:
    for gatherer, cells in zip(gatherers, block.columns, strict=True):
        gatherer.add(cells)


def _bare(cells: Cells, quote: str) -> Cells:
    """Without NULs, or the quotation marks that Arrow takes for part of a value when they follow a space."""
    if not isinstance(cells, Text) or not cells.uses(f"{quote}\0"):
        return cells
    return cells.respelled(
        cells.spellings.str.replace("\0", "").str.replace(f"^{quote}([^{quote}]*){quote}$", r"\1", regex=True)
    )


def _swallows_lines(cells: Cells, layout: Layout) -> bool:
    if not isinstance(cells, Text) or not cells.uses("\r\n"):
        return False
    broken = cells.spellings[cells.spellings.str.contains("[\r\n]")]
    return any(_holds_a_row(text, layout) for text in broken)


def _holds_a_row(cell: str, layout: Layout) -> bool:
    """A quotation mark that is never closed makes one cell of the rows that follow it."""
    later = re.split(r"\r\n?|\n", cell)[1:]
    whole = sum(line.count(layout.separator) == layout.width - 1 for line in later)
    return layout.width > 2 and whole > 0 and whole >= len(later) - 1


def _account_for_faults(path: Path, name: str, layout: Layout, reading: Reading) -> list[str]:
    """Goes through the file again, slowly, since Arrow does not know line numbers."""
    lines = head_lines(path, layout.encoding)
    for _ in range(layout.lines_above):
        next(lines)
    rows = csv.reader(lines, delimiter=layout.separator, quotechar=layout.quote, escapechar=layout.escape)
    faults: list[tuple[int, list[str]]] = []
    line, last_sound = layout.lines_above + 1, 0
    try:
        for row in rows:
            if rows.line_num + layout.lines_above > line and any(_holds_a_row(cell, layout) for cell in row):
                raise csv.Error
            if len(row) == layout.width:
                last_sound = line
            elif not layout.holds_nothing("".join(row)):
                faults.append((line, row))
                if len(faults) > MAX_FAULTS:
                    break
            line = layout.lines_above + rows.line_num + 1
    except csv.Error:
        raise UserError(
            f"Line {line:,} of '{name}' opens a quotation mark that it does not close. Mend that line."
        ) from None

    footers = {
        line: row[0] for line, row in faults if line > last_sound and len(row) == 1 and is_remark(row[0])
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
    if len(faults) > MAX_FAULTS:
        raise UserError(
            f"{fault} There may be more. Export the file again, with its text in quotation marks."
        )
    if reading.skip_faulty:
        return [f"Left out {counted(len(faults), 'faulty line')}. {fault}", *notes]
    raise Question(
        f"{fault} Mend the file, or leave {'that line' if one else 'those lines'} out.",
        "skip_faulty",
        {f"Leave out {counted(len(faults), 'line')}": True},
    )
