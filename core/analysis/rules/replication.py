"""Rules tried on another study, whose people had no say in finding them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.analysis.rules.inspecting import Conditions
from core.analysis.rules.listing import Verdict
from core.analysis.rules.target import Labels, Target
from core.analysis.shared_people import in_both
from core.base import Frozen
from core.data.bitsets import pack
from core.data.cohort import Cohort
from core.data.columns import Column, Kind, Role, find_name, fold
from core.data.conditions import AnyOf, Condition, Criterion, all_of
from core.data.table import Table
from core.errors import UserError
from core.importing.shifts import shift
from core.phrasing import counted, people, percent
from core.rules.confirmation import ALPHA, against_the_rest, holm
from core.rules.measures import Cover
from core.workspace.study import Study


class Replica(Frozen):
    cover: Cover | None = None
    p_value: float | None = None
    verdict: Verdict = "unconfirmed"
    problem: str = ""
    """Why the rule could not be tried."""


class Replication(Frozen):
    replicas: tuple[Replica, ...]
    everyone: Cover
    in_both: int
    """People who were left out for being in the first study too."""
    outcome: str
    """What counts as a hit in the other study."""

    same_outcome: bool
    """Whether it goes by the same name there."""
    has_ids: bool
    """Whether both studies do, without which someone whose values have changed is not recognised."""

    def summary(self, title: str) -> str:
        held = sum(replica.verdict == "confirmed" for replica in self.replicas)
        tried = sum(replica.cover is not None for replica in self.replicas)
        told = f"In “{title}”, {held} of {counted(tried, 'rule')} {'is' if held == 1 else 'are'} confirmed"
        if untried := len(self.replicas) - tried:
            told = (
                f"{told}; another {untried} could not be tried"
                if tried
                else f"No rule could be tried in “{title}”"
            )
        told += f". There, {self.outcome} for {percent(self.everyone.prevalence)}"
        told += f" of {people(self.everyone.people)}."
        if not self.same_outcome:
            told += " That outcome has another name than this study’s: check that it means the same."
        if self.in_both:
            told += f" Left out for being in both studies: {self.in_both:,}."
        if not self.has_ids:
            told += " Without ids in both, only identical values show that someone is in both."
        return told

    def table(self) -> pd.DataFrame:
        """For export, beside the rules."""
        rows = [
            (r.cover.covered, r.cover.hits, r.p_value, r.verdict)
            if r.cover
            else (None, None, None, r.problem)
            for r in self.replicas
        ]
        return pd.DataFrame(rows, columns=["covered", "hits", "p_value", "verdict"]).add_prefix("other_")


def replicate(
    study: Study, cohort: Cohort, target: Target, rules: Sequence[Conditions], other: Study
) -> Replication:
    """Among those of the other study who meet the cohort's conditions."""
    if target.model is not None:
        raise UserError("These groups are about this study's model, so another study cannot confirm them.")
    if cohort.region or cohort.widened or cohort.only or cohort.included:
        raise UserError(
            "A lasso, a widening or a list of ids has no meaning in another study. Remove it first."
        )
    if target.level is not None:  # in full, or class B would match a B with other cuts
        target = Target(level=study.schema.outcome_column.level(target.level))
    theirs, title = other.people, other.record.title

    def there(criterion: Criterion) -> Criterion:
        if isinstance(criterion, AnyOf):
            return AnyOf.model_validate({"any_of": tuple(map(there, criterion.any_of))})
        name = _counterpart(study.people, theirs, criterion.column).name
        return Condition(column=name, op=criterion.op, value=criterion.value).checked(other.schema.columns)

    try:
        known = all_of(map(there, cohort.conditions), theirs.frame) & theirs.labelled
        labels = Labels(known & ~in_both(study.whole.people, theirs), target.hit(theirs))
    except UserError as error:
        raise UserError(f"These people cannot be picked out in '{title}'. {error}") from None
    if not labels.among.any():
        why = "are all in this study too" if known.any() else "are none"
        raise UserError(
            f"In '{title}', such people with a known outcome {why}, so nobody is left to check on."
        )

    covers, problems = {}, {}
    for k, rule in enumerate(rules):
        try:
            covers[k] = labels.cover(pack(all_of(map(there, rule), theirs.frame)))
        except UserError as error:
            problems[k] = Replica(problem=str(error))
    replicas = problems | {
        k: Replica(cover=covers[k], p_value=p, verdict="confirmed" if p <= ALPHA else "unconfirmed")
        for k, p in zip(covers, holm([against_the_rest(c) for c in covers.values()]).tolist(), strict=True)
    }
    own, outcome = study.schema.outcome_column, other.schema.outcome_column
    levels = other.schema.outcome.positive if target.level is None else (outcome.level(target.level),)
    return Replication(
        replicas=tuple(replicas[k] for k in range(len(rules))),
        everyone=labels.cover(pack(labels.among)),
        in_both=int(np.count_nonzero(known & ~labels.among)),
        outcome=f"{outcome.label} is {' or '.join(levels)}",
        same_outcome=bool({fold(own.name), fold(own.label)} & {fold(outcome.name), fold(outcome.label)}),
        has_ids=all(schema.having(Role.ID) for schema in (study.schema, other.schema)),
    )


def _counterpart(ours: Table, theirs: Table, name: str) -> Column:
    """The other study's column of that name, provided that it measures alike."""
    own, found = ours.schema.column(name), find_name(name, [column.name for column in theirs.schema.columns])
    if found is None:
        raise UserError(f"It has no column for {own.label}.")
    column = theirs.schema.column(found)
    if column.kind is not own.kind:
        raise UserError(f"{own.label} is a {own.kind} here and a {column.kind} there.")
    if own.unit and column.unit and fold(own.unit) != fold(column.unit):
        raise UserError(f"{own.label} is in {own.unit} here and in {column.unit} there.")
    if own.kind is Kind.NUMBER and (typical := shift(theirs.frame[found], ours.frame[name])):
        raise UserError(
            f"{own.label} is typically {typical[1]} here and {typical[0]} there. Check its units."
        )
    if own.ordered and column.ordered and not _same_order(own, column):
        raise UserError(f"The values of {own.label} are in another order there.")
    return column


def _same_order(own: Column, other: Column) -> bool:
    ours, theirs = ([fold(level) for level in column.levels] for column in (own, other))
    return [level for level in ours if level in theirs] == [level for level in theirs if level in ours]
