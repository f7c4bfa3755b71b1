"""The call list's entries. A change adds a record and alters none, so nothing is ever overwritten."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import pandas as pd
from sqlalchemy import ColumnElement, Select, case, func, insert, select
from sqlalchemy.orm import Session

from core.base import Frozen
from core.errors import UserError
from core.screening.entries import RECALL_MONTHS, RESTING, Entry, Placement, Status
from core.workspace.actor import Right
from core.workspace.records import CallRecord, now, today
from core.workspace.study import Study

AT_ONCE = 10_000
"""People in one query; SQLite takes 32,766 values."""


class Saved(Entry):
    id: int = 0
    """Of its record, or 0 if it has none. An edit names the one that it started from."""
    author: str = ""
    created: datetime | None = None


class Setting(Frozen):
    """What was true of a person when their entry changed, since they may be in no later extract."""

    risk: float | None = None
    practice: str | None = None


@dataclass
class ChangedMeanwhileError(UserError):
    theirs: Saved

    def __str__(self) -> str:
        return f"{self.theirs.author} changed this entry after you opened it, so nothing was saved."


def recall_months(study: Study) -> int:
    return study.policy.recall_months if study.policy else RECALL_MONTHS


def returns_on(study: Study, since: date) -> date:
    return (pd.Timestamp(since) + pd.DateOffset(months=recall_months(study))).date()


def rested_from(study: Study) -> date:
    """Whoever declined or tested negative on this day, or before, is due again."""
    return (pd.Timestamp(today()) - pd.DateOffset(months=recall_months(study))).date()


def standing(study: Study) -> pd.DataFrame:
    """Everyone's `Saved` entry as of today, with their `person`, whoever is looking."""
    with study.workspace.read() as session:
        return _frame(session, _standing(study))


def rounds(study: Study) -> pd.DataFrame:
    """How each round of each person ended, or stands."""
    columns = (
        CallRecord.person,
        CallRecord.status,
        CallRecord.attempts,
        CallRecord.risk,
        CallRecord.practice,
    )
    latest = _latest(study).group_by(CallRecord.round)
    with study.workspace.read() as session:
        return _frame(session, select(*columns).where(CallRecord.id.in_(latest)))


def entry(study: Study, person: str) -> Saved:
    with study.workspace.read() as session:
        return _entries(session, study, [person]).get(person, Saved())


def history(study: Study, person: str) -> list[Saved]:
    """Newest first."""
    query = (
        select(CallRecord).filter_by(study_id=study.record.id, person=person).order_by(CallRecord.id.desc())
    )
    with study.workspace.read() as session:
        return [Saved.model_validate(record, from_attributes=True) for record in session.scalars(query)]


def change(
    study: Study, people: Mapping[str, Setting], edit: Callable[[Saved], Entry], seen: int | None = None
) -> None:
    """All of them or none. `seen` is the record that one person's edit started from."""
    study.actor.require(Right.CALL)
    names, records = list(people), []
    stamp = {"study_id": study.record.id, "author": study.actor.name, "created": now()}
    with study.workspace.write() as session:
        held: dict[str, Saved] = {}
        for start in range(0, len(names), AT_ONCE):
            held |= _entries(session, study, names[start : start + AT_ONCE])
        for person, setting in people.items():
            before = held.get(person) or Saved()
            if seen is not None and before.id != seen:
                raise ChangedMeanwhileError(before)
            after = edit(before)
            if after == before:
                continue
            fields = {name: getattr(after, name) for name in Entry.model_fields}
            record = stamp | fields | dict(setting) | {"person": person}
            # A result is held against the risk that was known before it, whatever is edited later.
            if before.id and (after.status, after.round) == (before.status, before.round):
                record["risk"] = session.get_one(CallRecord, before.id).risk
            records.append(record)
        if records:
            session.execute(insert(CallRecord), records)


def _entries(session: Session, study: Study, people: list[str]) -> dict[str, Saved]:
    found = session.execute(_standing(study, CallRecord.person.in_(people)))
    return {row.person: Saved.model_validate(row, from_attributes=True) for row in found}


def _latest(study: Study, *among: ColumnElement[bool]) -> Select[int]:
    own = CallRecord.study_id == study.record.id
    return select(func.max(CallRecord.id)).where(own, *among).group_by(CallRecord.person)


def _standing(study: Study, *among: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    """Those whose rest is over start a new round."""
    due = CallRecord.status.in_(RESTING) & (CallRecord.since <= rested_from(study))
    added = due & (CallRecord.placement == Placement.ADDED)
    recalled = {
        "round": case((due, CallRecord.round + 1), else_=CallRecord.round),
        "status": case((due, Status.TO_CALL.value), else_=CallRecord.status),
        "attempts": case((due, 0), else_=CallRecord.attempts),
        "placement": case((added, Placement.BY_RISK.value), else_=CallRecord.placement),
        "why": case((added, ""), else_=CallRecord.why),
    }
    names = ("person", *Saved.model_fields)
    columns = (recalled.get(name, getattr(CallRecord, name)).label(name) for name in names)
    return select(*columns).where(CallRecord.id.in_(_latest(study, *among)))


def _frame(session: Session, query: Select[*tuple[Any, ...]]) -> pd.DataFrame:
    found = session.connection().execute(query)
    return pd.DataFrame(found.all(), columns=list(found.keys())).astype({"person": "str"})
