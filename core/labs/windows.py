"""The stretch of time, for each of a study's rows, from which results count."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core import phrasing
from core.base import Floats
from core.data.columns import Kind, Role, find_name
from core.data.table import Table
from core.errors import Question, UserError
from core.labs.options import Window
from core.labs.results import Clock, Results

DAY = 86_400
UNITS = {60: "minutes", 3_600: "hours", DAY: "days"}
_CUT_OFF = re.compile(
    r"(-?\d+(?:\.\d+)?)(?::([0-5]\d))? ?(m(?:in(?:utes?)?)?|h(?:ours?|rs?)?|d(?:ays?)?)?", re.I
)


@dataclass(frozen=True)
class Windows:
    """In seconds, both ends included. NaN where a row has no index date."""

    start: Floats
    end: Floats
    end_of_days: Floats
    """For results at midnight, which are taken to have no time of day."""
    scale: float
    """The seconds in one of the file's times."""
    words: str


def windows(rows: Table, read: Results, window: Window) -> Windows:
    index, span = (window.index or "").strip(), window.look_back * DAY
    days = f"{phrasing.number(window.look_back)} day{'s' * (window.look_back != 1)}"
    if read.clock == "none":
        if index or window.summary in ("latest", "trend"):
            raise UserError(
                f"The results have no times, which {'an index' if index else 'that summary'} needs."
            )
        now = np.zeros(len(rows))
        return Windows(now, now, now, 1, "every result, since they have no times")
    if read.clock != "dates":
        at, unit = _cut_off(index, read.clock)
        scale, end = 1 if read.clock == "elapsed" else read.tick or unit, np.full(len(rows), at)
        times = f", with times in {UNITS[scale]}" if read.clock == "numbers" else ""
        return Windows(
            end - span, end, end, scale, f"results up to {phrasing.number(at / 3_600)} hours{times}"
        )
    moments, words = _index_dates(rows, index)
    moment = ((moments - pd.Timestamp(0)) / pd.Timedelta(seconds=1)).to_numpy(float)
    # All of a day counts. But a result of that day with no time may have come after a moment in it.
    is_day = (moment % DAY == 0) & (":" not in index)
    end = np.where(is_day, np.nextafter(moment + DAY, -np.inf), moment)
    return Windows(
        moment - span, end, moment - moment % DAY - DAY * ~is_day, 1, f"results in the {days} up to {words}"
    )


def _cut_off(index: str, clock: Clock) -> tuple[float, int]:
    """In seconds, and the seconds in its unit."""
    found = _CUT_OFF.fullmatch(index)
    if not found or not (found[3] or found[2] or clock == "elapsed"):
        unit = ", in the unit that the times are in" if clock == "numbers" else ""
        raise Question(
            "The times run from each person's own start. Up to when do results count? "
            f"Give a cut-off such as 48h or 7d{unit}.",
            "index",
            {},
        )
    seconds = next(size for size, name in UNITS.items() if name[0] == (found[3] or "h")[0].lower())
    return float(found[1]) * seconds + 60 * int(found[2] or 0), seconds


def _index_dates(rows: Table, index: str) -> tuple[pd.Series, str]:
    dated = [column.name for column in rows.schema.columns if column.kind is Kind.DATE]
    if name := find_name(index, dated) if index else rows.schema.name_of(Role.INDEX_DATE):
        return rows.frame[name], f"each person's {rows.schema.column(name).label}"
    if re.fullmatch(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?", index) and pd.notna(
        on := pd.to_datetime(index, errors="coerce")
    ):
        return pd.Series(on, index=rows.frame.index), phrasing.day(on)
    problem = (
        f"'{index}' is neither a date nor one of the study's date columns."
        if index
        else "The study has no index date."
    )
    raise Question(
        f"{problem} Up to when do results count? Give a date such as "
        f"2026-03-31{', or a date column' * bool(dated)}.",
        "index",
        {name: name for name in dated},
    )
