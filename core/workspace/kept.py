"""Results of jobs, kept as files in a study's folder. Most are a cache, of which the oldest go."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from core.errors import UserError
from core.workspace.folder import PRIVATE_FOLDER
from core.workspace.study import Study

# For each folder of each study.
MOST_KEPT = 500
MOST_BYTES = 2**31


def keep(study: Study, path: Path, write: Callable[[Path], object], *, for_good: bool = False) -> None:
    """`write` is given a draft, which appears at `path` whole or not at all."""
    with study.workspace.draft() as folder:
        write(folder / path.name)
        with study.workspace.write():
            if not study.exists:
                raise UserError(f"'{study.record.name}' was deleted while it was being worked on.")
            path.parent.mkdir(PRIVATE_FOLDER, exist_ok=True)
            study.workspace.publish(folder / path.name, path)
            if not for_good:
                _forget_oldest(path.parent)


def _forget_oldest(folder: Path) -> None:
    newest_first, size = sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime), 0
    for count, entry in enumerate(newest_first, 1):
        size += entry.stat().st_size
        if count > MOST_KEPT or size > MOST_BYTES:
            with suppress(OSError):  # on Windows, while it is being read
                Path(entry).unlink()
