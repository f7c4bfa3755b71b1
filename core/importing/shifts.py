"""Columns that seem to have changed their units or their words since a model learned from them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core import phrasing
from core.data.columns import Column, Kind, Role, find_name, fold, recoding
from core.data.table import Table
from core.errors import listing
from core.importing.joining import near_misses

LEAST_FOR_SHIFT, LEAST_FOR_RATIO = 10, 30
USUAL_RANGE, CENTRAL_RANGE, WHOLE_RANGE = (0.01, 0.99), (0.15, 0.85), (0.002, 0.998)
RATIO = 1.5
"""Between medians. The nearest pair of units in common use, pounds and kilograms, is 2.2 apart."""
STRAY_SHARE, UNMET_SHARE = 0.02, 0.2
"""So one practice in fifty can change a unit, and be noticed."""


def shifts(new: Table, known: Table, columns: Sequence[Column]) -> list[str]:
    """A line on each of `known`'s columns that is in doubt."""
    found = []
    for column in columns:
        name = find_name(column.name, list(new.frame.columns))
        if name and (
            why := doubt(column, new.schema.column(name), new.frame[name], known.frame[column.name])
        ):
            found.append(f"'{column.name}' {why}")
    return found


def respelled_ids(new: Table, known: Table) -> list[str]:
    """Entries follow the id exactly, so one that has lost its zeros would call someone who opted out."""
    if not (new.schema.having(Role.ID) and known.schema.having(Role.ID)):
        return []
    if not (count := near_misses(new.ids[new.place_in(known) < 0], known.ids[known.place_in(new) < 0])):
        return []
    return [
        f"{phrasing.counted(count, 'id')} would match the study's but for leading zeros or letter case, "
        "and so would lose their statuses and opt-outs"
    ]


def doubt(column: Column, new: Column, now: pd.Series, before: pd.Series) -> str:
    """Worded to follow the column's name."""
    if new.kind is not column.kind:
        return ""  # the model cannot score it at all
    if new.unit and column.unit and fold(new.unit) != fold(column.unit):
        return f"is in {new.unit} here and in {column.unit} in the study"
    if len(now) >= LEAST_FOR_SHIFT and not now.count() and before.count() > len(before) / 2:
        return "has no value that the study knows"
    if column.kind is Kind.CATEGORY:
        return _unmet(now, column.levels)
    if column.kind is not Kind.NUMBER:
        return ""
    if typical := shift(now, before):
        return f"is typically {typical[0]} here and {typical[1]} in the study"
    return _strays(now.dropna(), before.dropna())


def shift(new: pd.Series, known: pd.Series) -> tuple[str, str] | None:
    """The two medians, if the new numbers' is one that the known ones hardly reach."""
    now, before = new.dropna(), known.dropna()
    if now.empty or before.empty:
        return None
    typical, usual = now.median(), before.median()
    low, high, *central = np.quantile(before, USUAL_RANGE + CENTRAL_RANGE)
    if len(now) < LEAST_FOR_SHIFT:
        # A handful of people may all be unusual: they only have to be near the widest values seen.
        low, high = _stretched(before.min(), before.max())
    elif len(now) >= LEAST_FOR_RATIO and low > 0 and not 1 / RATIO < typical / usual < RATIO:
        low, high = central  # a skewed number can grow ninefold and stay within its tail
    if low <= typical <= high:
        return None
    return phrasing.number(round(typical, 3)), phrasing.number(round(usual, 3))


def _stretched(low: float, high: float) -> tuple[float, float]:
    return low - abs(low) / 3, high + abs(high) / 2


def _strays(now: pd.Series, before: pd.Series) -> str:
    if now.empty or before.empty:
        return ""
    low, high = _stretched(*np.quantile(before, WHOLE_RANGE))
    strays, usual = (int((~cells.between(low, high)).sum()) for cells in (now, before))
    # Of a few known values, the next few may well lie beyond them all.
    expected = (usual + 3) / len(before)
    if strays < LEAST_FOR_SHIFT or strays / len(now) - expected < STRAY_SHARE:
        return ""
    share = phrasing.percent(strays / len(now))
    return f"is far outside the study's range in {share} of its values, as if some were in other units"


def _unmet(now: pd.Series, levels: Sequence[str]) -> str:
    own = list(now.cat.categories)
    counts = np.bincount(now.cat.codes + 1, minlength=len(own) + 1)[1:] * np.isnan(recoding(own, levels)[:-1])
    if counts.sum() < max(LEAST_FOR_SHIFT, UNMET_SHARE * now.count()):
        return ""
    words = listing(own[k] for k in np.argsort(-counts)[: np.count_nonzero(counts)])
    return (
        "holds values that the study does not know, "
        f"in {phrasing.percent(counts.sum() / now.count())}: {words}"
    )
