"""A file's table: named columns of cells, and a word on whatever was passed over to get them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.base import Mask
from core.phrasing import counted
from core.reading.cells import BLANK, Cells, Text, filled, take
from core.reading.numbers import mostly_figures

TOTAL = r"(?i)((grand )?totals?|sum|mean|average)\W*(n ?= ?\d+\W*)?"
MAX_FOOTER_ROWS = 10


@dataclass(frozen=True)
class Field:
    """A column, with all that its file says about it."""

    name: str
    cells: Cells
    label: str = ""
    unit: str = ""
    nominal: bool = False
    """The file declares it a category, though its values may be digits."""
    meanings: Mapping[float, str] = field(default_factory=dict)
    """Words that the file gives to a few of a measurement's values, as in 999 for refused."""
    units: Text | None = None
    """Each row's unit, where the file has a column for that."""
    decimal: str = "."
    day_first: bool | None = None
    unnamed: bool = False


@dataclass(frozen=True)
class Sheet:
    fields: Mapping[str, Field]
    notes: tuple[str, ...] = ()
    separator: str = ""
    title: str = ""
    """Its name in a workbook."""

    @classmethod
    def of(cls, fields: Iterable[Field], notes: Iterable[str] = (), separator: str = "") -> "Sheet":
        """Names every column once, and drops the rows, and the unnamed columns, that hold nothing."""
        named: dict[str, Field] = {}
        for slot, column in enumerate(fields, 1):
            given = " ".join(column.name.split())
            if given or filled(column.cells).any():
                name = unused_name(given or f"Column {slot}", named)
                named[name] = replace(column, name=name, unnamed=not given)
        sheet = cls(named, tuple(notes), separator)
        return sheet.only(sheet.holds_something())

    def __len__(self) -> int:
        return next((len(column.cells) for column in self.fields.values()), 0)

    @property
    def names(self) -> list[str]:
        return list(self.fields)

    def only(self, rows: Mask, *notes: str) -> "Sheet":
        if rows.all():
            return self
        kept = np.flatnonzero(rows)
        fields = {name: replace(f, cells=take(f.cells, kept)) for name, f in self.fields.items()}
        return replace(self, fields=fields, notes=(*self.notes, *notes))

    def without_furniture(self) -> "Sheet":
        """Less what a report adds round its people: the header again on each page, totals and a footer."""
        header = self.repeated_header()
        sheet = self.only(~header, f"Passed over {counted(int(header.sum()), 'repeat')} of the header.")
        end = len(sheet)
        footers: list[str] = []
        while end > 1 and len(footers) < MAX_FOOTER_ROWS and (footer := sheet._footer(end - 1)):
            end -= 1
            footers.append(footer_note(footer))
        return sheet.only(np.arange(len(sheet)) < end, *reversed(footers))

    def holds_something(self) -> Mask:
        rows = np.zeros(len(self), dtype=bool)
        for column in self.fields.values():
            rows |= filled(column.cells)
        return rows

    def repeated_header(self) -> Mask:
        """The rows in which most cells spell their own column's name."""
        echoes = np.zeros(len(self), dtype=np.int16)
        for name, column in self.fields.items():
            if (
                isinstance(text := column.cells, Text)
                and not text.plain
                and (own := text.spellings == name).any()
            ):
                echoes += text.spread(own, False)
        return echoes > max(1, len(self.fields) // 2)

    def _footer(self, row: int) -> str:
        held = [f.cells for f in self.fields.values() if _holds(f.cells, row)]
        if not isinstance(first := held[0], Text) or first.counts[first.codes[row]] > 1:
            return ""
        text = str(first.spellings[first.codes[row]])
        # Among a few words that repeat, `total` or `average` is one more of them.
        is_total = re.fullmatch(TOTAL, text) and (
            2 * len(first.spellings) > len(first) or mostly_figures(first)
        )
        return text if is_total or (len(held) == 1 and len(self.fields) > 2 and is_remark(text)) else ""


def is_remark(text: str) -> bool:
    """`(1,204 rows affected)`, but not an id or a name that stands alone in its row."""
    return len(text.split()) > 2 and any(map(str.isalpha, text))


def footer_note(text: str) -> str:
    return f"Passed over the closing row '{text[:60]}', which is not a person."


def unused_name(stem: str, taken: Mapping[str, object]) -> str:
    name, copy = stem, 1
    while name in taken:
        copy += 1
        name = f"{stem} ({copy})"
    return name


def _holds(cells: Cells, row: int) -> bool:
    return bool(cells.codes[row] != BLANK if isinstance(cells, Text) else pd.notna(cells[row]))
