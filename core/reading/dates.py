"""Cells into dates, with no guess at the order of day and month."""

import re
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.base import Dates
from core.data import names
from core.errors import Question, UserError
from core.reading.cells import Cells, Text
from core.reading.numbers import EVIDENCE, NO_NUMBER, read_numbers, written

_TIME = r"([ T,:].*)?"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?" + _TIME
_YEAR_LAST = r"\d\d?[-/.] ?\d\d?[-/.] ?(\d{4}|\d\d)" + _TIME
_MONTH_NAMED = r"(\d\d?\.?[- ]?[A-Za-z]{3,9}[- ]?|[A-Za-z]{3,9}\.? \d\d?,? )(\d{4}|\d\d)" + _TIME
_DATE = f"({_YEAR_FIRST}|{_YEAR_LAST}|{_MONTH_NAMED})"

_DAY_AND_TIME = (
    r"^(?P<day>.+?)[ T,:]+(?P<time>\d\d?:[0-5]\d(?::[0-5]\d)?(?: ?[AaPp][Mm])?)"
    r"(?:[.,]\d+)? ?(?:Z|[A-Z]{3,4}|[-+]\d\d(?::?\d\d)?)?$"
)
"""The zone is dropped, so that the day stays the one that was written."""

NEVER = np.datetime64("NaT", "us")
SERIAL_ZERO = np.datetime64("1899-12-30", "us")
SERIALS = (367, 73_050)
"""A spreadsheet's day counts from 1901 to 2099."""
USUAL_SERIAL = 10_000
RECENT = np.datetime64("1990-01-01")
MOST_DAYS = 50_000
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
NO_DATE = NO_NUMBER | {"0000-00-00"}
MOSTLY = 0.9


def looks_like_dates(name: str, cells: Cells) -> bool:
    if not isinstance(cells, Text) and cells.dtype.kind == "M":
        return True
    sample = written(cells) if isinstance(cells, Text) and not cells.plain else []
    if sample and sum(bool(re.fullmatch(_DATE, cell)) for cell in sample) >= MOSTLY * len(sample):
        return True
    if not names.says(name, names.DATE) or names.says(name, names.AMOUNT):
        return False
    dates = _from_numbers(cells)
    # SAS and Stata count days from 1960, and theirs would pass for a spreadsheet's dates sixty years earlier.
    return dates is not None and (names.says(name, names.BIRTH) or bool(np.nanmax(dates) >= RECENT))


