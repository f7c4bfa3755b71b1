"""Columns that give the outcome away."""

import numpy as np
import pandas as pd

from core.base import Ints, Mask

LEAST_PEOPLE = 20
CERTAIN = 0.99
LEAST_SHARE = 0.25
LEAST_IN_TAIL = 100
JUST_INSIDE = 50
CLIFF = 0.7


def leak_reason(cells: pd.Series, case: Mask) -> str:
    """Why a column, given for labelled rows, is a near-certain giveaway; empty if it is not.

    A strong predictor is no leak: only a column that is right 99 times in 100 is left out.
    """
    cases = int(case.sum())
    if min(cases, len(case) - cases) < LEAST_PEOPLE:
        return ""
    known = cells.notna().to_numpy()
    for side, how in ((known, "filled in"), (~known, "blank")):
        hits = int((side & case).sum())
        common = hits >= max(LEAST_PEOPLE, LEAST_SHARE * cases)
        # Where nearly everyone is a case, so is nearly everyone on either side.
        if common and hits >= CERTAIN * side.sum() and case[~side].mean() < 0.9:
            return f"It is {how} only for cases, which gives the outcome away."

    codes, values = pd.factorize(cells[known], sort=True)
    hits_at = np.bincount(codes[case[known]], minlength=len(values))
    others_at = np.bincount(codes[~case[known]], minlength=len(values))
    if min(hits_at.sum(), others_at.sum()) < LEAST_PEOPLE:
        return ""
    gaps = hits_at / hits_at.sum() - others_at / others_at.sum()
    if isinstance(cells.dtype, pd.CategoricalDtype):
        # A level with a handful of people is pure by chance.
        separation = np.abs(gaps[hits_at + others_at >= LEAST_PEOPLE]).sum() / 2
    else:
        separation = np.abs(np.cumsum(gaps)).max()
        if _defines(hits_at, others_at) or _defines(hits_at[::-1], others_at[::-1]):
            return "Everyone beyond one exact value is a case, so it seems to define the outcome."
    return (
        "Its value alone tells cases from the rest, which gives the outcome away."
        if separation >= CERTAIN
        else ""
    )


def _defines(hits_at: Ints, others_at: Ints) -> bool:
    """Whether the first values hold only cases and end in a cliff, as HbA1c does in a study of diabetes.

    With a predictor that is merely strong, the people just inside such a tail are nearly all cases too.
    """
    edge = int(np.argmax(others_at > 0))
    if hits_at[:edge].sum() < max(LEAST_IN_TAIL, LEAST_SHARE * hits_at.sum()):
        return False
    hits, people = np.cumsum(hits_at[edge:]), np.cumsum((hits_at + others_at)[edge:])
    near = min(int(np.searchsorted(people, JUST_INSIDE)), len(people) - 1)
    return bool(hits[near] <= CLIFF * people[near])
