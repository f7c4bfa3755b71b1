"""Two groups of people side by side: a Table 1, and each column's distribution."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.analysis.selection import Census, members
from core.analysis.variables import study_ranks, variables
from core.base import Floats, Frozen, Ints, Mask
from core.data.bins import MAX_LEVELS, bins, pooled_levels
from core.data.cohort import Cohort
from core.data.columns import Column, Kind, Role
from core.errors import UserError
from core.rules.ranks import Ranks, Values
from core.workspace.study import Study

NOTABLE = 0.1
"""The standardised difference from which two groups are usually said to differ."""


class Spread(Frozen):
    mean: float
    sd: float | None
    quartiles: tuple[float, float, float]


class Side(Frozen):
    """One group's values of one column."""

    known: int
    missing: int
    spread: Spread | None = None
    counts: tuple[int, ...] = ()


class Row(Frozen):
    column: Column
    levels: tuple[str, ...]
    sides: tuple[Side, Side]
    smd: float | None
    """Signed, first less second, for a number or two levels (of the later level); else a distance."""
    apart: bool = False
    """The two share no value, so that the difference is beyond measure."""

    @property
    def size(self) -> float:
        return math.inf if self.apart else abs(self.smd or 0)


class Comparison(Frozen):
    groups: tuple[Census, Census]
    shared: int
    """People who are in both."""
    chosen_by: tuple[str, ...]
    """The columns that the cohorts' conditions test."""
    rows: tuple[Row, ...]
    """The outcome first."""


class Distribution(Frozen):
    column: Column
    labels: tuple[str, ...]
    centres: tuple[float, ...]
    counts: tuple[tuple[tuple[int, ...], ...], ...]
    """By group, by class with the unlabelled last, by bin."""
    missing: tuple[int, int]


@dataclass(frozen=True)
class _Groups:
    first: Mask
    second: Mask

    @classmethod
    def of(cls, study: Study, first: Cohort, second: Cohort | None) -> "_Groups":
        chosen = members(study, first)
        return cls(chosen, ~chosen if second is None else members(study, second))


def comparable(study: Study) -> list[Column]:
    described = (
        c for c in study.schema.filterable if c.kind is not Kind.DATE and (c.levels or c.kind is Kind.NUMBER)
    )
    return sorted(
        described, key=lambda column: (column.role is not Role.OUTCOME, column.role is Role.IGNORED)
    )


def compare(study: Study, first: Cohort, second: Cohort | None) -> Comparison:
    """With no second cohort, the first is set against everyone else."""
    people, groups = study.people, _Groups.of(study, first, second)
    return Comparison(
        groups=(Census.of(people, groups.first), Census.of(people, groups.second)),
        shared=int(np.count_nonzero(groups.first & groups.second)),
        chosen_by=tuple(
            name for c in (*first.conditions, *(second.conditions if second else ())) for name in c.columns
        ),
        rows=tuple(_row(*tallied) for tallied in _tallies(study, groups)),
    )


def distribution(study: Study, first: Cohort, second: Cohort | None, name: str) -> Distribution:
    """The bins are those of the whole study, so that they stay put from one cohort to the next."""
    groups = _Groups.of(study, first, second)
    return distribution_of(study, name, (groups.first, groups.second))


def distribution_of(
    study: Study, name: str, groups: tuple[Mask, Mask], width_for: Mask | None = None
) -> Distribution:
    people, column = study.people, study.schema.column(name)
    if column not in comparable(study):
        raise UserError(f"'{column.name}' has no distribution to draw.")
    binned = bins(column, people.frame[column.name], width_for=width_for)
    classes = len(study.schema.outcome_column.levels) + 1
    cell = (binned.of_row + 1) * classes + people.classes % classes
    tallies = [
        np.bincount(cell[rows], minlength=(len(binned.labels) + 1) * classes).reshape(-1, classes).T
        for rows in groups
    ]
    return Distribution.model_validate(
        {
            "column": column,
            "labels": binned.labels,
            "centres": binned.centres,
            "counts": [tally[:, 1:].tolist() for tally in tallies],
            "missing": [int(tally[:, 0].sum()) for tally in tallies],
        }
    )


