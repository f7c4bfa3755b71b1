"""A FHIR R4 export into the staged tables. Resources stream to the disk, and DuckDB links them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet

from core.base import Progress
from core.errors import UserError, listing
from core.phrasing import counted
from core.sources.fhir_rows import READ, SCHEMAS, Row, rows_of
from core.sources.members import Member
from core.sources.resources import resources
from core.sources.staging import attach, one_row, store

ROWS_A_BLOCK = 20_000

_NEWEST_FIRST = "updated DESC NULLS LAST, version DESC NULLS LAST, copy DESC"
_PATIENTS = f"""
CREATE TABLE newest AS
FROM patients QUALIFY 1 = row_number() OVER (PARTITION BY key ORDER BY {_NEWEST_FIRST});
-- An identifier that two patients share names neither, but a patient's own id always names them.
CREATE TABLE named AS
SELECT alias, CASE WHEN bool_or(alias = key) THEN alias ELSE min(key) END AS id
FROM (SELECT key, unnest(aliases) AS alias FROM patients) WHERE alias IS NOT NULL
GROUP BY alias HAVING bool_or(alias = key) OR count(DISTINCT key) = 1;
CREATE TABLE heirs AS
WITH RECURSIVE merged AS (SELECT key, id FROM newest JOIN named ON alias = successor WHERE id <> key),
line(key, heir) AS (
    SELECT key, key FROM newest ANTI JOIN merged USING (key)
    UNION SELECT merged.key, heir FROM merged JOIN line ON merged.id = line.key
) FROM line;
CREATE TABLE aliases AS SELECT alias AS subject, heir AS id FROM named JOIN heirs ON id = key;
"""
# Each is a step of its own, or they would all want their memory at once.
_TABLES = {
    "copies": """
        SELECT md5(concat_ws('/', id, type, key)) AS resource, updated, version, copy
        FROM events JOIN aliases USING (subject) WHERE part = 0""",
    "outdated": f"""
        SELECT copy FROM copies
        QUALIFY 1 < row_number() OVER (PARTITION BY resource ORDER BY {_NEWEST_FIRST})""",
    "linked": """
        SELECT id, events.* EXCLUDE (subject, key) FROM events JOIN aliases USING (subject)
        ANTI JOIN outdated USING (copy)""",
    "people": """
        SELECT key AS id, sex, born, died, dead, active, race, ethnicity, practice, name, phone, email, mrn
        FROM newest WHERE key IN (SELECT heir FROM heirs)""",
    "conditions": """
        SELECT id, copy AS record, code, c.name, part = 0 AS main,
            coalesce(born + (onset_age * 365.25)::INT, earliest) AS earliest,
            coalesce(least(born + (onset_age * 365.25)::INT + 364, latest), latest) AS latest, known
        FROM linked c JOIN people USING (id) WHERE type = 'Condition' AND NOT void AND code IS NOT NULL""",
    "kinds": "SELECT code, code AS broader FROM conditions LIMIT 0",
    "results": """
        SELECT id, code, name, value, unit, time::TIMESTAMP AS time, known
        FROM linked WHERE type = 'Observation' AND NOT void AND code IS NOT NULL""",
}


def stage_fhir(
    files: Sequence[Member], database: duckdb.DuckDBPyConnection, folder: Path, progress: Progress
) -> list[str]:
    """Stores all but the periods, leaves a view `seen` of who was seen on what day, and gives notes."""
    unread = _flatten(files, folder, progress)
    for table in SCHEMAS:
        attach(database, table, folder / f"{table}.parquet")
    progress(0.9, "Linking records to people")
    database.execute(_PATIENTS)
    for table, query in _TABLES.items():
        store(database, folder, table, query)
    database.execute("CREATE VIEW seen AS SELECT id, seen AS day FROM linked WHERE NOT void")
    return [*_notes(database), *[f"These kinds of resource are not used: {listing(unread)}."] * bool(unread)]


def _flatten(files: Sequence[Member], folder: Path, progress: Progress) -> list[str]:
    """Gives the kinds of resource that it has no use for, the commonest first."""
    held: dict[str, list[Row]] = {table: [] for table in SCHEMAS}
    total, done, copy = max(1, sum(file.size for file in files)), 0, 0
    unread: Counter[str] = Counter()
    with ExitStack() as stack:
        writers = {
            table: stack.enter_context(pa.parquet.ParquetWriter(folder / f"{table}.parquet", schema))
            for table, schema in SCHEMAS.items()
        }

        def write(table: str) -> None:
            progress(0.9 * done / total, f"Read {counted(copy, 'resource')}")
            try:
                writers[table].write_table(pa.Table.from_pylist(held[table], SCHEMAS[table]))
            except (pa.ArrowInvalid, pa.ArrowTypeError):
                raise UserError("The export has a name or a unit that is not text, as FHIR's are.") from None
            held[table].clear()

        for file in files:
            for line, address, resource in resources(file):
                if (kind := resource["resourceType"]) not in READ:
                    _check_unread(kind, f"Line {line:,} of '{file.name}'")
                    unread[kind] += 1
                    continue
                copy += 1
                try:
                    table, rows = rows_of(resource, address, copy)
                except (UserError, AttributeError, LookupError, TypeError, ValueError) as error:
                    fault = error if isinstance(error, UserError) else "it is not shaped as in FHIR R4"
                    which = f"{kind}/{resource.get('id') or ''}".rstrip("/")
                    raise UserError(
                        f"Cannot read {which} in '{file.name}', line {line:,}: {fault}."
                    ) from None
                held[table] += rows
                if len(held[table]) >= ROWS_A_BLOCK:
                    write(table)
            done += file.size
        for table in SCHEMAS:
            write(table)
    return [kind for kind, _ in unread.most_common()]


def _check_unread(kind: object, where: str) -> None:
    """A kind that is only misspelled must not pass for one that is of no use."""
    if not (isinstance(kind, str) and re.fullmatch("[A-Z][a-z][A-Za-z]+", kind)):
        raise UserError(f"{where} has the resourceType {kind!r}, which is not how FHIR spells any.")


def _notes(database: duckdb.DuckDBPyConnection) -> Iterator[str]:
    matched, lost = one_row(
        database,
        "SELECT count(id), count(*) - count(id) FROM events LEFT JOIN aliases USING (subject) WHERE part = 0",
    )
    kept, void = one_row(database, "SELECT count(*), count(*) FILTER (void) FROM linked WHERE part = 0")
    copies, patients = one_row(database, "SELECT count(*), count(DISTINCT key) FROM patients")
    (people,) = one_row(database, "SELECT count(*) FROM people")
    if repeats := matched - kept + copies - patients:
        yield f"Passed over {counted(repeats, 'repeat')} of a resource, keeping the newest."
    if void:
        yield f"Passed over {counted(void, 'record')} marked as in error, refuted, or not carried out."
    if lost:
        yield f"Passed over {counted(lost, 'record')} whose patient is not in the export."
    if merged := patients - people:
        yield f"Joined {counted(merged, 'patient record')} to the one that replaces it."
