"""Adopting a policy, after seeing whom it would bring onto the call list and whom it would take off."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sqlalchemy import func, select

from core import phrasing
from core.analysis.calls.ledger import callable_now, ledger
from core.analysis.calls.line import Line, flagged, in_force, line_of, model_numbered, order, score_named
from core.analysis.refresh.external import is_selective
from core.analysis.sharing import doubts_about
from core.base import Ints, Mask
from core.errors import UserError
from core.evaluation.confusion import Confusion, sweep
from core.screening.entries import MAX_NOTE, Placement
from core.workspace import audit
from core.workspace.actor import Right
from core.workspace.records import ModelRecord, Origin, PolicyRecord, local
from core.workspace.study import Study


@dataclass(frozen=True)
class Preview:
    line: Line
    counts: Confusion
    before: Confusion | None
    """None where there is no list to compare with."""
    enter: Ints
    leave: Ints
    """Among `study.people`, highest first."""
    listed: int
    doubts: list[str]
    """Why the model may not suit this version's values."""
    measured: bool
    """Whether this version's outcomes can say how many cases a line finds."""

    @property
    def sentence(self) -> str:
        if self.before is None:
            return f"The list would have {phrasing.people(self.listed)}."
        if not (len(self.enter) or len(self.leave)):
            return f"The list would keep the same {phrasing.people(self.listed)}."
        enter, leave = (
            phrasing.people(len(rows)) if len(rows) else "nobody" for rows in (self.enter, self.leave)
        )
        return (
            f"{enter.capitalize()} would enter the list and {leave} would leave, "
            f"which makes {self.listed:,} to call."
        )


def policies(study: Study) -> list[PolicyRecord]:
    """Newest first."""
    query = select(PolicyRecord).filter_by(study_id=study.record.id).order_by(PolicyRecord.number.desc())
    with study.workspace.read() as session:
        return list(session.scalars(query))


def earlier(study: Study, number: int) -> Line:
    for policy in policies(study):
        if policy.number == number:
            return line_of(study, policy)
    raise UserError(f"'{study.record.name}' has no policy {number}.")


def model_words(study: Study, model: ModelRecord) -> str:
    version = next(v.number for v in study.versions() if v.id == model.version_id)
    how: dict[str, str] = {
        Origin.TRAINED: f"trained on version {version}",
        Origin.RECALIBRATED: f"model {study.root_of(model).number} recalibrated to version {version}",
        Origin.IMPORTED: f"imported on {phrasing.day(local(model.created))}",
    }
    return f"Model {model.number}: {how[model.origin]}"


def checked(study: Study, line: Line) -> Line:
    if line.score is not None:
        return line.model_copy(update={"model": None, "score": score_named(study, line.score).name})
    if not 0 <= line.threshold <= 1:
        raise UserError("A threshold is a risk from 0 to 100%. In a command, write 0.2 for 20%.")
    return line.model_copy(update={"lower_is_riskier": False})


def preview(study: Study, line: Line) -> Preview:
    line, held, waiting = checked(study, line), ledger(study), callable_now(study)
    added = held.where(held.entries["placement"] == Placement.ADDED)

    def counts(own: Line) -> Confusion:
        everyone = np.ones(len(waiting), dtype=bool)
        return sweep(study.people, order(study, own).clip(-1e300), everyone, np.array([own.cut]), waiting)[0]

    def listed(own: Line) -> Mask:
        return waiting & (flagged(study, own) | added)

    after, rank = listed(line), order(study, line)
    try:
        now, before = listed(in_force(study)), counts(in_force(study))
    except UserError:
        now, before = np.zeros_like(after), None
    enter, leave = (np.flatnonzero(side) for side in (after & ~now, now & ~after))
    enter, leave = (rows[np.argsort(-rank[rows], kind="stable")] for rows in (enter, leave))
    model = None if line.score else model_numbered(study, line.model)
    # The active model's were raised when the version came.
    doubts = doubts_about(study, model) if model and model.id != study.model_key else []
    measured = bool(study.people.case.any()) and not is_selective(study)
    return Preview(line, counts(line), before, enter, leave, int(after.sum()), doubts, measured)


def moved(study: Study, line: Line, rows: Ints) -> pd.DataFrame:
    """The `id` of each of these people, and their `risk` or `score` under the line."""
    values = study.people.frame[line.score].to_numpy() if line.score else order(study, line)
    return pd.DataFrame({"id": study.people.ids.iloc[rows], "score" if line.score else "risk": values[rows]})


def adopt(
    study: Study, line: Line, reason: str, *, seen: int | None, accept_shift: bool = False
) -> PolicyRecord:
    """`seen` is the policy that it is meant to replace. If there is a newer one, nothing is adopted."""
    study.actor.require(Right.ADOPT)
    if not 0 < len(reason := reason.strip()) <= MAX_NOTE:
        raise UserError(f"Give the reason for this policy, in up to {MAX_NOTE:,} characters.")
    if study.versions()[0].number != study.version.number:
        raise UserError("There is a newer extract. Reload, and see what the policy would do to that one.")
    found = preview(study, line)
    if found.doubts and not accept_shift:
        raise UserError(
            f"The model may not suit this study: {'; '.join(found.doubts)}. Confirm that it does."
        )
    line = found.line
    record = PolicyRecord(
        study_id=study.record.id,
        number=(seen or 0) + 1,
        model_id=None if line.score else model_numbered(study, line.model).id,
        **line.model_dump(exclude={"model"}),
        reason=reason,
        author=study.actor.name,
    )
    with study.workspace.write() as session:
        last = session.scalar(select(func.max(PolicyRecord.number)).filter_by(study_id=study.record.id))
        if last != seen:
            raise UserError("Somebody has just adopted another policy. Reload, and look at that one first.")
        session.add(record)
        audit.add(
            session,
            study.actor,
            audit.Action.POLICY,
            f"policy {record.number}: {line.words}",
            study.record.name,
        )
    return record
