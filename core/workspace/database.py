"""One SQLite file, which several processes may read and write."""

import sqlite3
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.orm import Session, sessionmaker

from core.errors import UserError
from core.workspace.records import REVISION

MIGRATIONS = Path(__file__).with_name("migrations")
BUSY_SECONDS = 30


class Database:
    def __init__(self, path: Path, **options: object) -> None:
        """`options` are the engine's."""
        self.path = path
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": BUSY_SECONDS},
            hide_parameters=True,
            **options or {"max_overflow": -1},
        )
        event.listen(self.engine, "connect", _on_connect)
        event.listen(self.engine, "begin", _on_begin)
        self._read = sessionmaker(self.engine, expire_on_commit=False)
        self._write = sessionmaker(self.engine.execution_options(writing=True), expire_on_commit=False)

    def read(self) -> Session:
        return self._read()

    def write(self) -> AbstractContextManager[Session]:
        return self._write.begin()

    def migrate(self) -> None:
        with self.engine.begin() as connection:
            stored = None
            if inspect(connection).has_table("alembic_version"):
                stored = connection.scalar(text("SELECT version_num FROM alembic_version"))
            if stored == REVISION:
                return
            if stored is not None and stored > REVISION:
                raise UserError(
                    f"A newer Riskmap wrote the workspace in '{self.path.parent}'. Upgrade to open it."
                )
            from alembic import command
            from alembic.config import Config

            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def _on_connect(connection: sqlite3.Connection, _: object) -> None:
    # Left to itself, the driver opens no transaction round a change of schema.
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")


def _on_begin(connection: Connection) -> None:
    connection.exec_driver_sql(
        "BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN"
    )
