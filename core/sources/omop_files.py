"""The files of an OMOP export, each table as one typed Parquet file.

They go through the readers of any long table, so they may be written in any way that those can read.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from core.base import Progress
from core.errors import UserError, listing
from core.importing.values import id_text
from core.phrasing import number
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
    "concept_ancestor": ("ancestor_concept_id descendant_concept_id", ""),
    "care_site": ("care_site_id", "care_site_name"),
}
"""Of each table that is read: those that it must have, and those that it may."""
NEEDED = ("person", "condition_occurrence")
NULLS = ("NULL", "null", "NA", "\\N")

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


def write_typed(
    table: str, files: Sequence[Member], reading: Reading, target: Path, progress: Progress
) -> list[str]:
    """With every column of `COLUMNS`, blank where the files lack it. Gives the readers' notes."""
    notes: list[str] = []
    schema = pa.schema({name: _type(name) for name in " ".join(COLUMNS[table]).split()})
    with pa.parquet.ParquetWriter(target, schema) as writer:
        for file in files:
            with _on_disk(file, target.parent, progress) as path:
                for block in _blocks(path, file, table, schema, reading, progress, target.parent, notes):
                    writer.write_table(block, row_group_size=100_000)
    return notes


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
