"""A visitor's own copy of the demo's records, made at their first change. The files stay shared.

Every extract and model that a visitor can reach is made beforehand, in the shared workspace. A sandbox starts
without the later ones, and takes their records when the visitor asks for them. So results and jobs are shared
too, and nothing that a visitor does writes a table or a model.
"""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from sqlalchemy import NullPool, delete, select, text
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from core.errors import UserError
from core.workspace.database import Database
from core.workspace.folder import PRIVATE_FILE, PRIVATE_FOLDER, Workspace
from core.workspace.records import (
    AuditRecord,
    CohortNameRecord,
    CohortRecord,
    JobRecord,
    ModelRecord,
    VersionRecord,
)

FOLDER, START, RECORDS = "sandboxes", "start.sqlite", "records.sqlite"
IDLE_SECONDS = 2 * 60 * 60
MOST, MOST_FROM_ONE = 400, 40
"""Sandboxes in all, and from one address."""
MOST_PAGES = 512
"""Of 4 KB."""


class Sandbox(Workspace):
    def __init__(self, shared: Workspace, token: str) -> None:
        """`token` is a key of the visitor's address, a hyphen, and a random part."""
        self.root, self.public, self._shared = shared.root, True, shared
        self.folder = shared.root / FOLDER / token

    @property
    def shared(self) -> Workspace:
        return self._shared

    @property
    def database(self) -> Database:
        own = self.folder / RECORDS
        return _database(own if own.exists() else self.root / START)

    @contextmanager
    def write(self) -> Iterator[Session]:
        if not (self.folder / RECORDS).exists():
            self._create()
        try:
            with _database(self.folder / RECORDS).write() as session:
                session.execute(text(f"PRAGMA max_page_count = {MOST_PAGES}"))
                yield session
        except OperationalError as error:
            if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                raise UserError("Your sandbox is full. Choose Start again, in the sidebar.") from None
            raise

    def take_prepared(self, kind: type[VersionRecord] | type[ModelRecord], **having: object) -> bool:
        with self.shared.read() as session:
            if (found := session.scalar(select(kind).filter_by(**having))) is None:
                raise UserError("The demo has no such extract or model.")
            fields = {column.name: getattr(found, column.name) for column in kind.__table__.columns}
        with self.write() as session:
            session.merge(kind(**fields))
        return True

    def visit(self, *, active: bool) -> None:
        """It goes once it has been left alone for long enough."""
        with suppress(FileNotFoundError):
            if time.time() - self.folder.stat().st_mtime > IDLE_SECONDS:
                self.remove()
            elif active:
                os.utime(self.folder)

    def remove(self) -> None:
        shutil.rmtree(self.folder.resolve(), ignore_errors=True)

    def _create(self) -> None:
        with self.lock(FOLDER):
            if (self.folder / RECORDS).exists():
                return
            sweep(self.shared, self.folder.name.partition("-")[0])
            self.folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
            with self.draft() as folder:
                self.publish(
                    Path(shutil.copyfile(self.root / START, folder / RECORDS)), self.folder / RECORDS
                )


def sweep(shared: Workspace, address: str = "") -> None:
    """Removes those that have expired, and leaves room for one more from this address."""
    ages = {}
    for folder in (shared.root / FOLDER).iterdir():
        with suppress(FileNotFoundError):
            ages[folder] = time.time() - folder.stat().st_mtime
    live = sorted((folder for folder, age in ages.items() if age <= IDLE_SECONDS), key=ages.__getitem__)
    crowd = [folder for folder in live if folder.name.startswith(f"{address}-")][MOST_FROM_ONE - 1 :]
    for folder in set(ages) - set([folder for folder in live if folder not in crowd][: MOST - 1]):
        shutil.rmtree(folder, ignore_errors=True)


def lay_start(shared: Workspace) -> None:
    """What every sandbox starts as: each study's first version, with its model."""
    (shared.root / FOLDER).mkdir(PRIVATE_FOLDER, exist_ok=True)
    if (shared.root / START).exists():
        Database(shared.root / START, poolclass=NullPool).migrate()
        return
    with shared.draft() as folder:
        with closing(sqlite3.connect(shared.database.path)) as connection:
            connection.execute("VACUUM INTO ?", [str(folder / START)])
        with Database(folder / START, poolclass=NullPool).write() as session:
            session.execute(delete(VersionRecord).where(VersionRecord.number > 1))
            session.execute(delete(CohortRecord).where(CohortRecord.key.not_in(select(CohortNameRecord.key))))
            for kind in (JobRecord, AuditRecord):
                session.execute(delete(kind))
        (folder / START).chmod(PRIVATE_FILE)
        shared.publish(folder / START, shared.root / START)


@lru_cache(16)
def _database(path: Path) -> Database:
    # A pooled connection would go on reading a sandbox that has been removed.
    return Database(path) if path.name == START else Database(path, poolclass=NullPool)