def _tallies(study: Study, groups: _Groups) -> Iterator[tuple[Column, Values, list[Ints]]]:
    """For each column, its distinct values and each side's count of them, with the missing first."""
    people, sides = study.people, [groups.first, groups.second]
    apart = tuple(column for column in comparable(study) if column not in variables(study.schema))
    coded = [study_ranks(study), study.remember("other ranks", lambda: Ranks.of(people, apart))]
    found = {
        c: (codes, values)
        for r in coded
        for c, codes, values in zip(r.columns, r.codes, r.values, strict=True)
    }
    totals = study.remember(
        "totals",
        lambda: {c.name: np.bincount(codes, minlength=len(v) + 1) for c, (codes, v) in found.items()},
    )
    # Only the smaller of a side and the rest is counted.
    large = [2 * np.count_nonzero(side) > len(side) for side in sides]
    few = [side != most for side, most in zip(sides, large, strict=True)]
    rows = [np.flatnonzero(own) for own in few[: 1 if np.array_equal(*few) else 2]]
    for column in comparable(study):
        (codes, values), total = found[column], totals[column.name]
        counted = [np.bincount(codes.take(own), minlength=len(total)) for own in rows]
        pairs = zip((counted[0], counted[-1]), large, strict=True)
        tallies: list[Ints] = [total - own if most else own for own, most in pairs]
        yield column, values, [*tallies, total]


def _row(column: Column, values: Values, tallies: list[Ints]) -> Row:
    if isinstance(values, np.ndarray):
        a, b = (_measurements(values, own) for own in tallies[:2])
        smd = _smd_of_means(a.spread, b.spread)
        levels: tuple[str, ...] = ()
    else:
        most = len(values) if column.role is Role.OUTCOME else MAX_LEVELS
        levels, slots = pooled_levels(column, tallies[2][1:], most)
        a, b = (
            Side(
                known=own[1:].sum(), missing=own[0], counts=np.bincount(slots, own[1:], len(levels)).tolist()
            )
            for own in tallies[:2]
        )
        smd = _smd_of_shares(np.array(a.counts), np.array(b.counts))
    apart = smd is not None and math.isinf(smd)
    return Row(column=column, levels=levels, sides=(a, b), smd=None if apart else smd, apart=apart)


def _measurements(values: Floats, tally: Ints) -> Side:
    held = np.flatnonzero(tally[1:])
    values, counts, missing = values[held], tally[1:][held], int(tally[0])
    if not (known := int(counts.sum())):
        return Side(known=0, missing=missing)
    place = np.array([0.25, 0.5, 0.75]) * (known - 1)
    under, over = (
        values[np.searchsorted(counts.cumsum(), near(place), "right")] for near in (np.floor, np.ceil)
    )
    low, middle, high = under + (over - under) * (place % 1)
    mean = float(np.average(values, weights=counts) if len(values) > 1 else values[0])
    sd = None if known == 1 else math.sqrt(np.sum(counts * (values - mean) ** 2) / (known - 1))
    return Side(known=known, missing=missing, spread=Spread(mean=mean, sd=sd, quartiles=(low, middle, high)))


def _smd_of_means(a: Spread | None, b: Spread | None) -> float | None:
    if a is None or b is None or a.sd is None or b.sd is None:
        return None
    if not (pooled := math.sqrt((a.sd**2 + b.sd**2) / 2)):
        return 0.0 if a.mean == b.mean else math.inf
    return (a.mean - b.mean) / pooled


def _smd_of_shares(a: Ints, b: Ints) -> float | None:
    """Yang and Dalton's: the Mahalanobis distance between the shares, under their mean covariance."""
    if not a.sum() or not b.sum():
        return None
    if not (a * b).any():
        return math.inf
    p, q = a / a.sum(), b / b.sum()
    covariance = (np.diag(p + q) - np.outer(p, p) - np.outer(q, q)) / 2
    distance = math.sqrt(max(0, (p - q) @ np.linalg.pinv(covariance, 1e-10, hermitian=True) @ (p - q)))
    return -distance if len(p) == 2 and p[1] < q[1] else distance
