"""The table inside a gzip or zip file, unpacked up to the limit."""

import gzip
import zipfile
from collections.abc import Collection
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from typing import IO

from core.base import Progress
from core.errors import UserError
from core.reading.limits import check_size
from core.reading.options import Reading

SUFFIXES = (".gz", ".zip")
BLOCK_BYTES = 2**22
MOST_RATIO = 1_032
"""The best that deflate can do."""
_ENCRYPTED = 0x1


def unpack(
    path: Path, name: str, folder: Path, readable: Collection[str], reading: Reading, progress: Progress
) -> tuple[Path, str]:
    """The table as a file in `folder`, and its own name. No name from the archive becomes a path."""
    if path.suffix.lower() == ".gz":
        inner = name[: -len(".gz")]
        with path.open("rb") as packed:
            # The last four bytes give the size, but only up to 4 GB, so it is counted again below.
            packed.seek(max(0, path.stat().st_size - 4))
            size = int.from_bytes(packed.read(4), "little")
        if size <= MOST_RATIO * path.stat().st_size:  # else the file is cut short, which reading will show
            check_size(name, size, unpacked=True)
        with gzip.open(path) as source:
            return copy_within_limit(source, size, name, _target(folder, inner), progress), inner

    with zipfile.ZipFile(path) as archive:
        files = [part for part in archive.infolist() if _is_table(part, readable)]
        short = {PurePosixPath(part.filename).name: part for part in files}
        tables = short if len(short) == len(files) else {part.filename: part for part in files}
        inner = reading.choose(name, list(tables))
        part = tables[inner]
        if part.flag_bits & _ENCRYPTED:
            raise UserError(f"'{name}' is locked with a password. Unpack it first.")
        check_size(name, part.file_size, unpacked=True)
        with archive.open(part) as source:
            return copy_within_limit(source, part.file_size, name, _target(folder, inner), progress), inner


def _is_table(part: zipfile.ZipInfo, readable: Collection[str]) -> bool:
    path = PurePosixPath(part.filename)
    beside_the_data = path.name.lower().startswith((".", "~$", "readme", "licen"))
    return not part.is_dir() and not beside_the_data and path.suffix.lower() in readable


def _target(folder: Path, inner: str) -> Path:
    return folder / f"table{PurePosixPath(inner).suffix}"


def copy_within_limit(
    source: IO[bytes] | BufferedIOBase, size: int, name: str, target: Path, progress: Progress
) -> Path:
    with target.open("wb") as copy:
        while block := source.read(BLOCK_BYTES):
            check_size(name, copy.tell() + len(block), unpacked=True)
            progress(min(1, copy.tell() / max(1, size)), f"Unpacking {name}")
            copy.write(block)
    return target
