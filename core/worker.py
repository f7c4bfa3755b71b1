"""The long-lived process that runs a workspace's jobs, one at a time."""

import gc
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import pyarrow as pa
from filelock import Timeout

from core.analysis import embedding, risks, trials
from core.analysis.labs import panels
from core.analysis.patterns import PATTERNS
from core.analysis.rules.searching import SEARCH
from core.base import Progress
from core.errors import UserError, trace_without_values
from core.workspace import accounts, jobs, memory
from core.workspace.folder import PUBLIC_DATABASE, Workspace
from core.workspace.jobs import State
from core.workspace.records import JobRecord, StudyRecord, VersionRecord
from core.workspace.study import Study
from core.workspace.supervisor import WORKER_LOCK, any_server
from core.workspace.viewer import OWNER

POLL_SECONDS = 0.2
LOCK_SECONDS = 2
IDLE_SECONDS = 10 * 60
"""Then it ends, which gives its memory back."""
PUBLIC_SECONDS = 180
"""For one job on the demo."""
NICENESS = 19
KEPT_BYTES = 2**29

TASKS: dict[str, Callable[[Study, str, Progress], object]] = {
    risks.TRAIN: lambda study, _arguments, progress: risks.train(study, progress),
    risks.RETRAIN: lambda study, _arguments, progress: risks.retrain(study, progress),
    trials.TRY: trials.work,
    embedding.EMBED: embedding.work,
    panels.MEASURE: panels.work,
    SEARCH.task: SEARCH.work,
    PATTERNS.task: PATTERNS.work,
}


class _CancelledError(Exception):
    pass


def run(workspace: Workspace, job: JobRecord) -> None:
    started = time.monotonic()

    def progress(share: float, message: str) -> None:
        if workspace.public and time.monotonic() - started > PUBLIC_SECONDS:
            raise UserError("This takes longer than the demo allows. Ask for less.")
        if not jobs.report(workspace, job, State.RUNNING, share, message):
            raise _CancelledError

    try:
        with workspace.read() as session:
            version = session.get_one(VersionRecord, job.version_id)
            study = Study(workspace, OWNER, session.get_one(StudyRecord, version.study_id), version)
        TASKS[job.task](study, job.arguments, progress)
    except _CancelledError:
        pass
    except UserError as error:
        jobs.report(workspace, job, State.FAILED, 0, str(error))
    except Exception as error:
        logging.getLogger(__name__).error("Job %s: %s", job.id, trace_without_values(error))
        jobs.report(workspace, job, State.FAILED, 0, "Something went wrong. The server's log says where.")
    else:
        jobs.report(workspace, job, State.DONE, 1, "Done")


def _let_go() -> None:
    """Of large tables, which the web process is about to hold as well."""
    if memory.held_bytes() > KEPT_BYTES:
        memory.forget_all()
        gc.collect()
        pa.default_memory_pool().release_unused()


def _end_with_servers(workspace: Workspace) -> None:
    """It outlives the web process that started it, for as long as there is another."""
    with suppress(OSError):  # the workspace may have gone
        while any_server(workspace):
            time.sleep(1)
    os._exit(0)


def _give_way() -> None:
    """To other people's requests. Someone who works alone is waiting for the job, so theirs does not."""
    if sys.platform == "linux":
        with suppress(OSError):  # some sandboxes do not allow it
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    if sys.platform != "win32":
        os.nice(NICENESS)


def main(database: Path) -> None:
    workspace = Workspace(database.parent, public=database.name == PUBLIC_DATABASE)
    if workspace.public or accounts.any_exist(workspace):
        _give_way()
    import_module("core.models.scorer")  # now, since the worker is often started before its first job
    threading.Thread(target=_end_with_servers, args=[workspace], daemon=True).start()
    # Unless another web process started its worker first.
    with suppress(Timeout), workspace.lock(WORKER_LOCK).acquire(timeout=LOCK_SECONDS):
        jobs.interrupt(workspace, State.RUNNING)
        last_worked = time.monotonic()
        while time.monotonic() - last_worked < IDLE_SECONDS:
            if job := jobs.claim(workspace):
                run(workspace, job)
                _let_go()
                last_worked = time.monotonic()
            else:
                time.sleep(POLL_SECONDS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
