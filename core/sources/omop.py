"""Tables of the OMOP Common Data Model, 5.3 or later, into the staged tables.

Each goes through the readers of any long table, so it may be written in any way that those can read.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet

from core.base import Progress
from core.errors import UserError, listing
from core.importing.values import id_text
from core.phrasing import counted, number
from core.reading.blocks import NoRowsError, long_table
from core.reading.categories import as_text
from core.reading.cells import Text, filled
from core.reading.dates import day_orders, read_dates
from core.reading.files import READERS
from core.reading.numbers import read_numbers
from core.reading.options import Reading
from core.reading.sheet import Field
from core.reading.unpacking import copy_within_limit
from core.sources.members import Member
from core.sources.staging import attach, one_row, store
from core.sources.terms import SYSTEMS

_VALUES = "value_as_number value_as_concept_id value_source_value unit_concept_id unit_source_value"
COLUMNS = {
    "person": (
        "person_id year_of_birth",
        "month_of_birth day_of_birth birth_datetime death_datetime care_site_id person_source_value "
        "gender_concept_id gender_source_value race_concept_id race_source_value "
        "ethnicity_concept_id ethnicity_source_value",
    ),
    "condition_occurrence": (
        "person_id condition_concept_id condition_start_date",
        "condition_source_value condition_source_concept_id",
    ),
    "observation_period": ("person_id observation_period_start_date observation_period_end_date", ""),
    "death": ("person_id death_date", ""),
    "visit_occurrence": ("person_id visit_start_date", ""),
    "measurement": (
        "person_id measurement_concept_id measurement_date",
        f"measurement_id measurement_datetime measurement_source_value operator_concept_id {_VALUES}",
    ),
    "observation": (
        "person_id observation_concept_id observation_date",
        f"observation_id observation_datetime observation_source_value value_as_string {_VALUES}",
    ),
    "concept": ("concept_id concept_name", "vocabulary_id concept_code"),
    "care_site": ("care_site_id", "care_site_name"),
}
"""Of each table that is read: those that it must have, and those that it may."""
NEEDED = ("person", "condition_occurrence")
NULLS = ("NULL", "null", "NA", "\\N")
BUILT_IN = {
    "8507": "Male",
    "8532": "Female",
    "8515": "Asian",
    "8516": "Black or African American",
    "8527": "White",
    "8557": "Native Hawaiian or Other Pacific Islander",
    "8657": "American Indian or Alaska Native",
    "38003563": "Hispanic or Latino",
    "38003564": "Not Hispanic or Latino",
}
"""Concepts that are named even with no CONCEPT table."""
OPERATORS = {"4171756": "<", "4171754": "<=", "4172704": ">", "4171755": ">="}

_NAME = re.compile(rf"(?:(?:cdm|omop)[\d_]*_|.+\.)?({'|'.join(COLUMNS)})(?:[-_. ](?:part)?[-_]?\d[-_\d]*)?")
_BIRTH = {"year_of_birth": (1800, 2200), "month_of_birth": (1, 12), "day_of_birth": (1, 31)}
_ATHENA = b"concept_id\t"
_PART = re.compile(r"(part|data)?[-_]?\d.*")


def tables_among(files: Sequence[Member]) -> dict[str, list[Member]]:
    """A table is `PERSON.csv`, `cdm.person.tsv`, `person_001.csv.gz`, or `person/part-0.parquet`."""
    tables: dict[str, list[Member]] = {}
    for file in files:
        path = file.plain_name
        found = _NAME.fullmatch(
            path.parent.name.removesuffix(path.suffix) if _PART.fullmatch(path.stem) else path.stem
        )
        if found and path.suffix in READERS:
            tables.setdefault(found[1], []).append(file)
    return tables


def stage_omop(
    tables: Mapping[str, Sequence[Member]],
    reading: Reading,
    database: duckdb.DuckDBPyConnection,
    folder: Path,
    progress: Progress,
) -> list[str]:
    """As `stage_fhir`, with a view `stated` of the observation periods."""
    notes: list[str] = []
    for done, table in enumerate(COLUMNS):
        target, share = folder / f"cdm_{table}.parquet", 0.9 * done / len(COLUMNS)

        def told(_share: float, message: str, share: float = share) -> None:
            progress(share, message)

        schema = pa.schema({name: _type(name) for name in " ".join(COLUMNS[table]).split()})
        with pa.parquet.ParquetWriter(target, schema) as writer:
            for file in tables.get(table, ()):
                with _on_disk(file, folder, told) as path:
                    for block in _blocks(path, file, table, schema, reading, told, folder, notes):
                        writer.write_table(block, row_group_size=100_000)
        attach(database, table, target)
    progress(0.9, "Linking records to people")
    database.register("built_in", pa.table({"concept": list(BUILT_IN), "name": list(BUILT_IN.values())}))
    database.execute(_TERMS)
    for table, query in _TABLES.items():
        store(database, folder, table, query)
    database.execute(_VIEWS)
    return [*notes, *_notes(database, tables)]


@contextmanager
def _on_disk(file: Member, folder: Path, progress: Progress) -> Iterator[Path]:
    if file.path:
        yield file.path
        return
    path = folder / f"unpacked{file.plain_name.suffix}"
    try:
        with file.open() as stream:
            copy_within_limit(stream, file.size, file.name, path, progress)
        yield path
    finally:
        path.unlink(missing_ok=True)


def _blocks(
    path: Path,
    file: Member,
    table: str,
    schema: pa.Schema,
    reading: Reading,
    progress: Progress,
    folder: Path,
    notes: list[str],
) -> Iterator[pa.Table]:
    if not path.stat().st_size:
        raise UserError(f"'{file.name}' is empty, without even a header. Export it again, or remove it.")
    day_first = reading.day_first
    if table == "concept" and not reading.quotes:
        with file.open() as stream:
            # The vocabularies come with tabs and no quoting, and many a name has a mark for inches.
            if stream.read(len(_ATHENA)).lower() == _ATHENA:
                reading = reading.model_copy(update={"quotes": "text"})
    try:
        with long_table(path, file.name, reading, progress, folder) as long:
            own = {name.lower(): name for name in long.names if name.lower() in schema.names}
            if lacking := [name for name in COLUMNS[table][0].split() if name not in own]:
                raise UserError(f"'{file.name}' lacks {listing(lacking)}, which OMOP's {table.upper()} has.")
            for sheet in long.blocks(list(own.values())):
                notes += (f"'{file.name}': {note}" for note in sheet.notes)
                if not len(sheet):
                    continue
                fields = {name: sheet.fields[given] for name, given in own.items()}
                dated = (f.cells for name, f in fields.items() if "_date" in name)
                orders = set().union(*(day_orders(cells) for cells in dated if isinstance(cells, Text)))
                day_first = orders.pop() if len(orders) == 1 else day_first
                columns = [
                    _column(fields[c.name], day_first) if c.name in own else pa.nulls(len(sheet), c.type)
                    for c in schema
                ]
                yield pa.table(columns, schema=schema)
    except NoRowsError:
        return


def _type(name: str) -> pa.DataType:
    return pa.timestamp("us") if "_date" in name else pa.int32() if name in _BIRTH else pa.string()


def _column(field: Field, day_first: bool | None) -> pa.Array:
    if "_date" in (name := field.name.lower()):
        if not filled(field.cells).any():
            return pa.nulls(len(field.cells), _type(name))
        return pa.array(read_dates(field.name, field.cells, day_first), _type(name), from_pandas=True)
    if name in _BIRTH:
        return _birth_part(field, *_BIRTH[name])
    text = id_text(field) if name.endswith("_id") else as_text(field.cells)
    return pa.array(text.respelled(text.spellings.mask(text.spellings.isin(NULLS))).series(), pa.string())


def _birth_part(field: Field, least: int, most: int) -> pa.Array:
    """Some systems write 0 for a part that they withhold."""
    numbers = read_numbers(field.cells, ".")
    values = np.where(numbers.values == 0, np.nan, numbers.values)
    wrong = values[(values < least) | (values > most) | (values % 1 > 0)]
    if faults := [*numbers.stray, *map(number, wrong[:1])]:
        raise UserError(f"'{field.name}' holds '{faults[0]}', and not a whole number from {least} to {most}.")
    return pa.array(values, pa.int32(), from_pandas=True)


_SYSTEM = " ".join(
    f"WHEN regexp_matches(vocabulary_id, '{p}', 'i') THEN '{name}'" for p, name in SYSTEMS.items()
)
_USED = {
    "condition_occurrence": "condition_concept_id, condition_source_concept_id",
    "measurement": "measurement_concept_id, value_as_concept_id, unit_concept_id",
    "observation": "observation_concept_id, value_as_concept_id, unit_concept_id",
    "person": "gender_concept_id, race_concept_id, ethnicity_concept_id",
}
# The whole vocabulary has millions of concepts, and an export uses a few thousand.
_TERMS = f"""
CREATE TABLE terms AS
SELECT concept_id AS concept, min(concept_name) AS name, min(concept_code) AS code,
    min(CASE {_SYSTEM} ELSE vocabulary_id END) AS system
