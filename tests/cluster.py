"""A real Dask scheduler and its workers, as processes on loopback."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from distributed import Client

from tests.support import free_port

DASK = str(Path(sys.executable).with_name("dask"))


@contextmanager
def cluster(folder, workers, *, scheme="tcp"):
    """The address, a client, and the workers by name. None is started again if it dies."""
    address = f"{scheme}://127.0.0.1:{free_port()}"
    quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [DASK, "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *quiet]
    commands = {
        "scheduler": [DASK, "scheduler", "--host", address, *quiet],
        **{f"w{k}": [*worker, "--name", f"w{k}"] for k in range(workers)},
    }
    with (folder / "dask.log").open("w") as log:
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
        started = {
            name: subprocess.Popen(command, stdout=log, stderr=log, cwd=folder, env=environment)
            for name, command in commands.items()
        }
    try:
        with Client(address, timeout=90, set_as_default=False) as client:
            if workers:
                client.wait_for_workers(workers, timeout=90)
            yield address, client, started
    finally:
        for process in started.values():
            process.kill()
            process.wait()
