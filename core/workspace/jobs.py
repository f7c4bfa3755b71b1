"""Long work as records, so that any web process can start it, watch it or cancel it."""

from enum import StrEnum

from sqlalchemy import delete, select, update

from core.workspace.folder import Workspace
from core.workspace.records import JobRecord
from core.workspace.study import Study


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.QUEUED, State.RUNNING)


def latest(study: Study, task: str, arguments: str = "") -> JobRecord | None:
    with study.workspace.read() as session:
        query = select(JobRecord).filter_by(version_id=study.version.id, task=task, arguments=arguments)
        return session.scalar(query.order_by(JobRecord.id.desc()))


def enqueue(study: Study, task: str, arguments: str = "") -> None:
    """Everyone who asks for the same work while it is under way shares one job."""
    with study.workspace.write() as session:
        same = select(JobRecord).filter_by(version_id=study.version.id, task=task, arguments=arguments)
        if session.scalar(same.where(JobRecord.state.in_(UNFINISHED))) is None:
            session.add(
                JobRecord(
                    task=task,
                    arguments=arguments,
                    version_id=study.version.id,
                    state=State.QUEUED,
                    message="Waiting to start",
                )
            )


def cancel(study: Study, task: str, arguments: str = "") -> None:
    """The worker stops at its next report of progress."""
    with study.workspace.write() as session:
        same = update(JobRecord).filter_by(version_id=study.version.id, task=task, arguments=arguments)
        session.execute(same.where(JobRecord.state.in_(UNFINISHED)).values(state=State.CANCELLED))


def withdraw(study: Study, task: str, job_id: int) -> None:
    """As if it had not been asked for, so that whoever still wants it starts it again."""
    with study.workspace.write() as session:
        same = delete(JobRecord).filter_by(version_id=study.version.id, task=task, id=job_id)
        session.execute(same.where(JobRecord.state.in_(UNFINISHED)))


def claim(workspace: Workspace) -> JobRecord | None:
    """The oldest waiting job, now marked as running."""
    waiting = select(JobRecord).filter_by(state=State.QUEUED).order_by(JobRecord.id)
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


def abandon(workspace: Workspace, *states: State) -> None:
    """Fail the jobs that a dead worker left in these states."""
    with workspace.write() as session:
        message = "The background worker stopped before it finished. Nothing was lost."
        session.execute(
            update(JobRecord).where(JobRecord.state.in_(states)).values(state=State.FAILED, message=message)
        )
