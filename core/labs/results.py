"""A long table of results, read a block at a time into typed rows on the disk."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from core.base import Floats, Frozen, Ints
from core.data import names
from core.data.columns import fold, require_name
from core.errors import Question, UserError, listing
from core.importing.values import id_text
from core.labs.options import OPTIONAL, PARTS, Parts
from core.reading.categories import as_text
from core.reading.cells import BLANK, Text, filled
from core.reading.conventions import decimal_mark
from core.reading.dates import day_orders, looks_like_dates, read_dates
from core.reading.numbers import NO_NUMBER, read_numbers, written
from core.reading.options import Reading
from core.reading.sheet import Field, Sheet
from core.reading.units import units_apart

NAMED = {
    "id": [f"{names.ID}|patient|person|subject|record ?id"],
    "test": [
        r"(lab )?(test|analyte|parameter|component|observation)( name)?|label|description",
        r"(test|item|loinc) ?(id|code)|code|loinc",
    ],
    "value": [r"(test |lab |result )?(value|result)( (num|numeric|as number))?", "valuenum"],
    "time": [
        r"(result|sample|specimen|collection|collected|test|chart)? ?(date "
        r"?time|time(stamp)?|date)|collected( at)?|hours?|days?"
    ],
    "unit": [r"(value ?|result )?(units?|uom)"],
}
"""Patterns for a part's column, the surest first."""
MAX_KINDS = 20_000
"""Of a test with a unit."""
WORDS_KEPT = 1_000
_CLOCK = r"^(-?)(\d+):([0-5]\d)(?::([0-5]\d))?$"
ROWS = pa.schema({"id": pa.string(), "kind": pa.int32(), "value": pa.float64(), "time": pa.float64()})

Clock = Literal["dates", "days", "elapsed", "numbers", "none"]
"""`dates` have times of day and `days` none; `elapsed` is hours and minutes from each person's own start."""


class Results(Frozen):
    """What was read. A row's time is in seconds, unless the file has bare numbers."""

    parts: Parts
    clock: Clock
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


def guess_parts(columns: Sequence[str], given: Parts) -> Parts:
    """With those filled in that the columns' names leave no doubt of."""
    found = {part: name and require_name(name, columns) for part, name in given if name is not None}
    for part in PARTS:
        if part not in found and len(fitting := _fitting(part, columns, found.values())) == 1:
            found[part] = fitting[0]
    if not _fitting("unit", columns, found.values()):
        found.setdefault("unit", "")
    # While any column is left over it may be the time, and passing that over would let in later results.
    if set(columns) <= set(found.values()):
        found.setdefault("time", "")
    return Parts(**found)


def _fitting(part: str, columns: Sequence[str], taken: Iterable[str | None]) -> list[str]:
    free = [name for name in columns if name not in set(taken)]
    return next(filter(None, ([n for n in free if names.says(n, pattern)] for pattern in NAMED[part])), [])


def find_parts(columns: Sequence[str], given: Parts) -> Parts:
    found = dict(guess_parts(columns, given))
    for part, name in found.items():
        if name is None and (free := [column for column in columns if column not in found.values()]):
            offered = _fitting(part, columns, found.values()) or free
            none = ", if any" * (part in OPTIONAL)
            raise Question(
                f"Which column holds the {PARTS[part].lower()}{none}: {listing(offered)}?", f"lab_{part}", {}
            )
    if not all(found.get(part) for part in PARTS if part not in OPTIONAL):
        raise UserError("A table of results needs columns for the patient, the test and the value.")
    if len(used := [name for name in found.values() if name]) > len(set(used)):
        raise UserError("One column is given for two parts. Choose another for one of them.")
    return Parts(**{part: found[part] or "" for part in PARTS})


def read_results(blocks: Iterable[Sheet], parts: Parts, reading: Reading, target: Path) -> Results:
    """Writes ROWS to `target`: those with a patient, a test and a number."""
    sheets = iter(blocks)
    first = next(sheets)
    reader = _Reader(first, parts, reading)
    notes: list[str] = []
    with pa.parquet.ParquetWriter(target, ROWS, use_dictionary=["kind"], write_statistics=False) as writer:
        for sheet in chain([first], sheets):
            notes += sheet.notes
            if len(sheet):
                writer.write_table(reader.rows(sheet))
    return Results(
        parts=parts,
        clock="days" if reader.clock == "dates" and not reader.timed else reader.clock,
        kinds=tuple(reader.kinds),
        words=tuple(word for word, _ in reader.words.most_common(8)),
        notes=tuple(notes),
        **{name: reader.counts[name] for name in ("rows", "unnamed", "blank", "not_numbers", "bounded")},
    )


class _Reader:
    """The first block settles how numbers and times are written, so that all blocks are read alike."""

    def __init__(self, first: Sheet, parts: Parts, reading: Reading) -> None:
        self.parts, self.day_first, self.timed = parts, reading.day_first, False
        self.kinds: dict[tuple[str, str], int] = {}
        self.counts: Counter[str] = Counter()
        self.words: Counter[str] = Counter()
        value = first.fields[str(parts.value)]
        texts = {value.name: value.cells} if isinstance(value.cells, Text) else {}
        self.decimal = reading.decimal or decimal_mark(texts, first.separator, doubted=reading.doubt_decimal)
        self.clock: Clock = _clock(first.fields[parts.time]) if parts.time else "none"

    def rows(self, sheet: Sheet) -> pa.Table:
        fields = {part: sheet.fields[name] for part, name in self.parts if name}
        if not isinstance(cells := fields["value"].cells, Text) and cells.dtype.kind == "M":
            raise UserError(f"'{fields['value'].name}' holds dates, not results.")
        ids, tests = id_text(fields["id"]), as_text(fields["test"].cells)
        cells, units = units_apart(cells, as_text(fields["unit"].cells) if "unit" in fields else None)
        numbers = read_numbers(cells, self.decimal)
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
        if self.clock == "numbers":
            numbers = read_numbers(field.cells, self.decimal)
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
        self.timed = self.timed or bool(np.any(seconds % 86_400 > 0))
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
