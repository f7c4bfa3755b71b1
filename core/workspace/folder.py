"""The workspace on disk: a database, a folder for each study, a cache and locks."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import BaseFileLock, FileLock
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from core.errors import UserError
from core.workspace.database import Database
from core.workspace.memory import forget
from core.workspace.records import ModelRecord, VersionRecord

DATABASE, PUBLIC_DATABASE = "riskmap.sqlite", "demo.sqlite"
"""The names differ so that neither kind of workspace is ever opened as the other."""
FOLDERS = ("studies", "cache", "locks", "drafts", "uploads")
PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600
LOCK_POLL_SECONDS = 0.01


class Workspace:
    def __init__(self, root: Path, *, create: bool = False, public: bool = False) -> None:
        """A `public` one is the demo's. Everything that its visitors can add to is bounded."""
        self.root, self.public = root.expanduser().resolve(), public
        database, other = (self.root / name for name in (DATABASE, PUBLIC_DATABASE)[:: -1 if public else 1])
        if other.exists():
            held = "real data, which the demo never opens" if public else "the public demo"
            raise UserError(f"'{self.root}' holds {held}. Choose another folder.")
        if not (create or database.is_file()):
            raise UserError(
                f"There is no workspace in '{self.root}'. "
                "Start one with `riskmap import` or `riskmap examples`."
            )
        self._database = Database(database)
        try:
            self.root.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
            for name in FOLDERS:
                (self.root / name).mkdir(PRIVATE_FOLDER, exist_ok=True)
            with self.lock("database"):
                if not database.exists():
                    database.touch(PRIVATE_FILE)
                self._database.migrate()
        except (OSError, DatabaseError) as error:
            reason = error.strerror if isinstance(error, OSError) else error.orig
            raise UserError(f"Cannot open the workspace in '{self.root}': {reason}.") from error

    @staticmethod
    def exists(root: Path) -> bool:
        return (root.expanduser() / DATABASE).is_file()

    @property
    def database(self) -> Database:
        return self._database

    @property
    def shared(self) -> "Workspace":
        """Where jobs and unnamed cohorts go. It is itself, but for a visitor's sandbox."""
        return self

    def read(self) -> Session:
        return self.database.read()

    def write(self) -> AbstractContextManager[Session]:
        """One transaction that holds the write lock from its start, so that a check and a change are one."""
        return self.database.write()

    def take_prepared(self, kind: type[VersionRecord] | type[ModelRecord], **having: object) -> bool:
        """Whether such a record was made beforehand, and has now been taken. Only a sandbox has any."""
        return False

    def lock(self, name: str, *, thread_local: bool = True) -> BaseFileLock:
        """Shared between processes, and released by the system when its holder dies."""
        path = self.locks_folder / name
        return FileLock(path, mode=PRIVATE_FILE, thread_local=thread_local, poll_interval=LOCK_POLL_SECONDS)

    @cached_property
    def secret(self) -> str:
        """Made on first use, for all the web processes to sign cookies with. No backup holds it."""
        path = self.root / "secret"
        with self.lock("secret"):
            if not path.exists():
                with self.draft() as folder:
                    (folder / path.name).write_text(secrets.token_hex(32), "ascii")
                    self.publish(folder / path.name, path)
        return path.read_text("ascii")

    @property
    def locks_folder(self) -> Path:
        return self.root / "locks"

    @property
    def cache_folder(self) -> Path:
        return self.root / "cache"

    @property
    def drafts_folder(self) -> Path:
        return self.root / "drafts"

    @property
    def uploads_folder(self) -> Path:
        return self.root / "uploads"

    def path(self, study_id: str, name: str) -> Path:
        return self.root / "studies" / study_id / name

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A folder to write in. Whatever has not been published by the end is removed."""
        with tempfile.TemporaryDirectory(dir=self.drafts_folder) as folder:
            yield Path(folder)

    def publish(self, draft: Path, target: Path) -> None:
        """Put a finished file or folder in place, whole and on disk, before a record points to it."""
        for file in draft.iterdir() if draft.is_dir() else [draft]:
            with file.open("r+b") as opened:
                os.fsync(opened.fileno())
            file.chmod(PRIVATE_FILE)
        target.parent.mkdir(PRIVATE_FOLDER, exist_ok=True)
        draft.replace(target)

    def purge(self, study_id: str) -> None:
        """Remove every trace of a study whose records are gone."""
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path(study_id, ""))
        # An entry's name does not say whose it is, and the others' can be computed again.
        for entry in self.cache_folder.iterdir():
            entry.unlink(missing_ok=True)
        forget(study_id)
        # Deleted records stay readable in the write-ahead log until it is emptied.
        with closing(self.database.engine.raw_connection()) as connection:
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
