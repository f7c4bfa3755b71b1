"""Cells into dates, with no guess at the order of day and month."""

import re

import numpy as np
import pandas as pd

from core.base import Dates
from core.data import names
from core.errors import Question, UserError
from core.reading.cells import Cells, Text
from core.reading.numbers import EVIDENCE, NO_NUMBER, mostly_figures, read_numbers, written

_TIME = r"([ T,:].*)?"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?" + _TIME
_YEAR_LAST = r"\d\d?[-/.] ?\d\d?[-/.] ?(\d{4}|\d\d)" + _TIME
_MONTH_NAMED = r"(\d\d?\.?[- ]?[A-Za-z]{3,9}[- ]?|[A-Za-z]{3,9}\.? \d\d?,? )(\d{4}|\d\d)" + _TIME
_DATE = f"({_YEAR_FIRST}|{_YEAR_LAST}|{_MONTH_NAMED})"

NEVER = np.datetime64("NaT", "us")
SERIAL_ZERO = np.datetime64("1899-12-30", "us")
SERIALS = (367, 73_050)
"""A spreadsheet's day counts from 1901 to 2099."""
USUAL_SERIAL = 10_000
RECENT = np.datetime64("1990-01-01")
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
    first, second = _day_and_month(cells.spellings)
    return {order for order, part in ((True, first), (False, second)) if (part > 12).any()}


def read_dates(name: str, cells: Cells, day_first: bool | None) -> Dates:
    """A column's own evidence of the order overrules `day_first`."""
    if not isinstance(cells, Text) and cells.dtype.kind == "M":
        return cells
    if (counted := _from_numbers(cells)) is not None:
        return counted
    if not isinstance(cells, Text):
        raise UserError(f"'{name}' holds numbers that are not dates. Write dates like 2026-03-31.")
    given = cells.spellings.mask(cells.spellings.str.lower().isin(NO_NUMBER | {"0000-00-00"}))
    given = given.str.replace(r"([A-Za-z]\d{4}):", r"\1 ", regex=True)  # as SAS writes a time
    # Without its zone, so that the day stays the one that was written.
    text = given.str.replace(r"(:\d\d(\.\d+)?) ?(Z|[-+]\d\d(:?\d\d)?)$", r"\1", regex=True)
    swap = r"\3-\2-\1" if _day_is_first(name, cells, day_first) else r"\3-\1-\2"
    year_first = text.str.replace(r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b", swap, regex=True)
    short = year_first.str.match(r"\d\d-\d\d?-") & text.str.fullmatch(_YEAR_LAST)
    year_first = year_first.mask(short, "20" + year_first).where(text.str.fullmatch(_DATE))

    dates = pd.to_datetime(year_first, format="mixed", errors="coerce", utc=True).dt.tz_localize(None)
    # Read as year, day, month, an impossible month would pass.
    dates = dates.mask(year_first.str.match(r"\d{4}[-/.](1[3-9]|[2-9]\d)"))
    if len(unread := cells.spellings[dates.isna() & text.notna()]):
        raise UserError(
            f"'{name}' holds '{unread.iloc[0]}', which is not a date. Write dates like 2026-03-31."
        )
    # Of the centuries that a two-digit year allows, nobody is born in the future or seen decades on.
    latest = pd.Timestamp.now() + pd.DateOffset(years=0 if names.says(name, names.BIRTH) else 10)
    too_late = (dates > latest) & ~text.str.contains(r"\d{4}")
    dates = dates.mask(too_late, dates - pd.DateOffset(years=100))
    return cells.spread(dates.dt.as_unit("us").to_numpy(), NEVER)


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
    if isinstance(cells, Text) and not mostly_figures(cells):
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
