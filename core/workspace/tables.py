"""A version's table as a Parquet file."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from core.data.columns import Kind
from core.data.schema import Schema
from core.data.table import Table

CELLS_AT_ONCE = 1_000_000
ONE_ROW_EACH = b"riskmap.one_row_each"
"""Marks a table in which no id repeats. Finding that out takes longer than reading it."""


def save_table(table: Table, path: Path) -> None:
    stored = pa.Table.from_pandas(table.frame, preserve_index=False)
    if table.person.max(initial=-1) + 1 == len(table):
        stored = stored.replace_schema_metadata(stored.schema.metadata | {ONE_ROW_EACH: b"yes"})
    pa.parquet.write_table(stored, path)


def load_table(path: Path, schema: Schema) -> Table:
    values: dict[str, pd.Series] = {}
    names = [column.name for column in schema.columns]
    with pa.parquet.ParquetFile(path) as file:
        one_row_each = ONE_ROW_EACH in file.schema_arrow.metadata
        # Some columns at a time, since the whole table would be held twice.
        step = 1 + CELLS_AT_ONCE // file.metadata.num_rows
        for start in range(0, len(names), step):
            values |= file.read(names[start : start + step], use_threads=False).to_pandas().items()
    frame = pd.DataFrame({name: values[name] for name in names}, copy=False)
    # Parquet keeps a category's values but promises nothing of their order, which codes depend on.
    for column in schema.columns:
        if column.kind is Kind.CATEGORY:
            frame[column.name] = frame[column.name].astype("category").cat.set_categories(column.levels)
    pa.default_memory_pool().release_unused()
    return Table.of(schema, frame, one_row_each=one_row_each)
