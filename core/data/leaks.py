"""Columns that give the outcome away."""

import numpy as np
import pandas as pd

from core.base import Mask

LEAST_PEOPLE = 20
CERTAIN = 0.99
LEAST_SHARE = 0.25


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
    return (
        "Its value alone tells cases from the rest, which gives the outcome away."
        if separation >= CERTAIN
        else ""
    )
