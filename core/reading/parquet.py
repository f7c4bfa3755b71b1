"""Parquet, with what pandas keeps in its metadata."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from core.base import Progress
from core.reading.cells import cells_of
from core.reading.limits import check_shape
from core.reading.options import Reading
from core.reading.sheet import Field, Sheet


def read_parquet(path: Path, name: str, _reading: Reading, progress: Progress) -> Sheet:
    with pa.parquet.ParquetFile(path) as file:
        schema = file.schema_arrow
        check_shape(len(schema), file.metadata.num_rows)
        # pandas saves evenly spaced ids in an index as a note of the range, not as a column.
        fields = [
            Field(str(i["name"]), cells_of(pa.chunked_array([np.arange(i["start"], i["stop"], i["step"])])))
            for i in (schema.pandas_metadata or {}).get("index_columns", ())
            if isinstance(i, dict) and i["name"]
        ]
        for done, column in enumerate(dict.fromkeys(schema.names)):
            progress(done / len(schema), f"Reading {name}")
            if not column.startswith("__index_level_"):
                table = file.read([column])
                fields += [
                    Field(column, cells_of(cells))
                    for given, cells in zip(table.column_names, table.columns, strict=True)
                    if given == column
                ]
    return Sheet.of(fields)


def sheet_of_frame(frame: pd.DataFrame) -> Sheet:
    """As if it had been saved and read."""
    return Sheet.of(Field(str(name), cells_of(pa.table({"": cells})[0])) for name, cells in frame.items())
