"""The rules that mark out high-risk groups in a cohort."""

import time
from typing import Literal

import numpy as np

from core.analysis.selection import members
from core.base import Frozen, Mask
from core.data.cohort import Cohort
from core.data.conditions import Condition, all_of
from core.phrasing import counted, people
from core.rules.confirmation import ALPHA, adjusted_p_values, held_out
from core.rules.hotspot import Found, Settings, hotspot, load_kernels
from core.rules.measures import Cover
from core.rules.ranks import Ranks
from core.rules.shortlist import shortlist
from core.workspace.study import Study

LEAST_TO_SEARCH = 5

Verdict = Literal["confirmed", "unconfirmed", "exploratory"]


class Rule(Frozen):
    conditions: tuple[Condition, ...]
    cover: Cover
    """Over all the labelled people of the cohort, so that it agrees with the map and the matrix."""
    held_out: Cover | None = None
    p_value: float | None = None
    verdict: Verdict = "unconfirmed"


class RuleList(Frozen):
    rules: tuple[Rule, ...]
    seconds: float = 0.0
    why_none: str = ""


def confirmed_rules(study: Study, cohort: Cohort, settings: Settings) -> RuleList:
    """Search one half of the cohort and test a short list on the other half."""
    table = study.people
    known = members(study, cohort) & table.labelled
    held = study.remember("held out", lambda: held_out(table.keys))
    searched = known & ~held
    if (
        min(np.count_nonzero(searched & table.case), np.count_nonzero(searched & ~table.case))
        < LEAST_TO_SEARCH
    ):
        cases = counted(int(np.count_nonzero(known & table.case)), "case")
        return RuleList(
            rules=(),
            why_none=f"With {cases} among {people(int(known.sum()))} of known outcome, there are too few "
            "of one kind to find a rule in one half and check it in the other. Widen the selection.",
        )

    found, seconds = _search(study, searched, settings)
    used = list({condition.column for rule in found for condition in rule.conditions})
    listed = shortlist(found, table.frame.loc[searched, used])
    masks = [all_of(conditions, table.frame) for conditions in listed]
    tests = [Cover.count(mask, table.case, among=known & held) for mask in masks]
    rules = [
        Rule(
            conditions=conditions,
            cover=Cover.count(mask, table.case, among=known),
            held_out=test,
            p_value=p,
            verdict="exploratory" if cohort.saw_outcome else "confirmed" if p <= ALPHA else "unconfirmed",
        )
        for conditions, mask, test, p in zip(
            listed, masks, tests, adjusted_p_values(tests).tolist(), strict=True
        )
    ]
    rules.sort(key=lambda rule: (rule.verdict != "confirmed", -rule.cover.confidence))
    return RuleList(rules=tuple(rules), seconds=seconds, why_none="" if rules else _nothing_passes(settings))


def all_rules(study: Study, cohort: Cohort, settings: Settings) -> RuleList:
    """Search everyone and list every rule. Nobody is left to confirm them on."""
    known = members(study, cohort) & study.people.labelled
    found, seconds = _search(study, known, settings)
    size, cases = int(known.sum()), int((known & study.people.case).sum())
    rules = tuple(
        Rule(
            conditions=rule.conditions,
            cover=Cover(people=size, cases=cases, covered=rule.covered, hits=rule.hits),
        )
        for rule in found
    )
    why_none = (
        "" if rules else _nothing_passes(settings) if cases else "There is no known case among these people."
    )
    return RuleList(rules=rules, seconds=seconds, why_none=why_none)


def _search(study: Study, among: Mask, settings: Settings) -> tuple[list[Found], float]:
    ranks, case = study.remember("ranks", lambda: Ranks.of(study.people)), study.people.case
    load_kernels()
    start = time.perf_counter()
    found = hotspot(ranks, np.flatnonzero(among), case, settings)
    return found, time.perf_counter() - start


def _nothing_passes(settings: Settings) -> str:
    support = settings.min_support
    least = f"{support:.0%} of the cases" if support < 1 else counted(int(support), "case")
    gain = f"{settings.min_improvement:.0%}"
    return f"No group holds {least} at a rate {gain} above that of these people as a whole."