FROM concept WHERE concept_id <> '0' AND concept_id IN (
    {" UNION ".join(f"SELECT DISTINCT unnest([{columns}]) FROM {table}" for table, columns in _USED.items())}
) GROUP BY concept_id;
INSERT INTO terms BY NAME FROM built_in ANTI JOIN terms USING (concept);
"""
_OPERATOR = " ".join(f"WHEN '{concept}' THEN '{sign}'" for concept, sign in OPERATORS.items())


def _results(table: str, sign: str, words: str) -> str:
    concept, source = f"nullif({table}_concept_id, '0')", f"{table}_source_value"
    return f"""
    SELECT person_id AS id,
        CASE WHEN what.system = 'LOINC' THEN 'LOINC|' || what.code
            WHEN what.system IS NULL AND regexp_full_match({source}, '\\d{{3,6}}-\\d')
                THEN 'LOINC|' || {source}
            ELSE coalesce('OMOP|' || {concept}, 'Source|' || {source}) END AS code,
        coalesce(what.name, {source}, 'Concept ' || {concept}) AS name,
        coalesce({sign} || value_as_number, answer.name, {words}, value_source_value,
            'Concept ' || nullif(value_as_concept_id, '0')) AS value,
        coalesce(unit.code, unit_source_value, 'unit ' || nullif(unit_concept_id, '0')) AS unit,
        CASE WHEN {table}_datetime::DATE = {table}_date::DATE THEN {table}_datetime
            ELSE coalesce({table}_date, {table}_datetime) END AS time,
        greatest({table}_date, {table}_datetime)::DATE AS known
    FROM distinct_{table}
    LEFT JOIN terms what ON what.concept = {table}_concept_id
    LEFT JOIN terms answer ON answer.concept = value_as_concept_id
    LEFT JOIN terms unit ON unit.concept = unit_concept_id
    """


_TABLES = {
    "people": """
        SELECT DISTINCT ON (person_id) person_id AS id,
            coalesce(upper(sex.name[1]) || lower(sex.name[2:]), CASE upper(gender_source_value)
                WHEN 'M' THEN 'Male' WHEN 'F' THEN 'Female' ELSE gender_source_value END) AS sex,
            coalesce(
                try(make_date(year_of_birth, month_of_birth, day_of_birth)),
                birth_datetime::DATE, try(make_date(year_of_birth, month_of_birth, 15)),
                try(make_date(year_of_birth, 7, 2))
            ) AS born,
            coalesce(day, death_datetime)::DATE AS died,
            listed IS NOT NULL OR death_datetime IS NOT NULL AS dead,
            true AS active, coalesce(race.name, race_source_value) AS race,
            coalesce(ethnicity.name, ethnicity_source_value) AS ethnicity,
            coalesce(care_site_name, nullif(care_site_id, '0')) AS practice,
            NULL::TEXT AS name, NULL::TEXT AS phone, NULL::TEXT AS email, person_source_value AS mrn
        FROM person
        LEFT JOIN (SELECT person_id, min(death_date) AS day, 1 AS listed FROM death GROUP BY 1)
            USING (person_id)
        LEFT JOIN care_site USING (care_site_id)
        LEFT JOIN terms sex ON sex.concept = gender_concept_id
        LEFT JOIN terms race ON race.concept = race_concept_id
        LEFT JOIN terms ethnicity ON ethnicity.concept = ethnicity_concept_id
        WHERE person_id IS NOT NULL ORDER BY ALL""",
    "conditions": """
        SELECT id, record, code, name, code = codes[1] AS main, day AS earliest, day AS latest, day AS known
        FROM (SELECT *, unnest(list_distinct(codes)) AS code FROM (
            SELECT person_id AS id, row_number() OVER () AS record, condition_start_date::DATE AS day,
                coalesce(what.name, origin.name, condition_source_value,
                    'Concept ' || condition_concept_id) AS name,
                list_filter([
                    'OMOP|' || nullif(condition_concept_id, '0'), what.system || '|' || what.code,
                    coalesce(origin.system || '|' || origin.code, 'Source|' || condition_source_value),
                    CASE WHEN condition_source_value <> origin.code
                        THEN 'Source|' || condition_source_value END
                ], lambda code: code IS NOT NULL) AS codes
            FROM condition_occurrence
            LEFT JOIN terms what ON what.concept = condition_concept_id
            LEFT JOIN terms origin ON origin.concept = condition_source_concept_id
            WHERE person_id IN (SELECT id FROM people)
        ))""",
    # A step of its own, or it and the joins would all want their memory at once.
    **{
        f"distinct_{table}": f"SELECT DISTINCT * FROM {table} WHERE person_id IN (SELECT id FROM people)"
        for table in ("measurement", "observation")
    },
    "results": f"""
        FROM ({_results("measurement", f"CASE operator_concept_id {_OPERATOR} ELSE '' END", "NULL")}
        UNION ALL {_results("observation", "''", "value_as_string")})
        WHERE code IS NOT NULL AND value IS NOT NULL""",
}
_VIEWS = """
CREATE VIEW seen AS FROM (
    SELECT person_id AS id, visit_start_date::DATE AS day FROM visit_occurrence
    UNION ALL SELECT person_id, condition_start_date::DATE FROM condition_occurrence
    UNION ALL SELECT person_id, measurement_date::DATE FROM measurement
    UNION ALL SELECT person_id, observation_date::DATE FROM observation
) WHERE id IN (SELECT id FROM people);
CREATE VIEW stated AS
SELECT person_id AS id, observation_period_start_date::DATE AS start,
    observation_period_end_date::DATE AS finish
FROM observation_period WHERE person_id IN (SELECT id FROM people) AND start IS NOT NULL;
"""


def _notes(database: duckdb.DuckDBPyConnection, tables: Mapping[str, object]) -> Iterator[str]:
    for table in ("condition_occurrence", "measurement", "observation"):
        (lost,) = one_row(database, f"SELECT count(*) FROM {table} ANTI JOIN people ON id = person_id")
        if lost:
            yield f"Passed over {counted(lost, 'row')} of {table.upper()} whose person is not in PERSON."
    if "concept" not in tables:
        yield "There is no CONCEPT table, so conditions and tests go by their source values."
    if "death" not in tables:
        yield "There is no DEATH table, so people who have died may be listed."
