"""Folds that keep all the rows of a person together."""

import numpy as np
from sklearn.model_selection import StratifiedKFold

from core.base import Ints, Mask
from core.data.table import LEAST_IN_CLASS
from core.errors import UserError
from core.phrasing import counted, people

SEED = 0


def folds_by_person(y: Mask, folds: int, person: Ints | None = None) -> Ints:
    """Each row's fold. With one row a person these are scikit-learn's shuffled stratified folds."""
    owner = np.arange(len(y)) if person is None else np.unique(person, return_inverse=True)[1]
    ever_case = np.bincount(owner, weights=y) > 0
    fold = np.empty(len(ever_case), dtype=np.int64)
    if np.bincount(ever_case, minlength=2).min() < folds:  # scikit-learn would warn, or refuse
        shuffled = np.random.default_rng(SEED).random(len(fold))
        fold[np.lexsort((shuffled, ever_case))] = np.arange(len(fold)) % folds
        return fold[owner]
    for k, (_, held) in enumerate(
        StratifiedKFold(folds, shuffle=True, random_state=SEED).split(fold, ever_case)
    ):
        fold[held] = k
    return fold[owner]


def at_most(limit: int, rows: Ints, y: Mask, least_share: float = 0) -> Ints:
    """The rows, or a sample of `limit` of them with the same prevalence and enough of each class to fit.

    The rarer class makes up `least_share` of the sample, as far as it has the rows.
    """
    if len(rows) <= limit:
        return rows
    case, rng = y[rows], np.random.default_rng(SEED)
    rare, common = sorted((rows[case], rows[~case]), key=len)
    few = min(len(rare), max(LEAST_IN_CLASS, round(limit * max(least_share, len(rare) / len(rows)))))
    counts = ((rare, few), (common, limit - few))
    return np.sort(np.concatenate([rng.choice(side, n, replace=False, shuffle=False) for side, n in counts]))


def require_enough(case: Mask, what: str, remedy: str = "") -> None:
    cases = int(case.sum())
    if min(cases, len(case) - cases) < LEAST_IN_CLASS:
        raise UserError(
            f"{what} needs at least {LEAST_IN_CLASS} cases and {LEAST_IN_CLASS} people who are not. "
            f"There {'is' if cases == 1 else 'are'} {counted(cases, 'case')} among {people(len(case))} "
            f"with a known outcome. Cohorts, comparisons and the Data page still work.{remedy}"
        )
