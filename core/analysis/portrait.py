"""In words, how a cohort differs from everyone else."""

import math

import numpy as np

from core import phrasing
from core.analysis.comparison import Comparison, Row, Side
from core.base import Frozen
from core.data.columns import Role
from core.evaluation.rates import Rate

MOST_TRAITS = 5
LEAST_DIFFERENCE = 0.2
"""Standardised. Cohen's "small"."""
LEAST_Z = 3
"""So that a handful of people are not told apart by chance, among many columns."""


class Trait(Frozen):
    what: str
    figures: str
    size: float


def outcome_sentence(found: Comparison) -> str:
    ours, theirs = (Rate(count=group.cases, total=group.labelled) for group in found.groups)
    if not ours.total:
        return "None of them has a known outcome."
    against = f", against {phrasing.percent(theirs.value)} of the rest" if theirs.total else ""
    return f"Of the {ours.total:,} with a known outcome, {phrasing.percent(ours.value)} are cases{against}."


def traits(found: Comparison) -> list[Trait]:
    """The clearest differences first."""
    rows = (row for row in found.rows if row.column.role not in (Role.OUTCOME, Role.IGNORED))
    every = (trait for row in rows for trait in (_values(row), _blanks(row)) if trait)
    return sorted(every, key=lambda trait: -trait.size)[:MOST_TRAITS]


def _values(row: Row) -> Trait | None:
    (ours, theirs), column = row.sides, row.column
    if not ours.known or not theirs.known:
        return None
    if ours.spread and theirs.spread:
        if _is_flag(ours) and _is_flag(theirs):
            a, b = ours.spread.mean, theirs.spread.mean
            what = f"{column.label} is {'more' if a > b else 'less'} often 1"
            return _share(what, a, b, ours.known, theirs.known)
        # One person has no spread of their own.
        gap, scale = ours.spread.mean - theirs.spread.mean, theirs.spread.sd
        size = row.size or (abs(gap) / scale if scale else 0)
        a, b = _told_apart(ours.spread.mean, theirs.spread.mean)
        what = f"{column.label} is {'higher' if gap > 0 else 'lower'}"
        return _trait(
            what, f"on average {column.show(a)} against {phrasing.number(b)}", size, ours.known, theirs.known
        )
    shares = [np.array(side.counts) / side.known for side in row.sides]
    k = int(np.argmax(np.where(np.isin(row.levels, column.levels), shares[0] - shares[1], -1)))
    if shares[0][k] <= shares[1][k]:
        return None
    return _share(
        f"{column.label} is more often {row.levels[k]}", shares[0][k], shares[1][k], ours.known, theirs.known
    )


def _is_flag(side: Side) -> bool:
    """Whether the values are all 0 or 1, which is when they spread as far as their mean allows."""
    assert side.spread is not None
    mean, variance = side.spread.mean, (side.spread.sd or 0) ** 2 * (1 - 1 / side.known)
    return math.isclose(variance, mean * (1 - mean), rel_tol=1e-9)


def _blanks(row: Row) -> Trait | None:
    (a, n), (b, m) = ((side.missing, side.missing + side.known) for side in row.sides)
    if not n or not m:
        return None
    return _share(
        f"{row.column.label} is {'more' if a / n > b / m else 'less'} often missing", a / n, b / m, n, m
    )


def _share(what: str, ours: float, theirs: float, n: int, m: int) -> Trait | None:
    size = 2 * abs(math.asin(math.sqrt(ours)) - math.asin(math.sqrt(theirs)))  # Cohen's h
    # Among a few people h overstates a share of none, and this overstates a rare one.
    pooled = (ours * n + theirs * m) / (n + m)
    size = min(size, abs(ours - theirs) / (math.sqrt(max(0, pooled * (1 - pooled))) or 1))
    return _trait(what, f"{phrasing.percent(ours)} against {phrasing.percent(theirs)}", size, n, m)


def _trait(what: str, figures: str, size: float, n: int, m: int) -> Trait | None:
    clear = size >= LEAST_DIFFERENCE and size >= LEAST_Z * math.sqrt(1 / n + 1 / m)
    return Trait(what=what, figures=figures, size=min(size, 1e6)) if clear else None


def _told_apart(a: float, b: float) -> tuple[float, float]:
    """Rounded to three digits, or to as many more as show the difference."""
    pairs = ((float(f"{a:.{digits}g}"), float(f"{b:.{digits}g}")) for digits in range(3, 10))
    return next((pair for pair in pairs if pair[0] != pair[1]), (a, b))
