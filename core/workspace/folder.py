"""The workspace on disk: a database, a folder for each study, a cache and locks."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock
from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session, sessionmaker

from core.errors import UserError
from core.workspace.memory import forget
from core.workspace.records import REVISION

DATABASE = "riskmap.sqlite"
FOLDERS = ("studies", "cache", "locks", "drafts", "uploads")
MIGRATIONS = Path(__file__).with_name("migrations")
PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600
BUSY_SECONDS = 30


class Workspace:
    def __init__(self, root: Path, *, create: bool = False) -> None:
        self.root = root.expanduser().resolve()
        database = self.root / DATABASE
        if not create and not self.exists(root):
            raise UserError(
                f"There is no workspace in '{self.root}'. "
                "Start one with `riskmap import` or `riskmap examples`."
            )
        self.engine = create_engine(
            URL.create("sqlite", database=str(database)),
            connect_args={"timeout": BUSY_SECONDS},
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", _on_connect)
        event.listen(self.engine, "begin", _on_begin)
        self._read = sessionmaker(self.engine, expire_on_commit=False)
        self._write = sessionmaker(self.engine.execution_options(writing=True), expire_on_commit=False)
        try:
            self.root.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
            for name in FOLDERS:
                (self.root / name).mkdir(PRIVATE_FOLDER, exist_ok=True)
            with self.lock("database"):
                if not database.exists():
                    database.touch(PRIVATE_FILE)
                self._migrate()
        except (OSError, DatabaseError) as error:
            reason = error.strerror if isinstance(error, OSError) else error.orig
            raise UserError(f"Cannot open the workspace in '{self.root}': {reason}.") from error

    @staticmethod
    def exists(root: Path) -> bool:
        return (root.expanduser() / DATABASE).is_file()

    def read(self) -> Session:
        return self._read()

    def write(self) -> AbstractContextManager[Session]:
        """One transaction that holds the write lock from its start, so that a check and a change are one."""
        return self._write.begin()

    def lock(self, name: str) -> BaseFileLock:
        """Shared between processes, and released by the system when its holder dies."""
        return FileLock(self.root / "locks" / name, mode=PRIVATE_FILE)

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
        with closing(self.engine.raw_connection()) as connection:
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _migrate(self) -> None:
        with self.engine.begin() as connection:
            stored = None
            if inspect(connection).has_table("alembic_version"):
                stored = connection.scalar(text("SELECT version_num FROM alembic_version"))
            if stored == REVISION:
                return
            if stored is not None and stored > REVISION:
                raise UserError(f"A newer Riskmap wrote the workspace in '{self.root}'. Upgrade to open it.")
            from alembic import command
            from alembic.config import Config

            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def _on_connect(connection: sqlite3.Connection, _: object) -> None:
    # Left to itself, the driver opens no transaction round a change of schema.
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")


def _on_begin(connection: Connection) -> None:
    connection.exec_driver_sql(
        "BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN"
    )
