"""A threshold's effects and the model's calibration, for each group of people."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from core import phrasing
from core.analysis.calls.ledger import callable_now
from core.analysis.risks import risks, saved_risks
from core.analysis.selection import member_rows
from core.base import Floats, Frozen, Ints, Live
from core.data.cohort import Cohort
from core.data.columns import Column, Kind, Role
from core.data.schema import Schema
from core.errors import UserError, listing
from core.evaluation.confusion import Confusion, sweep
from core.evaluation.rates import Rate
from core.models.recipes import age_column
from core.workspace.study import Study

LEAST_TO_SAY = 20
"""The smallest denominator of a rate that is shown."""
LEAST_CASES = 10
"""Seen or expected, for calibration to be judged."""
GROUPS_AT_ONCE = 25
AGE_BANDS = (18, 40, 50, 60, 70)
FEW_VALUES = 10
ALPHA = 0.05
TOO_FEW = "too few to say"


class Group(Frozen):
    label: str
    at_stops: tuple[Confusion, ...]
    observed: Rate
    """The cases among its labelled rows. Which is a person's last may itself depend on the outcome."""
    expected: float | None
    """The mean risk of those rows."""

    @property
    def calibration(self) -> str:
        seen, bounds = self.observed, self.observed.interval
        if self.expected is None or bounds is None or seen.total < LEAST_TO_SAY:
            return TOO_FEW
        if max(seen.count, self.expected * seen.total) < LEAST_CASES:
            return TOO_FEW
        if bounds[0] <= self.expected <= bounds[1]:
            return "as expected"
        return "risks too low" if self.expected < bounds[0] else "risks too high"


class Groups(Live):
    groups: tuple[Group, ...]
    total: int
    """How many there are, on all pages."""

    def sentence(self, stop: int) -> str:
        """Whether sensitivity differs by more than chance."""
        rates = {group.label: group.at_stops[stop].rates["sensitivity"] for group in self.groups}
        shares = {label: r.count / r.total for label, r in rates.items() if r.total >= LEAST_TO_SAY}
        if len(shares) < 2:
            return f"Comparing needs two groups with {LEAST_TO_SAY} known cases each."
        small = len(rates) - len(shares)
        unjudged = (
            f" {phrasing.counted(small, 'group has', 'groups have')} too few cases to judge." if small else ""
        )
        if not _differ([rates[label] for label in shares]):
            return f"There is no clear difference in the share of cases found.{unjudged}"
        worst, best = (pick(shares, key=shares.__getitem__) for pick in (min, max))
        return (
            f"Cases are not found equally: from {phrasing.percent(shares[worst])} ({worst}) "
            f"to {phrasing.percent(shares[best])} ({best}).{unjudged}"
        )


def _differ(rates: list[Rate]) -> bool:
    """Pearson's test, with Yates's correction for a group that expects under five found or missed."""
    overall = sum(rate.count for rate in rates) / sum(rate.total for rate in rates)
    if overall in (0, 1):
        return False
    statistic = 0.0
    for rate in rates:
        sparse = rate.total * min(overall, 1 - overall) < 5
        gap = max(0, abs(rate.count - rate.total * overall) - 0.5 * sparse)
        statistic += gap**2 / (rate.total * overall * (1 - overall))
    return bool(chdtrc(len(rates) - 1, statistic) < ALPHA)


def worded(rate: Rate) -> tuple[str, str]:
    """A group's rate and its interval."""
    if 0 < rate.total < LEAST_TO_SAY:
        return TOO_FEW, ""
    return phrasing.percent(rate.value), phrasing.percent_range(rate.interval)


def checked_by(schema: Schema) -> list[Column]:
    """The study's groups, age and practice."""
    marked, age = [c for c in schema.columns if c.group or c.role is Role.GROUP], age_column(schema)
    offered = dict.fromkeys([*marked, *([age] if age else []), *schema.having(Role.PRACTICE)])
    return [column for column in offered if column.kind in (Kind.NUMBER, Kind.CATEGORY)]


def groupings(schema: Schema) -> list[Column]:
    """Those, and then its other predictors."""
    return list(dict.fromkeys([*checked_by(schema), *schema.predictors]))


def by_group(
    study: Study, cohort: Cohort, name: str, thresholds: tuple[float, ...], page: int | None
) -> Groups:
    """One page of the groups that have anybody in the cohort or, with no page, all of them."""
    people, risk, column = study.people, risks(study), study.schema.column(name)
    if column not in (offered := groupings(study.schema)):
        raise UserError(
            f"People cannot be grouped by '{name}'. Choose from {listing(c.name for c in offered)}."
        )
    every = study.rows
    used, of_row = every.speaks | every.trainable, np.full(len(every), -1)
    labels, of_row[used] = grouped(study.schema, column, every.frame[column.name][used])
    of_row[~member_rows(study, cohort)] = -1
    group, known = of_row[every.speaks], every.trainable & (of_row >= 0)
    totals, cases, expected = (
        np.bincount(of_row[known], weights, len(labels))
        for weights in (None, every.case[known], saved_risks(study, every)[known])
    )
    present = np.flatnonzero(np.bincount(group + 1)[1:])
    found, waiting = [], callable_now(study)
    for k in present if page is None else present[page * GROUPS_AT_ONCE :][:GROUPS_AT_ONCE]:
        counts = sweep(people, risk, np.flatnonzero(group == k), np.array(thresholds), waiting)
        found.append(
            Group(
                label=labels[k],
                at_stops=tuple(counts),
                observed=Rate(count=int(cases[k]), total=int(totals[k])),
                expected=expected[k] / totals[k] if totals[k] else None,
            )
        )
    return Groups(groups=tuple(found), total=len(present))


def grouped(schema: Schema, column: Column, cells: pd.Series) -> tuple[list[str], Ints]:
    """The labels, and each person's group. The last is for those with no value."""
    if column.kind is Kind.CATEGORY:
        labels, group = list(column.levels), cells.cat.codes.to_numpy()
    else:
        values = cells.to_numpy()
        labels, starts = _bands(column, values[~np.isnan(values)], column == age_column(schema))
        group = np.searchsorted(starts, values, side="right")
    return [*labels, "Not recorded"], np.where(cells.isna(), len(labels), group).astype(np.intp)


def _bands(column: Column, known: Floats, is_age: bool) -> tuple[list[str], Floats]:
    """The labels, and where each band but the first starts: at fixed ages, at each value, or at quartiles."""
    if len(distinct := pd.unique(known)) <= FEW_VALUES:
        distinct = np.sort(distinct)
        return [column.show(value) for value in distinct.tolist()], distinct[1:]
    starts = np.array(AGE_BANDS, dtype=float)
    if not (is_age and starts[0] < np.median(known) < 110):  # in days, months or standard deviations
        starts = np.unique([float(f"{value:.4g}") for value in np.quantile(known, [0.25, 0.5, 0.75])])
    between = (f"{phrasing.number(a)} to under {column.show(b)}" for a, b in pairwise(starts.tolist()))
    return [f"Under {column.show(starts[0])}", *between, f"{column.show(starts[-1])} and over"], starts
