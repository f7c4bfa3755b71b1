"""Tables of the OMOP Common Data Model, 5.3 or later, into the staged tables."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from core.base import Progress
from core.phrasing import counted
from core.reading.options import Reading
from core.sources.members import Member
from core.sources.omop_files import COLUMNS, write_typed
from core.sources.staging import attach, one_row, store
from core.sources.terms import SYSTEMS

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

_SYSTEM = " ".join(
    f"WHEN regexp_matches(vocabulary_id, '{p}', 'i') THEN '{name}'" for p, name in SYSTEMS.items()
)
_USED = {
    "condition_occurrence": "condition_concept_id, condition_source_concept_id",
    "lineage": "ancestor_concept_id",
    "measurement": "measurement_concept_id, value_as_concept_id, unit_concept_id",
    "observation": "observation_concept_id, value_as_concept_id, unit_concept_id",
    "person": "gender_concept_id, race_concept_id, ethnicity_concept_id",
}
# The whole vocabulary has millions of concepts, and an export uses a few thousand.
_TERMS = f"""
CREATE TABLE lineage AS
FROM concept_ancestor SEMI JOIN condition_occurrence ON descendant_concept_id = condition_concept_id;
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
    "kinds": """
        SELECT DISTINCT * FROM (
            SELECT 'OMOP|' || descendant_concept_id AS code,
                unnest(['OMOP|' || ancestor_concept_id, system || '|' || terms.code]) AS broader
            FROM lineage LEFT JOIN terms ON concept = ancestor_concept_id
            WHERE ancestor_concept_id <> descendant_concept_id
        ) WHERE broader IS NOT NULL""",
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

        notes += write_typed(table, tables.get(table, ()), reading, target, told)
        attach(database, table, target)
    progress(0.9, "Linking records to people")
    database.register("built_in", pa.table({"concept": list(BUILT_IN), "name": list(BUILT_IN.values())}))
    database.execute(_TERMS)
    for table, query in _TABLES.items():
        store(database, folder, table, query)
    database.execute(_VIEWS)
    return [*notes, *_notes(database, tables)]


def _notes(database: duckdb.DuckDBPyConnection, tables: Mapping[str, object]) -> Iterator[str]:
    for table in ("condition_occurrence", "measurement", "observation"):
        (lost,) = one_row(database, f"SELECT count(*) FROM {table} ANTI JOIN people ON id = person_id")
        if lost:
            yield f"Passed over {counted(lost, 'row')} of {table.upper()} whose person is not in PERSON."
    if "concept" not in tables:
        yield "There is no CONCEPT table, so conditions and tests go by their source values."
    if "death" not in tables:
        yield "There is no DEATH table, so people who have died may be listed."
