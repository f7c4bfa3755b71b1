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
from core.labs.results import Clock

DAY = 86_400
SECONDS = {"m": 60, "h": 3_600, "d": DAY}
_CUT_OFF = re.compile(
    r"(-?\d+(?:\.\d+)?)(?::([0-5]\d))? ?(m(?:in(?:utes?)?)?|h(?:ours?|rs?)?|d(?:ays?)?)?", re.I
)


@dataclass(frozen=True)
class Windows:
    """In seconds, both ends included. NaN where a row has no index date."""

    start: Floats
    end: Floats
    scale: float
    """The seconds in one of the file's times."""
    words: str


def windows(rows: Table, clock: Clock, window: Window) -> Windows:
    index, span = (window.index or "").strip(), window.look_back * DAY
    days = f"{phrasing.number(window.look_back)} day{'s' * (window.look_back != 1)}"
    if clock == "none":
        if index or window.summary in ("latest", "trend"):
            raise UserError(
                f"The results have no times, which {'an index' if index else 'that summary'} needs."
            )
        return Windows(np.zeros(len(rows)), np.zeros(len(rows)), 1, "every result, since they have no times")
    if clock in ("elapsed", "numbers"):
        at, scale = _cut_off(index, clock)
        end = np.full(len(rows), at)
        return Windows(end - span, end, scale, f"results up to {phrasing.number(at / 3_600)} hours")
    moments, words = _index_dates(rows, index)
    end = ((moments - pd.Timestamp(0)) / pd.Timedelta(seconds=1)).to_numpy(float)
    if not np.any(end % DAY > 0):  # a day, all of which counts
        return Windows(
            end - span, np.nextafter(end + DAY, -np.inf), 1, f"results in the {days} up to {words}"
        )
    if clock == "days":  # a result of that day may have come after the moment
        end = end // DAY * DAY
        return Windows(
            end - span, np.nextafter(end, -np.inf), 1, f"results in the {days} before the day of {words}"
        )
    return Windows(end - span, end, 1, f"results in the {days} up to {words}")


def _cut_off(index: str, clock: Clock) -> tuple[float, float]:
    found = _CUT_OFF.fullmatch(index)
    if not found or not (found[3] or found[2] or clock == "elapsed"):
        unit = ", in the unit that the times are in" if clock == "numbers" else ""
        raise Question(
            "The times run from each person's own start. "
            f"Up to when do results count? Give a cut-off such as 48h or 7d{unit}.",
            "index",
            {},
        )
    seconds = SECONDS[(found[3] or "h")[0].lower()]
    return float(found[1]) * seconds + 60 * int(found[2] or 0), seconds if clock == "numbers" else 1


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
