"""CSV and its kin: the separator, the header and the width of a row."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from core.base import Progress
from core.data import names
from core.errors import UserError
from core.reading.header import HEAD_ROWS, find_header
from core.reading.layout import Layout, encoding_of, lines_of
from core.reading.limits import check_shape
from core.reading.lines import read_lines
from core.reading.options import Reading
from core.reading.sheet import Field, Sheet

SEPARATORS = "\t;|,"


@dataclass(frozen=True)
class Head:
    layout: Layout
    names: list[str]
    units: list[str]
    notes: list[str]


def read_delimited(path: Path, name: str, reading: Reading, progress: Progress) -> Sheet:
    if (head := read_head(path, name, reading)) is None:
        return Sheet({})
    columns, passed_over = read_lines(path, name, head.layout, head.names, reading, progress)
    fields = (
        Field(n, cells, unit=unit) for n, cells, unit in zip(head.names, columns, head.units, strict=True)
    )
    return Sheet.of(fields, [*head.notes, *passed_over], head.layout.separator).without_furniture()


def read_head(path: Path, name: str, reading: Reading) -> Head | None:
    """None where there are no rows."""
    encoding = reading.encoding or encoding_of(path, name)
    lines = list(islice(lines_of(path, encoding), HEAD_ROWS))
    if lines and lines[0].lstrip().lower().startswith(("<html", "<table", "<!doctype", "<?xml")):
        raise UserError(f"'{name}' is a web page or XML inside. Open it in Excel and save it as a workbook.")
    layouts = (
        Layout(encoding, mark, None if reading.quotes == "text" else '"')
        for mark in reading.separator or SEPARATORS
    )
    # On a tie the comma loses, since it also stands in names and numbers.
    (_, width), layout = max(
        ((_usual_width(lines, each), each) for each in layouts), key=lambda pair: pair[0][0]
    )
    check_shape(width)
    rows = csv.reader(lines, delimiter=layout.separator, quotechar=layout.quote, skipinitialspace=True)
    head = [
        (row[:1] if len(row) != width and "".join(row[:1]).startswith("#") else row, rows.line_num)
        for row in rows
    ]
    header = find_header(name, [row for row, _ in head], reading.header_row)
    lines_above = head[header.start - 1][1] if header.start else 0
    body = [row for row, _ in head[header.start :] if "".join(row).strip()]
    if not body and len(lines) < HEAD_ROWS:
        return None

    given, notes = _fitted(name, header.names, body, lines_above)
    return Head(
        replace(layout, width=len(given), lines_above=lines_above),
        [re.sub(r"^'(?=[=+\-@])", "", column) for column in given],
        [header.unit(slot) for slot in range(len(given))],
        [*header.notes, *notes],
    )


def _usual_width(lines: list[str], layout: Layout) -> tuple[int, int]:
    """How many lines share the commonest number of fields, and that number."""
    widths = Counter(len(row) for row in layout.parse(lines) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _fitted(file: str, given: list[str], body: Sequence[list[str]], line: int) -> tuple[list[str], list[str]]:
    """The names, made as many as the fields where every row shows how; and a note of that."""
    widths = {len(row) for row in body}
    if len(widths) != 1 or (width := widths.pop()) == len(given) or len(body) < 2:
        return given, []
    if not "".join(given[width:]) and not any("".join(row[len(given) :]).strip() for row in body):
        return (given + [""] * width)[:width], []
    counts_rows = [row[0] for row in body] == [str(number) for number in range(1, len(body) + 1)]
    # Under a name such as `id`, the count may be that column, and the nameless one any other.
    if (
        width == len(given) + 1
        and counts_rows
        and not names.says(given[0], f"{names.IDENTIFIER}|{names.NUMBERED}")
    ):
        return ["", *given], ["Each row starts with a row number that the header does not name, as R writes."]
    raise UserError(
        f"The header on line {line:,} of '{file}' has {len(given)} names, but the rows have {width} fields. "
        "Give each field a name."
    )
