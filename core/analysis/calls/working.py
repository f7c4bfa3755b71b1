"""Changing entries: one person's after a call, or many at once from a list of ids."""

from collections.abc import Sequence

import numpy as np

from core.analysis.calls.ledger import ledger, persons
from core.analysis.id_lists import IdList
from core.analysis.patient.subject import Subject
from core.analysis.risks import risks
from core.base import Ints
from core.data.columns import Role
from core.errors import UserError, listing
from core.phrasing import counted
from core.screening.entries import Edit, Placement, Status, edited
from core.workspace import calls
from core.workspace.calls import Saved, Setting
from core.workspace.records import today
from core.workspace.study import Study


def entry_of(subject: Subject) -> Saved:
    return _seen(subject.study, calls.entry(subject.study, _person(subject)))


def history_of(subject: Subject) -> list[Saved]:
    return [_seen(subject.study, saved) for saved in calls.history(subject.study, _person(subject))]


def record(subject: Subject, edit: Edit, seen: int | None = None) -> None:
    """`seen` is the entry that the edit was made on. If there is a newer one, nothing is saved."""
    record_all(subject.study, np.array([subject.index]), edit, seen)


def record_all(
    study: Study, rows: Ints, edit: Edit, seen: int | None = None, others: Sequence[str] = ()
) -> None:
    """For these of `study.people`, and ids that it lacks. Only what the edit names is touched."""
    if study.versions()[0].number != study.version.number and not study.schema.having(Role.ID):
        raise UserError("There is a newer extract, and with no ids this entry would not reach it. Reload.")
    held = ledger(study)
    known = ~held.undecided[rows] | held.having(Status.POSITIVE)[rows]
    if edit.placement is Placement.ADDED and known.any():
        ids = listing(study.people.ids.iloc[rows[known]])
        raise UserError(f"A result is already known for {ids}, who cannot be added to the list.")
    people = _settings(study, rows) | dict.fromkeys(others, Setting())
    calls.change(study, people, lambda before: edited(before, edit, today()), seen)


def assign(study: Study, rows: Ints, most: int, name: str) -> None:
    """The first of these people who have no assignee; or, with no name, the first who have one."""
    held = ledger(study)
    taken = held.where(held.entries["assignee"] != "")[rows]
    if not len(rows := rows[taken != bool(name.strip())][:most]):
        raise UserError(f"{'Everyone' if name.strip() else 'Nobody'} on this list has an assignee.")
    record_all(study, rows, Edit(assignee=name))


def place_all(study: Study, listed: IdList, placement: Placement, why: str) -> str:
    """An id that the study lacks is kept too, for the extract that brings it. Gives what was done."""
    rows = np.flatnonzero(study.people.listed(listed.ids))
    # An id that is unknown to one practice may be another's.
    identified = bool(study.schema.having(Role.ID)) and study.viewer.practices is None
    others = sorted(set(listed.ids) - set(study.people.ids.iloc[rows])) if identified else []
    record_all(study, rows, Edit(placement=placement, why=why), others=others)
    kept = " They are kept, for any extract that brings them." * bool(listed.unknown and identified)
    done = f"{placement.words}: {counted(len(listed.ids) - len(listed.unknown), 'person', 'people')}."
    return f"{done} {listed.warning}{kept}".strip()


def _person(subject: Subject) -> str:
    return str(persons(subject.study, subject.row).iloc[0])


def _seen(study: Study, saved: Saved) -> Saved:
    return saved if study.viewer.contact_details else saved.model_copy(update={"note": ""})


def _settings(study: Study, rows: Ints) -> dict[str, Setting]:
    """An opt-out must be taken even while no risk can be given."""
    people, name = study.people.take(rows), study.schema.name_of(Role.PRACTICE)
    scored = study.model and not study.version.held
    risk = risks(study)[rows].tolist() if scored else [None] * len(rows)
    practice = people.frame[name].tolist() if name else [None] * len(rows)
    return {
        person: Setting(risk=own, practice=where if isinstance(where, str) else None)
        for person, own, where in zip(persons(study, people), risk, practice, strict=True)
    }
