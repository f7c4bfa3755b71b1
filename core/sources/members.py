"""The files of an export, alike whether it is a folder, a zip or one file, and gzipped or not."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from core.errors import UserError

_DAMAGE = (OSError, EOFError, NotImplementedError, RuntimeError, zipfile.BadZipFile, zlib.error)
"""A zip that is locked with a password raises RuntimeError."""


@dataclass(frozen=True)
class Member:
    name: str
    """Its path within the export."""
    size: int
    stored: Callable[[], IO[bytes]]
    path: Path | None = None
    """Where it is on the disk, unless it is in a zip."""

    @property
    def plain_name(self) -> PurePosixPath:
        return PurePosixPath(self.name.lower().removesuffix(".gz"))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Unpacked as it is read. Damage met on the way becomes a message."""
        try:
            with ExitStack() as stack:
                stream = stack.enter_context(self.stored())
                if self.name.lower().endswith(".gz"):
                    stream = cast(IO[bytes], stack.enter_context(gzip.open(stream)))
                yield stream
        except _DAMAGE as error:
            raise UserError(f"Cannot read '{self.name}': {error}") from error


@contextmanager
def members(path: Path, name: str) -> Iterator[list[Member]]:
    """In order of name, without hidden files. `name` is what the user calls the export."""
    with ExitStack() as stack:
        if path.is_dir():
            found = [_file(p, p.relative_to(path).as_posix()) for p in path.rglob("*") if p.is_file()]
        elif not path.is_file():
            raise UserError(f"There is no file '{path}'.")
        elif path.suffix.lower() == ".zip":
            try:
                archive = stack.enter_context(zipfile.ZipFile(path))
            except _DAMAGE as error:
                raise UserError(f"Cannot read '{name}': {error}") from error
            found = [
                Member(part.filename.replace("\\", "/"), part.file_size, partial(archive.open, part))
                for part in archive.infolist()
                if not part.is_dir()
            ]
        else:
            found = [_file(path, name)]
        shown = (m for m in found if not any(p.startswith((".", "~$")) for p in m.plain_name.parts))
        yield sorted(shown, key=lambda member: member.name)


def _file(path: Path, name: str) -> Member:
    return Member(name, path.stat().st_size, lambda: path.open("rb"), path)
