"""Weka's ARFF: a list of attributes above comma-separated rows."""

import re
from itertools import islice
from pathlib import Path

import numpy as np

from core.base import Progress
from core.errors import UserError
from core.reading.cells import Text
from core.reading.header import HEAD_ROWS
from core.reading.layout import Layout, encoding_of, lines_of
from core.reading.limits import check_shape
from core.reading.lines import read_lines
from core.reading.options import Reading
from core.reading.sheet import Field, Sheet

_ATTRIBUTE = re.compile(r"""\s*@attribute\s+('(?:\\.|[^'])*'|"[^"]*"|[^\s{]+)\s*(\S)""", re.IGNORECASE)


def read_arff(path: Path, name: str, reading: Reading, progress: Progress) -> Sheet:
    encoding = reading.encoding or encoding_of(path, name)
    lines = lines_of(path, encoding)
    attributes: list[tuple[str, bool]] = []
    above = 0
    for line in lines:
        above += 1
        if line.strip().lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.match(line):
            attributes.append((found[1].strip("'\"").replace("\\", ""), found[2] == "{"))
    head = [line for line in islice(lines, HEAD_ROWS) if line.strip() and not line.startswith("%")]
    if not attributes or not head:
        raise UserError(f"'{name}' needs @attribute lines, then a line '@data', then its rows.")
    if head[0].lstrip().startswith("{"):
        raise UserError(f"'{name}' is sparse ARFF. Save it with Weka's SparseToNonSparse filter.")
    check_shape(len(attributes))

    separator = next((mark for mark in ",\t" if mark in head[0]), " ")
    quote = '"' if re.search(r'(^|,)\s*"', "".join(head), re.MULTILINE) else "'"
    layout = Layout(encoding, separator, quote, len(attributes), above, escape="\\", comment="%")
    columns, notes = read_lines(path, name, layout, [given for given, _ in attributes], reading, progress)
    if isinstance(last := columns[-1], Text) and last.uses("%"):
        columns[-1] = last.respelled(last.spellings.str.replace(r"\s+%.*", "", regex=True))
    sheet = Sheet.of(
        (
            Field(given, cells, nominal=nominal)
            for (given, nominal), cells in zip(attributes, columns, strict=True)
        ),
        notes,
    )
    # A row that was commented out still has the right number of fields.
    first = next(iter(sheet.fields.values())).cells
    if isinstance(first, Text):
        return sheet.only(np.asarray(first.spread(~first.spellings.str.startswith("%"), True)))
    return sheet
