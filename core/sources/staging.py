"""An export as four plain tables on the disk, which are the same for FHIR and OMOP.

people      id, sex, born, died, dead, active, race, ethnicity, practice, name, phone, email, mrn
periods     id, start, finish: when the person was under observation
conditions  id, record, code, name, main, earliest, latest, known: a row for each code of each record
results     id, code, name, value, unit, time, known

A code is its system, a bar and the code proper. A condition began between `earliest` and `latest`, which
differ where its date is partial. `known` is the day by which a record had been made, as far as it says.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

import duckdb
import pyarrow.dataset

from core.base import Frozen
from core.labs.summarising import spilling

TABLES = ("people", "periods", "conditions", "results")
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


@dataclass(frozen=True)
class Staged:
    folder: Path
    facts: Facts

    @contextmanager
    def open(self) -> Iterator[duckdb.DuckDBPyConnection]:
        # Two requests may be at work on one export, and must not spill into the same files.
        with tempfile.TemporaryDirectory(dir=self.folder) as spill, spilling(Path(spill)) as database:
            for table in TABLES:
                attach(database, table, self.folder / f"{table}.parquet")
            yield database


def attach(database: duckdb.DuckDBPyConnection, name: str, path: Path) -> None:
    database.register(name, pyarrow.dataset.dataset(path))


def store(database: duckdb.DuckDBPyConnection, folder: Path, name: str, query: str) -> None:
    """The query's rows as a file, which later queries find under this name."""
    database.sql(query).write_parquet(str(path := folder / f"{name}.parquet"))
    attach(database, name, path)


def one_row(database: duckdb.DuckDBPyConnection, query: str) -> tuple[Any, ...]:
    return database.sql(query).fetchall()[0]
