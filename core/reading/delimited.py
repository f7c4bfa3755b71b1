"""CSV and its kin: the separator, the header and the width of a row."""

import csv
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from core.base import Progress
from core.data import names
from core.errors import UserError
from core.reading.header import HEAD_ROWS, find_header
from core.reading.limits import check_shape
from core.reading.lines import Layout, encoding_of, head_lines, read_lines
from core.reading.options import Reading
from core.reading.sheet import Field, Sheet

SEPARATORS = ",;\t|"


def read_delimited(path: Path, name: str, reading: Reading, progress: Progress) -> Sheet:
    encoding = encoding_of(path, name)
    lines = list(islice(head_lines(path, encoding), HEAD_ROWS))
    separator = max(SEPARATORS, key=lambda candidate: _usual_width(lines, candidate))
    check_shape(_usual_width(lines, separator)[1])
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    head = [(row, rows.line_num) for row in rows]
    header = find_header(name, [row for row, _ in head], reading.header_row)
    lines_above = head[header.start - 1][1] if header.start else 0
    body = [row for row, _ in head[header.start :] if "".join(row).strip()]
    if not body and len(lines) < HEAD_ROWS:
        return Sheet({})

    given, notes = _fitted(name, header.names, body, lines_above)
    layout = Layout(encoding, separator, len(given), lines_above)
    columns, passed_over = read_lines(path, name, layout, reading, progress)
    fields = (Field(given[slot], cells, unit=header.unit(slot)) for slot, cells in enumerate(columns))
    return Sheet.of(fields, [*header.notes, *notes, *passed_over], separator).without_furniture()


def _usual_width(lines: list[str], separator: str) -> tuple[int, int]:
    """How many lines share the commonest number of fields, and that number."""
    widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator) if len(row) > 1)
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
    if width == len(given) + 1 and counts_rows and not names.says(given[0], f"{names.ID}|{names.IDENTIFIER}"):
        return ["", *given], ["Each row starts with a row number that the header does not name, as R writes."]
    raise UserError(
        f"The header on line {line:,} of '{file}' has {len(given)} names, but the rows have {width} fields. "
        "Give each field a name."
    )
