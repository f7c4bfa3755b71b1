"""A long table of results, read a block at a time into typed rows on the disk."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from core.base import Floats, Frozen, Ints
from core.data import names
from core.data.columns import fold
from core.errors import UserError, listing
from core.importing.values import id_text
from core.labs.options import Parts
from core.reading.categories import as_text
from core.reading.cells import BLANK, Cells, Text, filled
from core.reading.conventions import decimal_mark, which_decimal
from core.reading.dates import day_orders, looks_like_dates, read_dates
from core.reading.numbers import NO_NUMBER, decimal_marks, read_numbers, two_way_number, written
from core.reading.options import Reading
from core.reading.sheet import Field, Sheet
from core.reading.units import units_apart

MAX_KINDS = 20_000
"""Of a test with a unit."""
WORDS_KEPT = 1_000
_CLOCK = r"^(-?)(\d+):([0-5]\d)(?::([0-5]\d))?$"
ROWS = pa.schema({"id": pa.string(), "kind": pa.int32(), "value": pa.float64(), "time": pa.float64()})

Clock = Literal["dates", "elapsed", "numbers", "none"]
"""`elapsed` is hours and minutes, and `numbers` a count of something, from each person's own start."""
TICKS = {"minutes?|mins?": 60, "hours?|hrs?": 3_600, "days?": 86_400}


class Results(Frozen):
    """What was read. A row's time is in seconds, unless the file has bare numbers."""

    parts: Parts
    clock: Clock
    tick: int | None
    """The seconds in one of those numbers, where their column says."""
    kinds: tuple[tuple[str, str], ...]
    """A test as it is spelled, and a unit. A row's `kind` is a position here."""
    rows: int
    unnamed: int
    """Rows with no patient or no test."""
    blank: int
    not_numbers: int
    words: tuple[str, ...]
    """The commonest of those."""
    bounded: int
    notes: tuple[str, ...] = ()


def read_results(blocks: Iterable[Sheet], parts: Parts, reading: Reading, target: Path) -> Results:
    """Writes ROWS to `target`: those with a patient, a test and a number."""
    reader = _Reader(parts, reading)
    notes: list[str] = []
    with pa.parquet.ParquetWriter(target, ROWS, use_dictionary=["kind"], write_statistics=False) as writer:
        for sheet in blocks:
            notes += sheet.notes
            if len(sheet):
                writer.write_table(reader.rows(sheet))
    return Results(
        parts=parts,
        clock=reader.clock or ("dates" if parts.time else "none"),
        tick=reader.tick,
        kinds=tuple(reader.kinds),
        words=tuple(word for word, _ in reader.words.most_common(8)),
        notes=tuple(notes),
        **{name: reader.counts[name] for name in ("rows", "unnamed", "blank", "not_numbers", "bounded")},
    )


