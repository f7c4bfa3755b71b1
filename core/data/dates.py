"""Cells into dates, with no guess at the order of day and month."""

import numpy as np
import pandas as pd

from core.data.numbers import NO_NUMBER, is_text, spellings
from core.errors import UserError

_TIME = r"([ T,].*)?"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?" + _TIME
_YEAR_LAST = r"\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})" + _TIME
_MONTH_NAMED = r"(\d\d?[- ][A-Za-z]{3,9}[- ]|[A-Za-z]{3,9} \d\d?,? )(\d\d|\d{4})" + _TIME


def looks_like_dates(cells: pd.Series) -> bool:
    if not is_text(cells):
        return pd.api.types.is_datetime64_any_dtype(cells)
    text = _written(cells).dropna()
    return len(text) > 0 and bool(text.str.fullmatch(f"({_YEAR_FIRST}|{_YEAR_LAST}|{_MONTH_NAMED})").all())


def read_dates(name: str, cells: pd.Series) -> pd.Series:
    if not looks_like_dates(cells):
        raise UserError(f"'{name}' holds values that are not dates. Write dates like 2026-03-31.")
    if not is_text(cells):
        return cells
    # Without its zone, so that the day stays the one that was written.
    text = _written(cells).str.replace(r"(:\d\d(\.\d+)?) ?(Z|[-+]\d\d(:?\d\d)?)$", r"\1", regex=True)
    year_last = text.str.fullmatch(_YEAR_LAST)
    parts = text[year_last].str.extract(r"^(\d+)\D(\d+)").astype(int)
    day_first, month_first = (parts[0] > 12).any(), (parts[1] > 12).any()
    if day_first == month_first and (parts[0] != parts[1]).any():
        raise UserError(
            f"In '{name}', nothing settles whether {text[year_last].iloc[0]} has the day or the month first. "
            "Write dates like 2026-03-31."
        )
    dates = pd.concat(
        pd.to_datetime(text[rows], format="mixed", dayfirst=order, errors="coerce", utc=True).dt.as_unit("us")
        for rows, order in ((year_last, bool(day_first)), (~year_last, False))
    ).sort_index()
    if len(unread := text[dates.isna() & text.notna()]):
        raise UserError(f"'{name}' holds '{unread.iloc[0]}', which is not a date.")
    values = dates.dt.tz_localize(None).to_numpy()
    return pd.Series(np.append(values, np.datetime64("NaT", "us"))[cells.cat.codes.to_numpy()])


def _written(cells: pd.Series) -> pd.Series:
    text = spellings(cells)
    return text.mask(text.str.lower().isin(NO_NUMBER))
