"""Telling a FHIR or OMOP export from a table, and staging it."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

import duckdb

from core.base import Progress
from core.errors import UserError
from core.reading.files import FORMATS, READERS
from core.reading.options import Reading
from core.reading.parquet import read_parquet
from core.sources import resources
from core.sources.fhir import stage_fhir
from core.sources.members import Member, members
from core.sources.omop import stage_omop
from core.sources.omop_files import NEEDED, tables_among
from core.sources.staging import FACTS_FILE, TABLES, Facts, Staged, Standard, one_row, store, working_in

FILES_TRIED = 20
NEITHER = (
    "is neither a FHIR export (.json or .ndjson files) nor an OMOP one "
    "(which needs the tables PERSON and CONDITION_OCCURRENCE). "
    f"A table of patients can be saved as {FORMATS}."
)

_FROM_RECORDS = "SELECT id, min(day) AS start, max(day) AS finish FROM seen WHERE day <= '{last}' GROUP BY id"
# Periods that overlap or touch are one. An open end, such as 2099, is the export's.
_FROM_STATED = """
SELECT id, min(start) AS start, max(finish) AS finish FROM (
    SELECT *, sum(opens::INT) OVER (PARTITION BY id ORDER BY start, finish) AS spell FROM (
        SELECT id, start, finish, coalesce(start > 1 + max(finish) OVER (
            PARTITION BY id ORDER BY start, finish ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ), true) AS opens
        FROM (SELECT id, start, least(finish, DATE '{last}') AS finish FROM stated)
    )
) GROUP BY id, spell
"""


def is_export(path: Path, name: str, reading: Reading) -> bool:
    """Of a zip, the user may have asked for just one table."""
    with suppress(UserError), members(path, name) as files:  # the reader of tables says what is wrong
        if (
            path.is_dir()
            and files
            and not any(READERS.get(f.plain_name.suffix) is read_parquet for f in files)
        ):
            return True  # it can be nothing else, and staging says what it lacks
        if path.is_dir() or path.suffix.lower() == ".zip":
            return not reading.sheet and _standard(files) is not None
        return bool(_json(files))
    return False


def stage(path: Path, name: str, reading: Reading, folder: Path, today: date, progress: Progress) -> Staged:
    """Into `folder`, unless it is there already."""
    if not (folder / FACTS_FILE).exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        with members(path, name) as files, working_in(folder) as database:
            if (standard := _standard(files)) is None:
                raise UserError(f"'{name}' {NEITHER}")
            if standard == "FHIR":
                notes = stage_fhir(_json(files), database, folder, progress)
            else:
                notes = stage_omop(tables_among(files), reading, database, folder, progress)
            facts = _observed(database, folder, name, standard, today)
        for file in folder.glob("*.parquet"):
            if file.stem not in TABLES:
                file.unlink()
        said = {"notes": (*notes, *facts.notes), "decimal": "." if standard == "FHIR" else reading.decimal}
        (folder / FACTS_FILE).write_text(facts.model_copy(update=said).model_dump_json(), "utf-8")
    return Staged(folder, Facts.model_validate_json((folder / FACTS_FILE).read_bytes()))


def _standard(files: Sequence[Member]) -> Standard | None:
    if set(NEEDED) <= tables_among(files).keys():
        return "OMOP"
    return "FHIR" if any(map(resources.holds_resources, _json(files)[:FILES_TRIED])) else None


def _json(files: Sequence[Member]) -> list[Member]:
    return [file for file in files if file.plain_name.suffix in resources.SUFFIXES]


def _observed(
    database: duckdb.DuckDBPyConnection, folder: Path, name: str, standard: Standard, today: date
) -> Facts:
    """Stores the periods in which people were observed."""
    (people,) = one_row(database, "SELECT count(*) FROM people")
    if not people:
        held = "Patient resource" if standard == "FHIR" else "row in PERSON"
        raise UserError(f"'{name}' has no {held}. Give the whole export, as a folder or a zip.")
    stated = standard == "OMOP" and bool(one_row(database, "SELECT count(*) FROM stated")[0])
    days = "SELECT day FROM seen" + " UNION ALL SELECT unnest([start, finish]) FROM stated" * stated
    first, last = one_row(database, f"SELECT min(day), max(day) FROM ({days}) WHERE day <= '{today}'")
    if first is None:
        raise UserError(
            f"'{name}' has no dated record of its people. Give the whole export, as a folder or a zip."
        )
    store(database, folder, "periods", (_FROM_STATED if stated else _FROM_RECORDS).format(last=last))
    unstated = (
        "With no observation periods, each person counts as observed from their first record to their last."
    )
    return Facts(
        standard=standard,
        people=people,
        first_day=first,
        last_day=last,
        stated_periods=stated,
        notes=(unstated,) * (standard == "OMOP" and not stated),
    )