class _Reader:
    """What a block proves of how numbers and times are written must hold for every other."""

    def __init__(self, parts: Parts, reading: Reading) -> None:
        self.parts, self.reading, self.day_first = parts, reading, reading.day_first
        self.clock: Clock | None = None
        self.tick: int | None = None
        self.marks: set[str] = set()
        self.read_as: dict[str, str] = {}
        """For each decimal mark, a number such as 1,204 that has been read by it."""
        self.kinds: dict[tuple[str, str], int] = {}
        self.counts: Counter[str] = Counter()
        self.words: Counter[str] = Counter()

    def rows(self, sheet: Sheet) -> pa.Table:
        fields = {part: sheet.fields[name] for part, name in self.parts if name}
        if not isinstance(cells := fields["value"].cells, Text) and cells.dtype.kind == "M":
            raise UserError(f"'{fields['value'].name}' holds dates, not results.")
        ids, tests = id_text(fields["id"]), as_text(fields["test"].cells)
        cells, units = units_apart(cells, as_text(fields["unit"].cells) if "unit" in fields else None)
        numbers = read_numbers(cells, self._decimal(cells, sheet.separator))
        named, known = filled(ids) & filled(tests), ~np.isnan(numbers.values)
        strays = sum(numbers.stray.values())
        self.counts.update(rows=len(sheet), unnamed=int(np.sum(known & ~named)), bounded=numbers.bounded)
        self.counts.update(not_numbers=strays, blank=int(np.sum(~known)) - strays)
        self.words = Counter(dict((self.words + Counter(numbers.stray)).most_common(WORDS_KEPT)))
        kept = np.flatnonzero(named & known)
        times = self._times(fields["time"]) if "time" in fields else np.zeros(len(sheet))
        columns = [
            pa.array(ids.spellings, pa.string()).take(ids.codes[kept]),
            self._kinds(tests, units, kept),
            numbers.values[kept],
            pa.array(times[kept], from_pandas=True),
        ]
        return pa.table(columns, schema=ROWS)

    def _decimal(self, cells: Cells, separator: str) -> str:
        if self.reading.decimal or not isinstance(cells, Text):
            return self.reading.decimal or "."
        self.marks |= decimal_marks(cells)
        name, two_way = str(self.parts.value), two_way_number(cells)
        mark = (
            min(self.marks) if len(self.marks) == 1 else decimal_mark({name: cells}, separator, doubted=False)
        )
        if two_way:
            self.read_as.setdefault(mark, two_way)
        for used, example in self.read_as.items():
            if self.marks - {used}:
                raise which_decimal(example, name)
        return mark

    def _kinds(self, tests: Text, units: Text | None, rows: Ints) -> Ints:
        spelled = ["", *(() if units is None else units.spellings)]
        unit = 0 if units is None else units.codes[rows].astype(np.int64) - BLANK
        codes, pairs = pd.factorize(tests.codes[rows].astype(np.int64) * len(spelled) + unit)
        if max(len(pairs), len(self.kinds)) > MAX_KINDS:
            raise UserError(f"'{self.parts.test}' names over {MAX_KINDS:,} tests. Is it the column of tests?")
        met = [
            (tests.spellings.iat[pair // len(spelled)], spelled[pair % len(spelled)])
            for pair in pairs.tolist()
        ]
        return np.array([self.kinds.setdefault(kind, len(self.kinds)) for kind in met], dtype=np.int32)[codes]

    def _times(self, field: Field) -> Floats:
        if not filled(field.cells).any():
            return np.full(len(field.cells), np.nan)
        self.clock = self.clock or _clock(field)
        if self.clock == "numbers":
            named = (
                tick
                for word, tick in TICKS.items()
                if names.says(field.unit or field.name, f"(.* )?({word})( .*)?")
            )
            self.tick, numbers = next(named, None), read_numbers(field.cells, self.reading.decimal or ".")
            if numbers.stray:
                raise UserError(
                    f"'{field.name}' holds {listing(numbers.stray)} among numbers. Write times one way."
                )
            return numbers.values
        if self.clock == "elapsed":
            return _elapsed(field)
        if isinstance(field.cells, Text) and len(orders := day_orders(field.cells)) == 1:
            if self.day_first not in (None, *orders):
                raise UserError(f"'{field.name}' has the day first in some dates and the month in others.")
            self.day_first = orders.pop()
        seconds = (
            read_dates(field.name, field.cells, self.day_first) - np.datetime64(0, "s")
        ) / np.timedelta64(1, "s")
        return np.asarray(seconds)


def _clock(field: Field) -> Clock:
    cells = field.cells
    sample = pd.Series(written(cells) if isinstance(cells, Text) else [], dtype="str")
    if len(sample) and sample.str.fullmatch(_CLOCK).mean() > 0.5:
        return "elapsed"
    is_date = looks_like_dates("date" if names.says(field.name, ".*(date|time).*") else field.name, cells)
    return "dates" if is_date or read_numbers(cells, ".").stray else "numbers"


def _elapsed(field: Field) -> Floats:
    text = as_text(field.cells)
    parts = text.spellings.str.extract(_CLOCK)
    if stray := [cell for cell in text.spellings[parts[1].isna()] if fold(cell) not in NO_NUMBER]:
        raise UserError(
            f"'{field.name}' holds {listing(stray[:3])} among times such as 12:30. Write them one way."
        )
    hours, minutes, seconds = (pd.to_numeric(parts[k]) for k in (1, 2, 3))
    total = (hours * 3_600 + minutes * 60 + seconds.fillna(0)) * np.where(parts[0] == "-", -1, 1)
    return text.spread(total.to_numpy(float), np.nan)
