"""Which patterns one person matches, and the weight of each."""

import numpy as np

from core.analysis.patient.subject import Subject
from core.analysis.patterns import Patterns, Vote
from core.analysis.selection import members
from core.base import Frozen, Ints
from core.data.bitsets import Coverer, unpack
from core.data.cohort import Cohort
from core.data.table import Table
from core.errors import UserError
from core.patterns.discovery import Members
from core.patterns.votes import heard
from core.workspace.study import Study

LOOKED_AT = 2_000
"""For an example."""


class Match(Frozen):
    members: Members
    weight: float | None
    counts: bool
    """False where a pattern that is heard earlier has used one of its attributes."""


class Evidence(Frozen):
    id: str
    place: int
    """Among `study.people`."""
    matches: tuple[Match, ...]
    """The patterns, and the single values that count."""

    @property
    def score(self) -> float:
        return sum(match.weight or 0 for match in self.matches if match.counts)


def evidence(study: Study, cohort: Cohort, found: Patterns, person_id: str | None) -> Evidence:
    """With no id, an example: someone of the cohort who matches the most patterns."""
    people, inside = study.people, members(study, cohort)
    if person_id is None:
        rows = _example(people, np.flatnonzero(inside)[:LOOKED_AT], found)
    elif not inside[rows := np.array([Subject.named(study, person_id).index])][0]:
        raise UserError("That person is not in this cohort, which the patterns describe. Remove its filters.")
    one = people.take(rows[:1])
    covers = Coverer(one.frame, np.ones(1, dtype=bool))
    met: list[Vote] = [vote for vote in found.votes if covers(found.conditions(vote.members)).any()]
    counted = heard((covers(()), [found.values[member].column for member in vote.members]) for vote in met)
    matches = {
        vote.members: Match(members=vote.members, weight=vote.weight, counts=bool(counts.any()))
        for vote, counts in zip(met, counted, strict=True)
        if counts.any() or len(vote.members) > 1
    }
    for pattern in found.patterns:
        if pattern.members not in matches and covers(found.conditions(pattern.members)).any():
            matches[pattern.members] = Match(members=pattern.members, weight=None, counts=False)
    return Evidence(id=one.ids.iloc[0], place=int(rows[0]), matches=tuple(matches.values()))


def _example(people: Table, rows: Ints, found: Patterns) -> Ints:
    covers, matched = Coverer(people.take(rows).frame, np.ones(len(rows), dtype=bool)), np.zeros(len(rows))
    for pattern in found.patterns:
        matched += unpack(covers(found.conditions(pattern.members)), len(rows))
    return rows[[int(matched.argmax())]]
