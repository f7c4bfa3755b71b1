"""Who is in a cohort, and how each of its steps changes that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core.base import Frozen, Mask
from core.data.cohort import EVERYONE, MAP_NAMES, Cohort, IdUse, Part, Region, Widening
from core.data.conditions import Criterion, all_of
from core.data.table import Table
from core.errors import UserError
from core.phrasing import counted
from core.workspace.study import Study

ID_WORDS: dict[IdUse, str] = {"only": "Only", "included": "Plus", "excluded": "Without"}


class Census(Frozen):
    people: int
    labelled: int
    cases: int

    @classmethod
    def of(cls, people: Table, chosen: Mask) -> "Census":
        return cls(
            people=int(np.count_nonzero(chosen)),
            labelled=int(np.count_nonzero(chosen & people.labelled)),
            cases=int(np.count_nonzero(chosen & people.case)),
        )


@dataclass(frozen=True)
class Step:
    text: str
    part: Criterion | Part
    """What `Cohort.without` takes to remove it."""


class Stage(Frozen):
    text: str
    removed: int
    """Negative where it adds people."""
    left: Census
    """Who is in the cohort after this step."""


class Flow(Frozen):
    everyone: Census
    stages: tuple[Stage, ...]

    @property
    def end(self) -> Census:
        return self.stages[-1].left if self.stages else self.everyone


def steps(study: Study, cohort: Cohort) -> list[Step]:
    """In the order in which they apply."""
    found = []
    if widened := cohort.widened:
        start = describe(study, widened.cohort.without("excluded"))
        found.append(Step(f"{start}, plus {widened.by:,} similar", "widened"))
    found += [Step(condition.describe(study.schema.columns), condition) for condition in cohort.conditions]
    if region := cohort.region:
        own = ", adjusted" if region.factors or region.fitted_on else ""
        found.append(Step(f"Lasso on {MAP_NAMES[region.projection]}{own}", "region"))
    lists = ((use, getattr(cohort, use)) for use in ID_WORDS)
    return found + [
        Step(f"{ID_WORDS[use]} {counted(len(ids), 'listed id')}", use) for use, ids in lists if ids
    ]


def describe(study: Study, cohort: Cohort) -> str:
    return "; ".join(step.text for step in steps(study, cohort)) or "Everyone"


def widened(study: Study, cohort: Cohort, count: int) -> Cohort:
    """With this many more people, who are like its own; or with everyone, if there are no more."""
    inside = census(study, cohort).people
    if not 0 < inside < len(study.people):
        raise UserError(f"This cohort is {'everyone' if inside else 'empty'}. Change its filters first.")
    return cohort.widened_by(min(count, len(study.people) - inside))


def widen(cohort: Cohort) -> str:
    """The advice that ends a message about too few people, where it can be followed."""
    return "" if cohort == EVERYONE else " Widen the cohort."


def select(study: Study, cohort: Cohort, rows: Table) -> Mask:
    chosen = np.ones(len(rows), dtype=bool)
    for _, after in _walk(study, cohort, rows):
        chosen = after
    return chosen


def members(study: Study, cohort: Cohort) -> Mask:
    """Over `study.people`, exactly, however few of them are drawn."""
    return select(study, cohort, study.people)


def member_rows(study: Study, cohort: Cohort) -> Mask:
    """Over `study.rows`: every row of the cohort's people."""
    rows = study.rows
    chosen = np.zeros(len(rows), dtype=bool)
    chosen[rows.speaks] = members(study, cohort)
    return chosen[rows.speaker]


def within(
    study: Study, cohort: Cohort, conditions: Sequence[Criterion], *, suggested: bool = True
) -> Cohort:
    """Those of the cohort who meet conditions which, if `suggested`, were picked by looking at outcomes."""
    people, narrowed = study.people, cohort.narrowed(conditions, suggested=suggested)
    if not cohort.included:
        return narrowed
    kept = people.listed(cohort.included) & all_of(conditions, people.frame)
    return narrowed.without("included").with_ids("included", people.ids[kept])


def census(study: Study, cohort: Cohort) -> Census:
    return Census.of(study.people, members(study, cohort))


def flow(study: Study, cohort: Cohort) -> Flow:
    people = study.people
    everyone = before = Census.of(people, np.ones(len(people), dtype=bool))
    stages = []
    for step, chosen in _walk(study, cohort, people):
        left = Census.of(people, chosen)
        stages.append(Stage(text=step.text, removed=before.people - left.people, left=left))
        before = left
    return Flow(everyone=everyone, stages=tuple(stages))


def _walk(study: Study, cohort: Cohort, rows: Table) -> Iterator[tuple[Step, Mask]]:
    cohort, chosen = study.checked(cohort), np.ones(len(rows), dtype=bool)
    for step in steps(study, cohort):
        if not isinstance(step.part, str):
            chosen = chosen & step.part.mask(rows.frame)
        elif step.part == "region" or step.part == "widened":
            chosen = chosen & _by_place(study, getattr(cohort, step.part), rows)
        else:
            listed = rows.listed(getattr(cohort, step.part))
            chosen = (
                chosen | listed if step.part == "included" else chosen & (listed == (step.part == "only"))
            )
        yield step, chosen


def _by_place(study: Study, part: Region | Widening, rows: Table) -> Mask:
    if rows is not study.people:
        raise UserError(
            "A lasso or a widening selects among the study's own people, so it cannot be used on a new file."
        )
    # Imported here so that a command with neither does not wait for scikit-learn and numba.
    from core.analysis.plane import in_region
    from core.analysis.similar import with_similar

    return in_region(study, part) if isinstance(part, Region) else with_similar(study, part)
