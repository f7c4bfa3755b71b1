"""Columns that give the outcome away."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.base import Floats, Ints
from core.data import names

LEAST_PEOPLE = 10
CERTAIN = 0.99
CERTAIN_IF_FILLED = 0.98
STRONG = 0.75
CLOSE = 0.5
LEAST_SHARE = 0.25
LEAST_EXPECTED = 20
LEAST_IN_TAIL = 100
JUST_INSIDE = 50
CLIFF = 0.7
CUTS_TRIED = 2_000
LEAST_OTHERS = 300
"""It takes so many non-cases, none with a value, to show that fewer than 1 in 100 have it."""
CHECK = "Check that it is known before the outcome is."


@dataclass(frozen=True)
class Leak:
    text: str = ""
    certain: bool = False
    """A strong predictor is no leak: only a column that is right 99 times in 100 is left out."""
    separation: float = 0.0
    """Sensitivity plus specificity less 1, at the column's best cut."""


def find_leak(name: str, cells: pd.Series, case_rows: Ints, other_rows: Ints) -> Leak | None:
    leak = _by_evidence(cells, case_rows, other_rows)
    if leak.certain or not names.says(name, names.AFTERWARDS):
        return leak if leak.text else None
    if leak.text or leak.separation >= CLOSE:
        return Leak("It follows the outcome closely, and its name says that it is recorded afterwards.", True)
    return Leak(f"Its name suggests follow-up. {CHECK}", False)


def _by_evidence(cells: pd.Series, case_rows: Ints, other_rows: Ints) -> Leak:
    if min(len(case_rows), len(other_rows)) < LEAST_PEOPLE:
        return Leak()
    sides: list[NDArray[Any]]
    if categorical := isinstance(cells.dtype, pd.CategoricalDtype):
        codes, size = cells.cat.codes.to_numpy(), len(cells.cat.categories) + 1
        sides = [np.bincount(codes[rows] + 1, minlength=size)[1:] for rows in (case_rows, other_rows)]
    else:
        sides = [np.sort(cells.to_numpy()[rows]) for rows in (case_rows, other_rows)]
        sides = [side[: np.searchsorted(side, np.nan)] for side in sides]
    hits, others = (int(side.sum()) if categorical else len(side) for side in sides)

    known, blank = (hits, others), (len(case_rows) - hits, len(other_rows) - others)
    for side, rest, how in ((known, blank, "filled in"), (blank, known, "blank")):
        common = side[0] >= max(LEAST_PEOPLE, min(LEAST_IN_TAIL, LEAST_SHARE * len(case_rows)))
        if common and side[0] >= CERTAIN_IF_FILLED * sum(side) and _mixed(rest):
            return Leak(f"It is {how} only for cases, which gives the outcome away.", True)
    # Were it filled in for cases as for the rest, there would be this many.
    expected = others / len(other_rows) * len(case_rows)
    if expected >= LEAST_EXPECTED and hits <= (1 - CERTAIN_IF_FILLED) * expected:
        return Leak("It is filled in only for people who are not cases, which gives the outcome away.", True)
    if min(known) < LEAST_PEOPLE:
        return Leak()
    return _by_level(*sides) if categorical else _by_value(*sides)


def _mixed(rest: tuple[int, int]) -> bool:
    """Of a count of cases and of others. Where nearly everyone is a case, so is everyone on either side."""
    return rest[0] < 0.9 * sum(rest)


def _by_level(hits: Ints, others: Ints) -> Leak:
    # A level with a handful of people is pure by chance.
    sizeable = hits + others >= LEAST_PEOPLE
    separation = np.abs(hits / hits.sum() - others / others.sum())[sizeable].sum() / 2
    pure = sizeable & (others == 0)
    rest = int(hits[~pure].sum()), int(others.sum())
    if (
        separation < CERTAIN
        and hits[pure].sum() >= max(LEAST_IN_TAIL, LEAST_SHARE * hits.sum())
        and _mixed(rest)
    ):
        return _one_sided("Some of its values occur only in cases", "which gives the outcome away", rest[1])
    return _by_separation(separation, shared=hits.max() == hits.sum(), cases=int(hits.sum()))


def _by_value(hits: Floats, others: Floats) -> Leak:
    """Both are in order."""
    cuts = np.concatenate([side[:: 1 + len(side) // CUTS_TRIED] for side in (hits, others)])
    gaps = np.searchsorted(hits, cuts, "right") / len(hits) - np.searchsorted(others, cuts, "right") / len(
        others
    )
    separation = np.abs(gaps).max()
    if separation < CERTAIN and (_defines(hits, others) or _defines(-hits[::-1], -others[::-1])):
        return _one_sided(
            "Everyone beyond one exact value is a case", "so it seems to define the outcome", len(others)
        )
    return _by_separation(separation, shared=hits[0] == hits[-1], cases=len(hits))


def _one_sided(finding: str, meaning: str, others: int) -> Leak:
    return (
        Leak(f"{finding}, {meaning}.", True) if others >= LEAST_OTHERS else Leak(f"{finding}. {CHECK}", False)
    )


def _by_separation(separation: float, *, shared: bool, cases: int) -> Leak:
    if separation >= CERTAIN:
        return Leak("Its value alone tells cases from the rest, which gives the outcome away.", True)
    if separation >= STRONG:
        return Leak(f"On its own it nearly tells cases from the rest. {CHECK}", False)
    if shared and cases >= LEAST_IN_TAIL and separation >= LEAST_SHARE:
        return Leak(f"Every case has the same value. {CHECK}", False)
    return Leak(separation=separation)


def _defines(hits: Floats, others: Floats) -> bool:
    """Whether the lowest values hold only cases and end in a cliff, as HbA1c does in a study of diabetes.

    With a predictor that is merely strong, the people just inside such a tail are nearly all cases too.
    """
    tail = int(np.searchsorted(hits, others[0]))
    if tail < max(LEAST_IN_TAIL, LEAST_SHARE * len(hits)):
        return False
    nearest = np.sort(np.concatenate([hits[tail : tail + JUST_INSIDE], others[:JUST_INSIDE]]))[:JUST_INSIDE]
    near_hits, near_others = (
        int(np.searchsorted(side, nearest[-1], "right")) for side in (hits[tail:], others)
    )
    return near_hits <= CLIFF * (near_hits + near_others)
