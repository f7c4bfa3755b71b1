"""The people who are most like one person, and the confirmed risk groups that the person is in."""

import numpy as np

from core.analysis.lists import Entry, entries
from core.analysis.patient.what_if import Scenario
from core.analysis.rules.listing import Rule, RuleList
from core.analysis.similar import distances
from core.base import Frozen
from core.data.conditions import all_of
from core.evaluation.rates import Rate
from core.projections.neighbours import lowest

LISTED = 6
COUNTED = 50
LARGEST_SHARE = 0.1


class Similar(Frozen):
    nearest: tuple[Entry, ...]
    values: tuple[dict[str, str | None], ...]
    """For each of those, every predictor."""
    outcomes: Rate
    """The cases among more of the nearest."""


def similar(given: Scenario) -> Similar:
    """Among those whose outcome is known."""
    subject, study, people = given.subject, given.subject.study, given.subject.study.people
    apart = distances(study, given.over(study.schema.predictors))
    if subject.index is not None:
        apart[subject.index] = np.inf
    count = min(COUNTED, max(LISTED, int(LARGEST_SHARE * np.count_nonzero(people.labelled))))
    counted = lowest(np.where(people.labelled, apart, np.inf), count)
    listed = counted[:LISTED]
    return Similar(
        nearest=entries(study, listed),
        values=tuple(
            {c.name: c.show_coded(value) for c, value in zip(study.scored.predictors, row, strict=True)}
            for row in people.take(listed).matrix(study.scored.predictors, float).tolist()
        ),
        outcomes=Rate(count=int(people.case[counted].sum()), total=len(counted)),
    )


def rules_met(given: Scenario, found: RuleList) -> list[Rule]:
    confirmed = (rule for rule in found.rules if rule.verdict == "confirmed")
    return [rule for rule in confirmed if all_of(rule.conditions, given.frame)[0]]
