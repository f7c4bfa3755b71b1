"""Starts the workspace's worker when there is work for it, and notices when it has died."""

import subprocess
import sys
import threading

from filelock import Timeout

from core.workspace import jobs
from core.workspace.folder import Workspace
from core.workspace.records import JobRecord
from core.workspace.study import Study

WORKER_LOCK = "worker"
STOP_SECONDS = 10


class Supervisor:
    """One in each web process. The worker holds a lock, so a workspace has one however many there are."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._guard = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None

    def submit(self, study: Study, task: str, arguments: str = "") -> None:
        self._revive()
        jobs.enqueue(study, task, arguments)

    def status(self, study: Study, task: str, arguments: str = "") -> JobRecord | None:
        job = jobs.latest(study, task, arguments)
        if job is None or job.state not in jobs.UNFINISHED:
            return job
        self._revive()
        return jobs.latest(study, task, arguments)

    def stop(self) -> None:
        if self.process is not None:
            self.process.communicate(timeout=STOP_SECONDS)
            self.process = None

    def _revive(self) -> None:
        with self._guard:
            if self.process is not None and self.process.poll() is None:
                return
            crashed = self.process is not None and self.process.returncode != 0
            self.stop()
            try:
                with self._workspace.lock(WORKER_LOCK).acquire(timeout=0):
                    # A worker that cannot even start must fail the waiting jobs too, or they wait for ever.
                    jobs.abandon(self._workspace, *(jobs.UNFINISHED if crashed else [jobs.State.RUNNING]))
            except Timeout:
                return
            # A fresh interpreter, because a fork hangs once OpenMP has run. -P keeps the current folder,
            # which may hold a `core` of its own, off the path. The pipe ends the worker with this process.
            command = [sys.executable, "-P", "-m", "core.worker", str(self._workspace.root)]
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
