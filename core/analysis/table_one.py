"""A comparison in words and figures, the same on the page, in a terminal and in a file."""

import math
from dataclasses import dataclass

import pandas as pd

from core.analysis.comparison import Comparison, Row, Side, Spread
from core.data.columns import Role
from core.phrasing import UNDEFINED, percent

NOBODY = "–"


@dataclass(frozen=True)
class Line:
    label: str
    cells: tuple[str, str]


def heading(row: Row) -> str:
    return f"{row.column.label} ({row.column.unit})" if row.column.unit else row.column.label


def lines(row: Row) -> list[Line]:
    """Shares are of the people whose value is known, and the rest are counted."""
    a, b = row.sides
    if row.levels:
        found = [Line(level, (_share(a, k), _share(b, k))) for k, level in enumerate(row.levels)]
    else:
        scale = max((side.spread.sd or abs(side.spread.mean) for side in row.sides if side.spread), default=1)
        # Two digits of the standard deviation are all that say anything.
        places = min(6, max(0, 2 - math.floor(math.log10(scale or 1)) - (scale < 10)))
        found = [
            Line("Mean (SD)", (_mean(a.spread, places), _mean(b.spread, places))),
            Line("Median (quartiles)", (_median(a.spread, places), _median(b.spread, places))),
        ]
    if a.missing or b.missing:
        label = "Not known" if row.column.role is Role.OUTCOME else "Missing"
        found.append(Line(label, (f"{a.missing:,}", f"{b.missing:,}")))
    return found


def difference(row: Row) -> str:
    if row.apart:
        return "no overlap"
    return UNDEFINED if row.smd is None else f"{round(row.smd, 2) + 0:.2f}"


def table_one(found: Comparison, names: tuple[str, str]) -> pd.DataFrame:
    body = [("People", "", *(f"{group.people:,}" for group in found.groups), "")]
    for row in found.rows:
        body += [
            ("" if k else heading(row), line.label, *line.cells, "" if k else difference(row))
            for k, line in enumerate(lines(row))
        ]
    titles = ["Column", "Value", f"A: {names[0]}", f"B: {names[1]}", "Standardised difference"]
    return pd.DataFrame(body, columns=titles, dtype="str")


def _share(side: Side, level: int) -> str:
    return f"{side.counts[level]:,} ({percent(side.counts[level] / side.known)})" if side.known else NOBODY


def _mean(spread: Spread | None, places: int) -> str:
    if spread is None:
        return NOBODY
    return f"{spread.mean:,.{places}f}" + ("" if spread.sd is None else f" ({spread.sd:,.{places}f})")


def _median(spread: Spread | None, places: int) -> str:
    if spread is None:
        return NOBODY
    low, middle, high = (f"{value:,.{places}f}" for value in spread.quartiles)
    return f"{middle} ({low} to {high})"
