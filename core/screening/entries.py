"""One person's entry on the call list, and how an edit changes it."""

from datetime import date
from enum import StrEnum
from typing import Any

from core.base import Frozen
from core.errors import UserError

MAX_NOTE, MAX_NAME = 2_000, 80
MAX_ATTEMPTS = 999
CALL_BACK_DAYS = (-366, 3 * 366)
"""From today. Beyond them, the year was mistyped."""
RECALL_MONTHS, MAX_RECALL_MONTHS = 12, 120


class Status(StrEnum):
    TO_CALL = "to-call"
    NO_ANSWER = "no-answer"
    WRONG_NUMBER = "wrong-number"
    BOOKED = "booked"
    DECLINED = "declined"
    NEGATIVE = "negative"
    POSITIVE = "positive"

    @property
    def words(self) -> str:
        tested = self in TESTED
        return f"Tested {self}" if tested else self.replace("-", " ").capitalize()


class Placement(StrEnum):
    """What decides whether someone is listed. All but the first two keep them off, in every extract."""

    BY_RISK = "by-risk"
    ADDED = "added"
    OPTED_OUT = "opted-out"
    MOVED = "moved"
    DIED = "died"
    PALLIATIVE = "palliative"
    REMOVED = "removed"

    @property
    def words(self) -> str:
        return self.replace("-", " ").capitalize()


OPEN = (Status.TO_CALL, Status.NO_ANSWER, Status.WRONG_NUMBER)
CALLS = (Status.NO_ANSWER, Status.WRONG_NUMBER, Status.BOOKED, Status.DECLINED)
"""Recording one of these counts an attempt."""
TESTED = (Status.NEGATIVE, Status.POSITIVE)
RESTING = (Status.DECLINED, Status.NEGATIVE)
"""Until the recall interval has passed."""
EXCLUSIONS = tuple(Placement)[2:]


class Entry(Frozen):
    round: int = 1
    """Each recall starts another, and each counts towards yield."""
    status: Status = Status.TO_CALL
    since: date | None = None
    attempts: int = 0
    call_back: date | None = None
    assignee: str = ""
    note: str = ""
    placement: Placement = Placement.BY_RISK
    why: str = ""
    """Of the placement."""


class Edit(Frozen):
    """Only the fields that are given change."""

    status: Status | None = None
    attempts: int | None = None
    call_back: date | None = None
    assignee: str = ""
    note: str = ""
    placement: Placement = Placement.BY_RISK
    why: str = ""


def edited(entry: Entry, edit: Edit, today: date) -> Entry:
    changes: dict[str, Any] = {name: getattr(edit, name) for name in edit.model_fields_set}
    changes = {name: value.strip() if type(value) is str else value for name, value in changes.items()}
    if changes.get("placement", entry.placement) is not entry.placement:
        changes.setdefault("why", "")
    if entry.status is Status.POSITIVE and edit.status in CALLS:
        raise UserError("They tested positive. If that was a slip, put them back to call first.")
    if edit.placement is Placement.ADDED and entry.status in RESTING and edit.status is None:
        entry = entry.model_copy(update={"round": entry.round + 1, "status": Status.TO_CALL, "attempts": 0})
    changes["status"] = edit.status or entry.status
    changes["attempts"] = entry.attempts + (edit.status in CALLS) if edit.attempts is None else edit.attempts
    if edit.status:
        # A call-back date is for the call that has now been made.
        changes = {"since": today, "call_back": None} | changes
    after = entry.model_copy(update=changes)
    _check(after, today if edit.call_back else None)
    return after


def _check(entry: Entry, today: date | None) -> None:
    if entry.placement in (Placement.ADDED, Placement.REMOVED) and not entry.why:
        raise UserError(f"Say why this person is {entry.placement}.")
    if max(len(entry.note), len(entry.why)) > MAX_NOTE or len(entry.assignee) > MAX_NAME:
        raise UserError(f"A note or a reason has up to {MAX_NOTE:,} characters, and a name up to {MAX_NAME}.")
    if not 0 <= entry.attempts <= MAX_ATTEMPTS:
        raise UserError(f"Attempts are a whole number from 0 to {MAX_ATTEMPTS}.")
    earliest, latest = CALL_BACK_DAYS
    if today and entry.call_back and not earliest <= (entry.call_back - today).days <= latest:
        raise UserError(f"Check the year of the call-back date, {entry.call_back}.")
