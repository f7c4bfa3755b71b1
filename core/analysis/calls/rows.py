"""The call list in words, the same on its page and on paper."""

from dataclasses import dataclass

import pandas as pd

from core import phrasing
from core.analysis.calls.ledger import ledger
from core.analysis.calls.listing import CallList, details, entries_of
from core.base import Ints
from core.data.columns import Column, Role
from core.screening.entries import OPEN, RESTING, Placement, Status
from core.workspace.calls import Saved, returns_on
from core.workspace.records import local
from core.workspace.study import Study


@dataclass(frozen=True)
class Row:
    position: int
    id: str
    rank: str
    """The risk, or the score that the policy goes by."""
    practice: str
    contact: list[str]
    reasons: list[str]
    entry: Saved
    remarks: list[str]

    @property
    def status(self) -> str:
        attempts = self.entry.attempts
        counted = (
            f" ({phrasing.counted(attempts, 'attempt')})" if attempts and self.entry.status in OPEN else ""
        )
        return self.entry.status.words + counted


def rows_of(found: CallList, chosen: Ints) -> list[Row]:
    study, told = found.study, details(found, chosen)
    people, schema = study.people.take(chosen), study.schema
    study.viewed(people.ids)

    def cells(column: Column) -> list[str]:
        return ["" if pd.isna(value) else column.show(value) for value in people.frame[column.name].tolist()]

    ranks = (
        cells(schema.column(found.line.score)) if found.line.score else map(phrasing.percent, told["risk"])
    )
    practice, contact = ([*map(cells, schema.having(role))] for role in (Role.PRACTICE, Role.CONTACT))
    entries = map(Saved.model_validate, entries_of(study, chosen).to_dict("records"))
    parts = zip(chosen.tolist(), told["id"], ranks, told["reasons"], entries, strict=True)
    return [
        Row(
            position=int(people.positions[k]),
            id=name,
            rank=rank,
            practice=practice[0][k] if practice else "",
            contact=[own[k] for own in contact if own[k]],
            reasons=reasons,
            entry=entry,
            remarks=remarks(study, index, entry),
        )
        for k, (index, name, rank, reasons, entry) in enumerate(parts)
    ]


def remarks(study: Study, index: int, entry: Saved) -> list[str]:
    found = []
    if entry.placement is not Placement.BY_RISK:
        found.append(entry.placement.words + f": {entry.why}" * bool(entry.why))
    if entry.status is not Status.POSITIVE and not ledger(study).undecided[index]:
        found.append("An extract has their result")
    elif entry.status in RESTING and entry.since:
        found.append(f"Returns on {phrasing.day(returns_on(study, entry.since))}")
    elif entry.round > 1 and entry.status in OPEN:
        found.append("Recalled")
    if entry.call_back:
        found.append(f"Call back on {phrasing.day(entry.call_back)}")
    return found + [f"With {entry.assignee}"] * bool(entry.assignee) + [entry.note] * bool(entry.note)


def ranked_by(found: CallList) -> str:
    return found.study.schema.column(found.line.score).label if found.line.score else "Risk"


def basis(found: CallList, *, by_capacity: bool = False) -> str:
    """Where the list comes from."""
    study, policy, line = found.study, found.study.policy, found.line.words
    extract = f"Extract of {phrasing.day(study.version.day)} (version\u00a0{study.version.number})."
    if by_capacity:
        return f"Set by capacity: {line}. {extract}"
    if policy is None:
        return f"No policy has been adopted, so this uses the suggested threshold: {line}. {extract}"
    adopted = phrasing.day(local(policy.created))
    return f"Policy {policy.number}, adopted by {policy.author} on {adopted}: {line}. {extract}"
