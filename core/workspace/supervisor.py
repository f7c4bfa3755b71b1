"""Starts the workspace's worker when there is work for it, and notices when it has died."""

import subprocess
import sys
import threading
from contextlib import suppress
from uuid import uuid4

from filelock import Timeout

from core.errors import UserError
from core.workspace import jobs
from core.workspace.folder import Workspace
from core.workspace.records import JobRecord
from core.workspace.study import Study

WORKER_LOCK, SERVER_LOCK = "worker", "server-"
STOP_SECONDS = 10


class Supervisor:
    """One in each web process. The worker holds a lock, so a workspace has one however many there are."""

    def __init__(self, workspace: Workspace, *, enabled: bool = True) -> None:
        self._workspace, self._enabled = workspace, enabled
        self._guard = threading.Lock()
        self._presence = workspace.lock(f"{SERVER_LOCK}{uuid4().hex}", thread_local=False)
        with workspace.lock("servers"):
            self._presence.acquire()
        self.process: subprocess.Popen[bytes] | None = None

    def submit(self, study: Study, task: str, arguments: str = "") -> None:
        if not self._enabled:
            raise UserError(
                "This server is too small to work out anything new. Remove the filters and settings."
            )
        self._revive()
        jobs.enqueue(study, task, arguments)

    def expect_work(self) -> None:
        """Lets the worker import its libraries while the user is busy with something else."""
        if self._enabled:
            self._revive()

    def status(self, study: Study, task: str, arguments: str = "") -> JobRecord | None:
        job = jobs.latest(study, task, arguments)
        if job is None or job.state not in jobs.UNFINISHED or not self._enabled:
            return job if self._enabled else None
        self._revive()
        return jobs.latest(study, task, arguments)

    def stop(self) -> None:
        """The worker ends too, unless another web process is there."""
        self._presence.release()
        if self.process is not None:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(STOP_SECONDS)

    def _revive(self) -> None:
        with self._guard:
            if self.process is not None and self.process.poll() is None:
                return
            # One that was killed has a negative code.
            crashed, self.process = self.process is not None and self.process.returncode > 0, None
            try:
                with self._workspace.lock(WORKER_LOCK).acquire(timeout=0):
                    # A worker that cannot even start must fail the waiting jobs too, or they wait for ever.
                    jobs.interrupt(self._workspace, *(jobs.UNFINISHED if crashed else [jobs.State.RUNNING]))
            except Timeout:
                return
            # A fresh interpreter, because a fork hangs once OpenMP has run. -P keeps the current folder,
            # which may hold a `core` of its own, off the path. In a session of its own, Linux would give
            # it an equal share of the processors, however low its priority.
            command = [sys.executable, "-P", "-m", "core.worker", str(self._workspace.database.path)]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0)


def any_server(workspace: Workspace) -> bool:
    """Whether some web process is alive. The system releases the lock of one that is not."""
    with workspace.lock("servers"):
        for path in workspace.locks_folder.glob(f"{SERVER_LOCK}*"):
            try:
                workspace.lock(path.name).acquire(timeout=0).lock.release()
            except Timeout:
                return True
            path.unlink(missing_ok=True)
    return False
