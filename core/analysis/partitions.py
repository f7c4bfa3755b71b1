"""Ways to part a cohort into groups that differ in their outcome."""

import numpy as np
import pandas as pd

from core.analysis.selection import members
from core.base import Floats, Frozen, Ints, Mask
from core.data.bins import bins
from core.data.cohort import Cohort
from core.data.columns import Column, Kind, Role
from core.data.conditions import Condition, shortest_cut
from core.data.table import Table
from core.workspace.study import Study

LEAST_PEOPLE = 20
LEAST_SHARE = 0.05
"""Of the labelled, on each side of a cut. Without it, a cut would only shave off a few extreme people."""
MAX_PARTS = 8
TOO_FEW = f"Parting a cohort needs two groups of {LEAST_PEOPLE} whose outcomes are known and not all alike."


class Part(Frozen):
    condition: Condition
    people: int
    classes: tuple[int, ...]
    cases: int

    @property
    def labelled(self) -> int:
        return sum(self.classes)


class Partition(Frozen):
    column: Column
    parts: tuple[Part, ...]
    missing: int
    """People of the cohort who are in no part."""
    swsd: float
    """The parts' standard deviations of the target, weighted by their sizes."""
    gain: float
    """How much less that is than the same people's taken together, as a share."""


class Partitions(Frozen):
    target: str
    ranked: tuple[Partition, ...]


def partitions(study: Study, cohort: Cohort) -> Partitions:
    """The target is the number that the outcome was cut from, or else being a case."""
    people, schema = study.people, study.schema
    chosen = np.flatnonzero(members(study, cohort))
    labelled = chosen[people.labelled[chosen]]
    source = schema.outcome.source
    target = (people.frame[source].to_numpy() if source else people.case)[labelled].astype(float)
    found = []
    for column in schema.having(Role.PREDICTOR, Role.GROUP, Role.PRACTICE):
        divide = _by_level if column.kind is Kind.CATEGORY else _by_cut
        conditions, part = divide(people, column, chosen, labelled, target)
        if len(conditions) > 1 and (partition := _measured(people, column, conditions, part, chosen, target)):
            found.append(partition)
    label = schema.column(source).label if source else schema.outcome_column.label
    return Partitions(target=label, ranked=tuple(sorted(found, key=lambda partition: -partition.gain)))


def swsd_cut(values: Floats, target: Floats, least: int) -> float | None:
    """The v for which `<= v` and `> v` have the least size-weighted standard deviation of the target."""
    slot, distinct = pd.factorize(values, sort=True)
    centred = target - target.mean()
    below = [np.cumsum(np.bincount(slot, weights)) for weights in (None, centred, centred**2)]
    above = [sums[-1] - sums for sums in below]
    allowed = np.flatnonzero((below[0] >= least) & (above[0] >= least))
    if not len(allowed):
        return None
    spread = (_size_times_sd(*below) + _size_times_sd(*above))[allowed]
    return shortest_cut(*distinct[allowed[np.argmin(spread)] :][:2])


def _size_times_sd(count: Floats | Ints, total: Floats | Ints, squares: Floats | Ints) -> Floats:
    return np.asarray(np.sqrt(np.maximum(count * squares - total**2, 0)))


def _by_cut(
    people: Table, column: Column, chosen: Ints, labelled: Ints, target: Floats
) -> tuple[list[Condition], Ints]:
    """The conditions, and the position among them of each chosen person, or -1."""
    values = people.frame[column.name].to_numpy()
    known = ~np.isnan(values[labelled])
    least = max(LEAST_PEOPLE, int(LEAST_SHARE * known.sum()))
    cut = swsd_cut(values[labelled][known], target[known], least) if known.any() else None
    if cut is None:
        return [], chosen
    sides = [
        Condition(column=column.name, op="<=", value=cut),
        Condition(column=column.name, op=">", value=cut),
    ]
    return sides, np.where(np.isnan(own := values[chosen]), -1, own > cut)


def _by_level(
    people: Table, column: Column, chosen: Ints, _labelled: Ints, _target: Floats
) -> tuple[list[Condition], Ints]:
    binned = bins(column, people.frame[column.name].iloc[chosen], MAX_PARTS)
    own = binned.labels if binned.labels == column.levels else binned.labels[:-1]
    conditions = [Condition(column=column.name, op="=", value=level) for level in own]
    if own != binned.labels:
        conditions.append(Condition(column=column.name, op="not in", value=own))
    return conditions, binned.of_row


def _measured(
    people: Table, column: Column, conditions: list[Condition], part: Ints, chosen: Ints, target: Floats
) -> Partition | None:
    labelled: Mask = people.labelled[chosen]
    size, levels = len(conditions) + 1, people.schema.outcome_column.levels
    slot, centred = part[labelled] + 1, target - target.mean() if len(target) else target
    count, total, squares = (np.bincount(slot, w, size)[1:] for w in (None, centred, centred**2))
    together = float(_size_times_sd(count.sum(), total.sum(), squares.sum()))
    if np.count_nonzero(count >= LEAST_PEOPLE) < 2 or not together:
        return None
    apart = float(_size_times_sd(count, total, squares).sum())
    everyone = np.bincount(part + 1, minlength=size)
    classes = np.bincount(slot * len(levels) + people.classes[chosen][labelled], minlength=size * len(levels))
    classes = classes.reshape(size, -1)[1:]
    positive = np.isin(levels, people.schema.outcome.positive)
    parts = (
        Part(condition=condition, people=int(n), classes=tuple(row.tolist()), cases=int(row[positive].sum()))
        for condition, n, row in zip(conditions, everyone[1:], classes, strict=True)
        if n
    )
    return Partition(
        column=column,
        parts=tuple(parts),
        missing=int(everyone[0]),
        swsd=apart / count.sum(),
        gain=1 - apart / together,
    )