def day_orders(cells: Text) -> set[bool]:
    """What a column proves: True for the day first, False for the month first."""
    if cells.plain or not any(re.fullmatch(_YEAR_LAST, cell) for cell in written(cells)):
        return set()
    first, second = _day_and_month(cells.spellings[:: 1 + len(cells.spellings) // MOST_DAYS])
    return {order for order, part in ((True, first), (False, second)) if (part > 12).any()}


def read_dates(name: str, cells: Cells, day_first: bool | None) -> Dates:
    """A column's own evidence of the order overrules `day_first`."""
    if not isinstance(cells, Text) and cells.dtype.kind == "M":
        return cells
    if (counted := _from_numbers(cells)) is not None:
        return counted
    if not isinstance(cells, Text):
        raise UserError(f"'{name}' holds numbers that are not dates. Write dates like 2026-03-31.")
    if not cells.uses(":"):
        return _read_days(name, cells, day_first)
    # A million moments fall on a few thousand days, so days and times are read apart.
    parts = pc.extract_regex(pa.array(cells.spellings), _DAY_AND_TIME)
    days = Text.of(pc.coalesce(pc.struct_field(parts, "day"), pa.array(cells.spellings)))
    times = Text.of(pc.struct_field(parts, "time"))
    clock = times.spellings.str.extract(r"(\d+):(\d+):?(\d*) ?(.?)")
    hours, minutes, seconds = (pd.to_numeric(clock[k]).fillna(0).to_numpy(dtype=int) for k in range(3))
    half = clock[3].str.lower()
    hours = np.where(half.isin(["a", "p"]), hours % 12 + 12 * (half == "p"), hours)
    since_midnight = times.spread((hours * 3_600 + minutes * 60 + seconds).astype("timedelta64[s]"), 0)
    return cells.spread(_read_days(name, days, day_first) + since_midnight, NEVER)


def _read_days(name: str, cells: Text, day_first: bool | None) -> Dates:
    in_order = _day_is_first(name, cells, day_first)
    # Of the centuries that a two-digit year allows, nobody is born in the future or seen decades on.
    latest = datetime.now(UTC).date() + timedelta(days=0 if names.says(name, names.BIRTH) else 3_650)
    days: list[date | None] = []
    for text in cells.spellings.tolist():
        try:
            days.append(None if text.lower() in NO_DATE else _day(text, in_order, latest))
        except ValueError:
            raise UserError(
                f"'{name}' holds '{text}', which is not a date. Write dates like 2026-03-31."
            ) from None
    return cells.spread(np.array(days, dtype="datetime64[us]"), NEVER)


def _day(text: str, day_first: bool, latest: date) -> date:
    if not re.fullmatch(_DATE, text):
        raise ValueError
    a, b, c = re.findall(r"\d+|[A-Za-z]+", text)  # more parts are a time that could not be read
    if len(a) == 4 and a.isdigit():
        year, month, day = a, b, c
    else:
        year, (day, month) = c, (a, b) if b.isalpha() or (day_first and a.isdigit()) else (b, a)
    number = int(month) if month.isdigit() else MONTHS.index(month[:3].lower()) + 1
    found = date(int(year) + 2_000 * (len(year) == 2), number, int(day))
    return found.replace(year=found.year - 100) if len(year) == 2 and found > latest else found


def _day_is_first(name: str, cells: Text, given: bool | None) -> bool:
    _refuse_if_year_may_lead(name, cells)
    orders = day_orders(cells)
    if len(orders) == 1:
        return orders.pop()
    first, second = _day_and_month(cells.spellings)
    if orders:
        one, other = (cells.spellings[part.index[part > 12][0]] for part in (first, second))
        raise UserError(f"'{name}' has the day first in {one} and the month first in {other}. Use one order.")
    if given is None and (first != second).any():
        at = first.index[first != second][0]
        day, month = int(first[at]), int(second[at])
        raise Question(
            f"In '{name}', nothing settles whether {cells.spellings[at]} has the day or the month first.",
            "day_first",
            {f"Day first: {_spoken(day, month)}": True, f"Month first: {_spoken(month, day)}": False},
        )
    return bool(given)


def _refuse_if_year_may_lead(name: str, cells: Text) -> None:
    """Among many dates such as 24-01-15, the part with the fewer values is the year."""
    parts = (
        cells.spellings.head(EVIDENCE).str.extract(r"^(\d\d)[-/.](\d\d?)[-/.](\d\d?)\b").dropna().astype(int)
    )
    if (
        len(parts)
        and parts[1].max() <= 12
        and parts[2].max() <= 31
        and parts[0].nunique() < parts[2].nunique()
        and parts[0].min() > 12
    ):
        raise UserError(
            f"In '{name}', {cells.spellings[parts.index[0]]} may have its year first. Write years in full."
        )


def _spoken(day: int, month: int) -> str:
    return f"{day} {pd.Timestamp(2000, max(1, month), 1):%B}"


def _day_and_month(spellings: pd.Series) -> tuple[pd.Series, pd.Series]:
    dated = spellings[spellings.str.fullmatch(_YEAR_LAST)]
    first, second = (dated.str.replace(r"^(\d+)\D+(\d+).*", part, regex=True) for part in (r"\1", r"\2"))
    return first.astype(int), second.astype(int)


def _from_numbers(cells: Cells) -> Dates | None:
    """Dates written as 20260331, or as the count of days that a spreadsheet shows for an unformatted date."""
    if isinstance(cells, Text) and not all(re.fullmatch(r"\d+([.,]\d+)?", cell) for cell in written(cells)):
        return None
    numbers = read_numbers(cells, ".")
    codes, values = pd.factorize(numbers.values)
    if numbers.stray or not len(values):
        return None
    if SERIALS[0] <= values.min() and values.max() <= SERIALS[1] and np.median(values) >= USUAL_SERIAL:
        dates = SERIAL_ZERO + (values * 86_400).round().astype("timedelta64[s]")
    elif values.min() > 19_000_000 and values.max() < 21_000_000:
        dates = pd.to_datetime(values.astype(int).astype(str), format="%Y%m%d", errors="coerce").to_numpy()
    else:
        return None
    return None if np.isnat(dates).any() else np.append(dates.astype("datetime64[us]"), NEVER)[codes]
