"""Who is in two studies at once."""

import numpy as np
import pandas as pd

from core.base import Floats, Mask
from core.data.columns import Kind, Role, find_name, recoding
from core.data.table import Table

AGREEMENT = 0.5
"""Ids name the same people when the median column agrees this far of the way from chance to always."""
BEYOND_CHANCE = 3
"""Values name the same people when this many times more of them match than would among strangers."""

_Pair = tuple[Floats, Floats, bool]
"""A column in each table, coded alike, and whether it is a number."""


def in_both(ours: Table, theirs: Table) -> Mask:
    """Over the second table's people. Either their ids or their values may show it."""
    if not (pairs := _paired(ours, theirs)):
        return np.zeros(len(theirs), dtype=bool)
    return _by_id(ours, theirs, pairs) | _by_values(pairs)


def _paired(ours: Table, theirs: Table) -> list[_Pair]:
    names, pairs = [column.name for column in theirs.schema.columns], []
    for own in ours.schema.predictors:
        name = find_name(own.name, names)
        if name is None or (other := theirs.schema.column(name)).kind is not own.kind:
            continue
        # In single precision, which a copy may have passed through.
        a, b = ours.matrix([own])[:, 0], theirs.matrix([other])[:, 0]
        if own.kind is Kind.CATEGORY:
            as_ours = recoding(other.levels, own.levels).astype(a.dtype)
            as_ours[:-1] = np.nan_to_num(as_ours[:-1], nan=-1)
            b = as_ours[np.nan_to_num(b, nan=-1).astype(int)]
        pairs.append((a, b, own.kind is Kind.NUMBER))
    return pairs


def _by_id(ours: Table, theirs: Table, pairs: list[_Pair]) -> Mask:
    """Two files may each number their rows from 1, so the people under one id must be alike too."""
    if not (ours.schema.having(Role.ID) and theirs.schema.having(Role.ID)):
        return np.zeros(len(theirs), dtype=bool)
    own, other = (table.ids.str.strip().str.lower().str.lstrip("0") for table in (ours, theirs))
    first = np.flatnonzero(~own.duplicated())
    place = pd.Index(own.iloc[first]).get_indexer(pd.Index(other))
    shared = place >= 0
    found = [_agreement(a[first[place[shared]]], b[shared], number) for a, b, number in pairs]
    telling = [agreement for agreement in found if agreement is not None]
    return np.asarray(shared & (not telling or np.median(telling) > AGREEMENT))


def _agreement(a: Floats, b: Floats, number: bool) -> float | None:
    """The correlation, since people age between extracts; or Cohen's kappa. None if nothing varies."""
    known = ~np.isnan(a) & ~np.isnan(b)
    first, second = pd.Series(a[known], dtype=float), pd.Series(b[known], dtype=float)
    if min(first.nunique(), second.nunique()) < 2:
        return None
    if number:
        return float(first.rank().corr(second.rank()))
    chance = (first.value_counts(normalize=True) * second.value_counts(normalize=True)).sum()
    return float(((first == second).mean() - chance) / (1 - chance))


def _by_values(pairs: list[_Pair]) -> Mask:
    own, other = (
        pd.util.hash_pandas_object(pd.DataFrame({k: pair[side] for k, pair in enumerate(pairs)}), index=False)
        for side in (0, 1)
    )
    counts = own.value_counts()
    # Good and Turing: a stranger has the values of one who is unique this often.
    by_chance = len(other) * 2 * (1 + (counts == 2).sum()) / len(own)
    matched = other.isin(counts.index[counts == 1]).sum()
    return np.asarray(other.isin(own) & (matched > BEYOND_CHANCE * by_chance))
