"""One rule up close, and several together. The rules may have been made by hand."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from core.analysis.comparison import Distribution, distribution_of
from core.analysis.rules.target import Ground, Target
from core.analysis.selection import members
from core.analysis.variables import chosen_variables
from core.base import Frozen, Mask
from core.data.bitsets import count, unpack
from core.data.cohort import Cohort
from core.data.conditions import Condition, all_of
from core.errors import UserError
from core.rules.grid import Grid
from core.rules.measures import Cover
from core.rules.ranks import Ranks
from core.workspace.study import Study

Conditions = tuple[Condition, ...]


class Inspection(Frozen):
    steps: tuple[Cover, ...]
    """The whole cohort, and then what is left after each condition."""
    in_rule: tuple[int, ...]
    in_cohort: tuple[int, ...]
    """These two count people by class, with the unlabelled last."""


class Overlap(Frozen):
    """Everything but `people` counts the labelled."""

    shared: tuple[tuple[int, ...], ...]
    """For each two rules, the people in both."""
    alone: tuple[Cover, ...]
    """For each rule, those whom no other covers."""
    together: Cover
    people: int


def inspect(study: Study, cohort: Cohort, target: Target, rule: Conditions) -> Inspection:
    ground, people = Ground.of(study, cohort, target), study.people
    size = len(study.schema.outcome_column.levels) + 1

    def classes(chosen: Mask) -> tuple[int, ...]:
        return tuple(
            np.roll(np.bincount(people.classes[chosen].astype(int) + 1, minlength=size), -1).tolist()
        )

    return Inspection(
        steps=tuple(ground.known.cover(ground.covers(rule[:length])) for length in range(len(rule) + 1)),
        in_rule=classes(unpack(ground.covers(rule), len(people))),
        in_cohort=classes(ground.inside),
    )


def histogram(study: Study, cohort: Cohort, rule: Conditions, name: str) -> Distribution:
    """The rule's people, and then the cohort. Scott's width is worked out for the former."""
    inside = members(study, cohort)
    covered = inside & all_of(rule, study.people.frame)
    return distribution_of(study, name, (covered, inside), width_for=covered)


def next_condition(study: Study, cohort: Cohort, target: Target, rule: Conditions, name: str) -> Condition:
    """Somewhere to start on a column: the value, or the side of the median, that helps the rule most."""
    ground, (column,) = Ground.of(study, cohort, target), chosen_variables(study.schema, [name])
    ranks = Ranks.of(study.people, [column])
    covered = np.flatnonzero(unpack(ground.covers(rule), len(study.people)))
    offered = (
        Grid.of(ranks, covered, 2).conditions or Grid.of(ranks, np.arange(len(study.people)), 2).conditions
    )
    if not offered:
        raise UserError(f"{column.label} is the same for everyone.")
    before = ground.known.cover(ground.covers(rule))

    def gain(condition: Condition) -> float:
        after = ground.known.cover(ground.covers((*rule, condition)))
        if after.excess is not None:
            return abs(after.excess)
        return after.hits - after.covered * (before.confidence or 0)

    return max(offered, key=gain)


def overlap(study: Study, cohort: Cohort, target: Target, rules: Sequence[Conditions]) -> Overlap:
    ground = Ground.of(study, cohort, target)
    covers, nobody = [ground.covers(rule) for rule in rules], ground.covers(()) & np.uint64(0)
    others = [reduce(np.bitwise_or, covers[:k] + covers[k + 1 :], nobody) for k in range(len(covers))]
    any_of_them = reduce(np.bitwise_or, covers, nobody)
    return Overlap(
        shared=tuple(tuple(ground.known.cover(a & b).covered for b in covers) for a in covers),
        alone=tuple(ground.known.cover(own & ~rest) for own, rest in zip(covers, others, strict=True)),
        together=ground.known.cover(any_of_them),
        people=count(any_of_them),
    )


def people_in(study: Study, cohort: Cohort, rules: Sequence[Conditions]) -> pd.DataFrame:
    """The row of each person of the cohort who meets any of the rules."""
    met = reduce(np.logical_or, (members(study, Cohort(conditions=rule)) for rule in rules))
    return study.people.frame[members(study, cohort) & met]
