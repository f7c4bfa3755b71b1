"""The long-lived process that runs a workspace's jobs, one at a time."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from filelock import Timeout

from core.analysis import embedding, risks, trials
from core.analysis.labs import panels
from core.analysis.patterns import PATTERNS
from core.analysis.rules.searching import SEARCH
from core.base import Progress
from core.errors import UserError, trace_without_values
from core.workspace import jobs
from core.workspace.folder import Workspace
from core.workspace.jobs import State
from core.workspace.records import JobRecord, StudyRecord, VersionRecord
from core.workspace.study import Study
from core.workspace.supervisor import WORKER_LOCK
from core.workspace.viewer import OWNER

POLL_SECONDS = 0.2
LOCK_SECONDS = 2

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
    def progress(share: float, message: str) -> None:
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


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main(root: Path) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    workspace = Workspace(root)
    try:
        with workspace.lock(WORKER_LOCK).acquire(timeout=LOCK_SECONDS):
            jobs.abandon(workspace, State.RUNNING)
            while True:
                if job := jobs.claim(workspace):
                    run(workspace, job)
                else:
                    time.sleep(POLL_SECONDS)
    except Timeout:
        return  # another web process started its worker first


if __name__ == "__main__":
    main(Path(sys.argv[1]))
