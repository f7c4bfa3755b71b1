"""Rules tried on another study, whose people had no say in finding them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.analysis.rules.inspecting import Conditions
from core.analysis.rules.listing import Verdict
from core.analysis.rules.target import Labels, Target
from core.base import Frozen, Ints, Mask
from core.data.bitsets import pack
from core.data.cohort import Cohort
from core.data.columns import Column, Kind, Role, find_name, fold
from core.data.conditions import AnyOf, Condition, Criterion, all_of
from core.data.table import Table
from core.errors import UserError
from core.importing.conforming import shift
from core.phrasing import counted, people, percent
from core.rules.confirmation import ALPHA, against_the_rest, holm
from core.rules.measures import Cover
from core.workspace.study import Study

AGREEMENT = 0.5
"""Ids name the same people when some column agrees this far of the way from chance to always."""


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

    def summary(self, title: str) -> str:
        held = sum(replica.verdict == "confirmed" for replica in self.replicas)
        both = f" The {self.in_both:,} who are in both studies are left out." if self.in_both else ""
        return (
            f"In “{title}”, {held} of {counted(len(self.replicas), 'rule')} {'is' if held == 1 else 'are'} "
            f"confirmed. There, {self.outcome} for {percent(self.everyone.prevalence)} of "
            f"{people(self.everyone.people)}.{both}"
        )


def replicate(
    study: Study, cohort: Cohort, target: Target, rules: Sequence[Conditions], other: Study
) -> Replication:
    """Among those of the other study who meet the cohort's conditions."""
    if target.model is not None:
        raise UserError("These groups are about this study's model, so another study cannot confirm them.")
    if cohort.region or cohort.only or cohort.included:
        raise UserError("A lasso or a list of ids has no meaning in another study. Remove it first.")
    theirs, title = other.people, other.record.title

    def there(criterion: Criterion) -> Criterion:
        if isinstance(criterion, AnyOf):
            return AnyOf.model_validate({"any_of": tuple(map(there, criterion.any_of))})
        name = _counterpart(study.people, theirs, criterion.column).name
        return Condition(column=name, op=criterion.op, value=criterion.value).checked(other.schema.columns)

    try:
        known = all_of(map(there, cohort.conditions), theirs.frame) & theirs.labelled
        labels = Labels(known & ~_in_both(study, other), target.hit(theirs))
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
    outcome = other.schema.outcome_column
    levels = other.schema.outcome.positive if target.level is None else (outcome.level(target.level),)
    return Replication(
        replicas=tuple(replicas[k] for k in range(len(rules))),
        everyone=labels.cover(pack(labels.among)),
        in_both=int(np.count_nonzero(known & ~labels.among)),
        outcome=f"{outcome.label} is {' or '.join(levels)}",
    )


def _counterpart(ours: Table, theirs: Table, name: str) -> Column:
    """The other study's column of that name, provided that it measures alike."""
    own, found = ours.schema.column(name), find_name(name, [column.name for column in theirs.schema.columns])
    if found is None:
        raise UserError(f"It has no column '{name}'.")
    column = theirs.schema.column(found)
    if column.kind is not own.kind:
        raise UserError(f"'{name}' is a {own.kind} here and a {column.kind} there.")
    if own.unit and column.unit and fold(own.unit) != fold(column.unit):
        raise UserError(f"'{name}' is in {own.unit} here and in {column.unit} there.")
    if own.kind is Kind.NUMBER and (typical := shift(theirs.frame[found], ours.frame[name])):
        raise UserError(f"'{name}' is typically {typical[1]} here and {typical[0]} there. Check its units.")
    if own.ordered and column.ordered and not _same_order(own, column):
        raise UserError(f"The values of '{name}' are in another order there.")
    return column


def _same_order(own: Column, other: Column) -> bool:
    ours, theirs = ([fold(level) for level in column.levels] for column in (own, other))
    return [level for level in ours if level in theirs] == [level for level in theirs if level in ours]


def _in_both(study: Study, other: Study) -> Mask:
    """Over the other's people. By their ids, or else by their values where those tell most people apart."""
    ours, theirs = study.whole.people, other.people
    names = [column.name for column in theirs.schema.columns]
    pairs = [
        (ours.frame[column.name], theirs.frame[name])
        for column in ours.schema.predictors
        if (name := find_name(column.name, names))
    ]
    if not pairs:
        return np.zeros(len(theirs), dtype=bool)
    hashed = [[pd.util.hash_pandas_object(cells, index=False).to_numpy() for cells in pair] for pair in pairs]
    if ours.schema.having(Role.ID) and theirs.schema.having(Role.ID):
        place = pd.Index(ours.ids).get_indexer(pd.Index(theirs.ids))
        shared = place >= 0
        # Two files may each number their rows from 1.
        if shared.any() and any(_agree(a[place[shared]], b[shared]) for a, b in hashed):
            return np.asarray(shared)
    sides = (pd.DataFrame(dict(enumerate(side))) for side in zip(*hashed, strict=True))
    a, b = (pd.util.hash_pandas_object(side, index=False) for side in sides)
    return np.asarray(b.isin(a) & (a.duplicated(keep=False).mean() < 0.5))


def _agree(a: Ints, b: Ints) -> bool:
    shares = [pd.Series(side).value_counts(normalize=True) for side in (a, b)]
    chance = (shares[0] * shares[1]).sum()
    return bool(np.mean(a == b) - chance > AGREEMENT * (1 - chance))
