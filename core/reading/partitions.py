"""A folder of Parquet files as one table, as Spark, Dask and DuckDB write it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet

from core.errors import UserError, listing
from core.reading.cells import cells_of
from core.reading.conventions import with_conventions
from core.reading.limits import check_shape
from core.reading.options import Reading
from core.reading.sheet import Field, Sheet

_NO_VALUE = ("__HIVE_DEFAULT_PARTITION__", "NULL")
_ROW_NUMBERS = ("__index_level_", "__null_dask_index__")


@dataclass(frozen=True)
class Partition:
    path: Path
    size: int
    rows: int
    stored: tuple[str, ...]
    shared: dict[str, str | None]
    """The values that its folders' names give to every row, as in `practice=North`."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.stored, *self.shared]))

    def column(self, name: str) -> pa.Table:
        if not self.path.is_file() or self.path.stat().st_size != self.size:
            raise UserError(f"'{self.path}' has changed, or is not at that path on every worker.")
        if name not in self.stored:
            return pa.table({name: pa.repeat(pa.scalar(self.shared[name], pa.string()), self.rows)})
        with pa.parquet.ParquetFile(self.path) as file:
            return file.read([name], use_threads=False)


def partitions(folder: Path) -> list[Partition]:
    """Those with rows, in the order of their names and numbers: `part.2` before `part.10`."""
    if (folder / "_delta_log").exists():
        raise UserError(f"'{folder}' is a Delta table, whose files hold old rows too. Export it as Parquet.")
    inside = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    files = [path for path in inside if not any(part.startswith(("_", ".")) for part in path.parts)]
    files.sort(key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix()))
    found = [part for path in files if (part := _partition(folder.resolve(), path)).rows]
    if not found:
        raise UserError(f"'{folder}' has no Parquet file with rows.")
    for part in found:
        if apart := sorted(set(part.names) ^ set(found[0].names)):
            raise UserError(f"Only one of '{found[0].path}' and '{part.path}' has {listing(apart)}.")
    return found


def read_partitions(parts: Sequence[Partition], reading: Reading) -> Sheet:
    check_shape(len(parts[0].names), sum(part.rows for part in parts))

    def field(name: str) -> Field:
        try:
            joined = pa.concat_tables([part.column(name) for part in parts], promote_options="permissive")
        except (OSError, pa.ArrowException) as error:
            raise UserError(f"Cannot read '{name}' in '{parts[0].path.parent}': {error}") from error
        return Field(name, cells_of(joined[0]))

    return with_conventions(Sheet.of(map(field, parts[0].names)), reading)


def _partition(folder: Path, within: Path) -> Partition:
    try:
        facts = pa.parquet.read_metadata(path := folder / within)
    except (OSError, pa.ArrowException) as error:
        raise UserError(f"'{folder / within}' is not a whole Parquet file. Mend it or move it.") from error
    pairs = (map(unquote, name.split("=", 1)) for name in within.parent.parts if "=" in name)
    return Partition(
        path,
        path.stat().st_size,
        facts.num_rows,
        tuple(name for name in facts.schema.to_arrow_schema().names if not name.startswith(_ROW_NUMBERS)),
        {name: None if value in _NO_VALUE else value for name, value in pairs},
    )
