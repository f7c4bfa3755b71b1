"""An export as five plain tables on the disk, which are the same for FHIR and OMOP.

people      id, sex, born, died, dead, active, race, ethnicity, practice, name, phone, email, mrn
periods     id, start, finish: when the person was under observation
conditions  id, record, code, name, main, earliest, latest, known: a row for each code of each record
kinds       code, broader: a row for each code that the export's vocabulary puts above a condition's
results     id, code, name, value, unit, time, known

A code is its system, a bar and the code proper. A condition began between `earliest` and `latest`, which
differ where its date is partial. `known` is the day by which a record had been made, as far as it says.
"""

import glob
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

import duckdb

from core.base import Frozen
from core.labs.summarising import spilling
from core.phrasing import day, people

TABLES = ("people", "periods", "conditions", "kinds", "results")
THREADS = 2
"""Each needs memory that cannot be spilled."""
FACTS_FILE = "facts.json"

Standard = Literal["FHIR", "OMOP"]


class Facts(Frozen):
    standard: Standard
    people: int
    first_day: date
    last_day: date
    """Of any record. Those that are dated in the future do not count."""
    stated_periods: bool
    """Whether the export says when people were observed. Otherwise that is from first record to last."""
    decimal: Literal[".", ","] | None = "."
    notes: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        span = f"from {day(self.first_day)} to {day(self.last_day)}"
        return f"{self.standard} records of {people(self.people)}, {span}"


@dataclass(frozen=True)
class Staged:
    folder: Path
    facts: Facts

    @contextmanager
    def open(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with working_in(self.folder) as database:
            for table in TABLES:
                attach(database, table, self.folder / f"{table}.parquet")
            yield database


@contextmanager
def working_in(folder: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    # Two requests may be at work on one export, and must not spill into the same files.
    with tempfile.TemporaryDirectory(dir=folder) as spill, spilling(Path(spill)) as database:
        yield database.execute(f"SET threads = {THREADS}")


def attach(database: duckdb.DuckDBPyConnection, name: str, path: Path) -> None:
    """DuckDB reads it itself, so that it knows the table's length and holds the shorter side of a join."""
    database.read_parquet(glob.escape(str(path)), hive_partitioning=False).create_view(name)


def store(database: duckdb.DuckDBPyConnection, folder: Path, name: str, query: str) -> None:
    """The query's rows as a file, which later queries find under this name."""
    database.sql(query).write_parquet(str(path := folder / f"{name}.parquet"))
    attach(database, name, path)


def one_row(database: duckdb.DuckDBPyConnection, query: str) -> tuple[Any, ...]:
    return database.sql(query).fetchall()[0]
