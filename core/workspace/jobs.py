"""Long work as records, so that any web process can start it, watch it or cancel it."""

from enum import StrEnum

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session, aliased

from core.errors import UserError
from core.workspace.actor import Right
from core.workspace.folder import Workspace
from core.workspace.records import JobRecord
from core.workspace.study import Study

MOST_INTERRUPTIONS = 2
"""A job that has taken the worker down this often is not started again."""
MOST_FINISHED = 2_000
PUBLIC_LIMITS = {"asker": 6, "address": 12, "everyone": 40}
"""Unfinished jobs, on the public demo. One visitor can start five just by opening each page."""


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.QUEUED, State.RUNNING)


def latest(study: Study, task: str, arguments: str = "") -> JobRecord | None:
    with study.workspace.shared.read() as session:
        return session.scalar(
            select(JobRecord).where(*_same(study, task, arguments)).order_by(JobRecord.id.desc())
        )


def enqueue(study: Study, task: str, arguments: str = "") -> None:
    """Everyone who asks for the same work while it is under way shares one job."""
    actor = study.actor
    with study.workspace.shared.write() as session:
        if session.scalar(select(JobRecord.id).where(*_same(study, task, arguments), _unfinished())):
            return
        if study.workspace.public:
            _require_room(session, actor.key, actor.address)
        job = JobRecord(task=task, arguments=arguments, version_id=study.version.id, state=State.QUEUED)
        job.message, job.asker, job.address = "Waiting to start", actor.key, actor.address
        session.add(job)
        session.flush()
        session.execute(delete(JobRecord).where(JobRecord.id < job.id - MOST_FINISHED, ~_unfinished()))


def cancel(study: Study, task: str, arguments: str = "") -> None:
    """The worker stops at its next report of progress."""
    with study.workspace.shared.write() as session:
        for job in session.scalars(select(JobRecord).where(*_same(study, task, arguments), _unfinished())):
            if job.asker != study.actor.key and not study.actor.can(Right.MANAGE):
                raise UserError("Somebody else asked for this first, so it goes on.")
            job.state = State.CANCELLED


def withdraw(study: Study, task: str, job_id: int) -> None:
    """As if one had not asked for it, so that whoever still wants it starts it again."""
    with study.workspace.shared.write() as session:
        own = delete(JobRecord).filter_by(
            version_id=study.version.id, task=task, id=job_id, asker=study.actor.key
        )
        session.execute(own.where(_unfinished()))


def claim(workspace: Workspace) -> JobRecord | None:
    """The next job, now marked as running. Addresses take turns, and then those who ask from each."""
    other = aliased(JobRecord)
    served = select(func.coalesce(func.max(other.id), 0)).where(other.state != State.QUEUED)
    turns = (
        served.where(same).scalar_subquery()
        for same in (other.address == JobRecord.address, other.asker == JobRecord.asker)
    )
    waiting = select(JobRecord).filter_by(state=State.QUEUED).order_by(*turns, JobRecord.id).limit(1)
    with workspace.read() as session:
        if session.scalar(waiting) is None:
            return None
    with workspace.write() as session:
        if job := session.scalar(waiting):
            job.state = State.RUNNING
        return job


def report(workspace: Workspace, job: JobRecord, state: State, progress: float, message: str) -> bool:
    """Whether the job was still running, and so took the report."""
    with workspace.write() as session:
        running = update(JobRecord).filter_by(id=job.id, state=State.RUNNING).returning(JobRecord.id)
        return session.scalar(running.values(state=state, progress=progress, message=message)) is not None


def interrupt(workspace: Workspace, *states: State) -> None:
    """The jobs that a dead worker left in these states wait to start again, or else fail."""
    with workspace.write() as session:
        for job in session.scalars(select(JobRecord).where(JobRecord.state.in_(states))):
            job.interruptions += 1
            job.state, job.progress, job.message = State.QUEUED, 0, "Starting again"
            if job.interruptions >= MOST_INTERRUPTIONS:
                job.state, job.message = (
                    State.FAILED,
                    "The background worker stopped before it finished. Nothing was lost.",
                )


def _same(study: Study, task: str, arguments: str) -> tuple[ColumnElement[bool], ...]:
    return JobRecord.version_id == study.version.id, JobRecord.task == task, JobRecord.arguments == arguments


def _unfinished() -> ColumnElement[bool]:
    return JobRecord.state.in_(UNFINISHED)


def _require_room(session: Session, asker: str, address: str) -> None:
    waiting = session.execute(select(JobRecord.asker, JobRecord.address).where(_unfinished())).all()
    counts = {
        "asker": sum(job.asker == asker for job in waiting),
        "address": sum(job.address == address for job in waiting),
        "everyone": len(waiting),
    }
    if any(counts[whose] >= most for whose, most in PUBLIC_LIMITS.items()):
        raise UserError("The demo shares one worker, and it has enough to do. Try again in a minute.")
