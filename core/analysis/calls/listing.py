"""Who is on the call list, in which order, and what is shown of each."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from core.analysis.calls.ledger import Ledger, callable_now, ledger
from core.analysis.calls.line import Line, at_capacity, in_force, order
from core.analysis.calls.reasons import main_reasons
from core.analysis.risks import risks
from core.analysis.selection import members
from core.base import Frozen, Ints, Mask
from core.data.cohort import Cohort
from core.data.columns import Column, Role
from core.errors import UserError
from core.screening.entries import TESTED, Placement, Status
from core.workspace.calls import Saved
from core.workspace.records import today
from core.workspace.study import Study

View = Literal["to-call", "booked", "done", "excluded"]
VIEWS: dict[View, str] = {"to-call": "To call", "booked": "Booked", "done": "Done", "excluded": "Excluded"}
UNASSIGNED = "-"


class Narrowing(Frozen):
    """It holds nothing of a patient, so it can stand in an address."""

    view: View = "to-call"
    practice: str | None = None
    assignee: str | None = None
    """A name, or UNASSIGNED."""
    due: bool = False
    """Whether to leave out those whose call-back date is still to come."""
    capacity: int | None = None
    """In place of the threshold: the most people to list."""


@dataclass(frozen=True)
class CallList:
    study: Study
    line: Line
    views: dict[View, Mask]
    """Over `study.people`."""
    rows: Ints
    """Those of the chosen view, in the order to call them."""


def call_list(study: Study, cohort: Cohort, narrowing: Narrowing, search: str = "") -> CallList:
    line, held = in_force(study), ledger(study)
    try:
        rank = order(study, line)
    except UserError as error:
        if study.version.held:
            raise
        raise UserError(
            f"The policy cannot be applied, so there is no list. {error} Adopt another."
        ) from None
    chosen = members(study, cohort) & in_practice(study, narrowing.practice)
    waiting, excluded = chosen & callable_now(study), chosen & held.excluded
    added = waiting & held.where(held.entries["placement"] == Placement.ADDED)
    if narrowing.capacity is not None:
        line = at_capacity(line, rank, waiting & ~added, narrowing.capacity - int(added.sum()))
    booked = chosen & ~excluded & held.having(Status.BOOKED)
    views: dict[View, Mask] = {
        "to-call": waiting & ((rank >= line.cut) | added),
        "booked": booked & held.undecided,
        "done": (chosen & ~excluded & held.having(Status.DECLINED, *TESTED)) | (booked & ~held.undecided),
        "excluded": excluded,
    }
    kept = _kept(study, held, narrowing, search)
    views = {view: views[view] & kept for view in get_args(View)}
    rows = np.flatnonzero(views[narrowing.view])
    return CallList(study, line, views, rows[np.argsort(-rank[rows], kind="stable")][: narrowing.capacity])


def in_practice(study: Study, practice: str | None) -> Mask:
    if practice is None:
        return np.ones(len(study.people), dtype=bool)
    if (name := study.schema.name_of(Role.PRACTICE)) is None:
        raise UserError("This study has no column for the practice.")
    return np.asarray(study.people.frame[name] == study.schema.column(name).level(practice))


def practices(study: Study) -> list[str]:
    """Those that have anybody whom the viewer may see."""
    name = study.schema.name_of(Role.PRACTICE)
    counts = study.people.frame[name].value_counts(sort=False) if name else pd.Series()
    return [str(level) for level, count in counts.items() if count]


def assignees(study: Study) -> list[str]:
    held = ledger(study)
    named = held.entries["assignee"].iloc[held.place[held.place >= 0]]
    return sorted(set(named) - {""}, key=str.casefold)


def shown_columns(study: Study, line: Line) -> list[Column]:
    """Those of the extract that go with a name."""
    score = [study.schema.column(line.score)] if line.score else []
    return [*score, *study.schema.having(Role.PRACTICE), *study.schema.having(Role.CONTACT)]


def entries_of(study: Study, rows: Ints) -> pd.DataFrame:
    """A `Saved` for each, as a row. A note may hold a phone number, so it goes with the contact details."""
    held = ledger(study)
    blank = pd.DataFrame([dict(Saved())], dtype=object)
    found = pd.concat([held.entries[blank.columns].astype(object), blank], ignore_index=True)
    found = found.iloc[held.place[rows]].reset_index(drop=True)
    return found.where(found.notna(), None).assign(**({} if study.viewer.contact_details else {"note": ""}))


def details(found: CallList, rows: Ints) -> pd.DataFrame:
    """`id`, `risk` and `reasons`. With a score in force, the model has no say in why they are listed."""
    study = found.study
    return pd.DataFrame(
        {
            "id": study.people.ids.iloc[rows].array,
            "risk": risks(study)[rows] if study.model else np.nan,
            "reasons": main_reasons(study, rows) if found.line.score is None else [[] for _ in rows],
        }
    )


def _kept(study: Study, held: Ledger, narrowing: Narrowing, search: str) -> Mask:
    kept, entries = np.ones(len(study.people), dtype=bool), held.entries
    if narrowing.assignee is not None:
        name = "" if narrowing.assignee == UNASSIGNED else narrowing.assignee
        kept &= held.where(entries["assignee"].astype("str").str.casefold() == name.casefold(), not name)
    if narrowing.due:
        kept &= ~held.where(pd.to_datetime(entries["call_back"]) > pd.Timestamp(today()))
    if search.strip():
        kept &= matching(study, search)
    return kept


def matching(study: Study, search: str) -> Mask:
    """Those whose id or contact details hold every word."""
    people = study.people
    texts = [people.ids, *(people.frame[c.name].astype("str") for c in study.schema.having(Role.CONTACT))]
    found = np.ones(len(people), dtype=bool)
    for word in search.split()[:5]:
        found &= np.any(
            [text.str.contains(word, case=False, regex=False, na=False) for text in texts], axis=0
        )
    return found
