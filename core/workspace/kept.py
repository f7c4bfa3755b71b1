"""Results of jobs, kept as files in a study's folder. Most are a cache, of which the oldest go."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from core.errors import UserError
from core.workspace.folder import PRIVATE_FOLDER
from core.workspace.study import Study

# For each folder of each study.
MOST_KEPT = 500
MOST_BYTES, MOST_PUBLIC_BYTES = 2**31, 2**25
PINNED = "prepared.txt"
"""Names the demo's results that were made at build time, which stay."""


def keep(study: Study, path: Path, write: Callable[[Path], object], *, for_good: bool = False) -> None:
    """`write` is given a draft, which appears at `path` whole or not at all."""
    with study.workspace.draft() as folder:
        write(folder / path.name)
        with study.workspace.shared.write():
            if not study.exists:
                raise UserError(f"'{study.record.name}' was deleted while it was being worked on.")
            path.parent.mkdir(PRIVATE_FOLDER, exist_ok=True)
            study.workspace.publish(folder / path.name, path)
            if study.workspace.public:
                pinned = study.workspace.root / PINNED
                _forget_oldest(
                    path.parent,
                    MOST_PUBLIC_BYTES,
                    pinned.read_text("utf-8").split() if pinned.exists() else (),
                )
            elif not for_good:
                _forget_oldest(path.parent, MOST_BYTES, ())


def _forget_oldest(folder: Path, most_bytes: int, pinned: Collection[str]) -> None:
    entries = [entry for entry in os.scandir(folder) if entry.name not in pinned]
    newest_first, size = sorted(entries, key=lambda entry: -entry.stat().st_mtime), 0
    for count, entry in enumerate(newest_first, 1):
        size += entry.stat().st_size
        if count > MOST_KEPT or size > most_bytes:
            with suppress(OSError):  # on Windows, while it is being read
                Path(entry).unlink()
