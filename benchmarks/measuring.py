"""Clocks, a gauge of memory, and a folder to run Riskmap in."""

import compileall
import json
import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import psutil

from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from core.workspace.study import Study
from tests.support import RISKMAP, serving

LONG_MS = 900_000


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def shown(duration: float) -> str:
    return f"{duration:.{int(duration < 100)}f} s" if duration >= 1 else f"{1000 * duration:.0f} ms"


def print_columns(columns: dict[str, dict[str, str]]) -> None:
    print("| |", " | ".join(columns), "|\n|---|" + "---|" * len(columns))
    for label, figures in pd.DataFrame(columns).fillna("").iterrows():
        print(f"| {label} |", " | ".join(figures), "|")
    print(flush=True)


@contextmanager
def watching_memory() -> Iterator[list[float]]:
    """Ten times a second, the megabytes resident in all the Python processes that this one started."""
    seen, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            with suppress(psutil.Error):
                started = psutil.Process().children(recursive=True)
                ours = (p for p in started if Path(p.exe()).name.startswith("python"))
                seen.append(sum(process.memory_info().rss for process in ours) / 2**20)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield seen
    finally:
        done.set()


@dataclass(frozen=True)
class Bench:
    """Its study is `s`, in the workspace `w`."""

    folder: Path

    def run(self, command: str, workspace: str = "w") -> dict:
        words = [RISKMAP, *shlex.split(command), "--workspace", workspace, "--json"]
        ended = subprocess.run(words, cwd=self.folder, capture_output=True, text=True)
        assert not ended.returncode, f"{command}: {ended.stderr}"
        return json.loads(ended.stdout)

    def time(self, command: str, workspace: str = "w") -> float:
        return seconds(lambda: self.run(command, workspace))

    def add(self, table: pd.DataFrame) -> None:
        """All its columns but `outcome` must be predictors, as they are for a peer."""
        table.to_csv(self.folder / "people.csv", index=False)
        columns = self.run("import people.csv --study s --outcome outcome")["columns"]
        assert sum(column["role"] == "predictor" for column in columns) == table.shape[1] - 1

    @property
    def study(self) -> Study:
        return Scope(Workspace(self.folder / "w")).study("s")

    def serving(self, workspace: str = "w") -> AbstractContextManager[str]:
        command = [RISKMAP, "serve", "--port", "0", "--workspace", str(self.folder / workspace)]
        return serving(command, self.folder / "log")


@contextmanager
def new_bench() -> Iterator[Bench]:
    for package in ("app", "core", "pages"):  # as an install does, whatever PYTHONDONTWRITEBYTECODE says
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    # The job worker outlives its server by a moment, and may still be writing.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        yield Bench(Path(name))
