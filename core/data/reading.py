"""Files into columns of cells, before anything is known of what they mean."""

import csv
import io
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from core.errors import UserError

MAX_BYTES = 2 * 1024**3
MAX_COLUMNS = 2_000
HEAD_LINES = 200
SEPARATORS = ",;\t|"
TOTALS = ("total", "totals", "grand total", "sum")
TEXT_SUFFIXES = ("", ".csv", ".tsv", ".tab", ".txt", ".dat", ".data")
PARQUET_SUFFIXES = (".parquet", ".pq")


@dataclass(frozen=True)
class Sheet:
    """Numbers and dates that the file typed as such; every other column as a categorical of trimmed text."""

    cells: pd.DataFrame
    separator: str = ""


def read_sheet(path: Path) -> Sheet:
    if not path.is_file():
        raise UserError(f"There is no file '{path}'.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(
            f"'{path.name}' is over the limit of {MAX_BYTES // 1024**3} GB. Leave out some columns."
        )
    if path.suffix.lower() not in TEXT_SUFFIXES + PARQUET_SUFFIXES:
        raise UserError(f"Cannot read {path.suffix} files. Save '{path.name}' as CSV or Parquet.")
    try:
        if path.suffix.lower() in PARQUET_SUFFIXES:
            _check_width(len(pa.parquet.read_schema(path)))
            sheet = Sheet(_cells(_with_counted_index(pa.parquet.read_table(path))))
        else:
            sheet = _read_delimited(path)
    except (OSError, pa.ArrowException, csv.Error) as error:
        raise UserError(f"Cannot read '{path.name}': {str(error).splitlines()[0]}") from error
    if sheet.cells.empty:
        raise UserError(f"'{path.name}' has no rows of data.")
    if (last := str(sheet.cells.iloc[-1].dropna().iloc[0])).lower().rstrip(":") in TOTALS:
        raise UserError(
            f"The last row of '{path.name}' is headed '{last}', so it is not a person. Remove it."
        )
    return sheet


def _with_counted_index(table: pa.Table) -> pa.Table:
    """pandas saves evenly spaced ids in an index as a note of the range, not as a column."""
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["name"]:
            values = np.arange(index["start"], index["stop"], index["step"])
            table = table.add_column(0, str(index["name"]), pa.array(values))
    return table


def _read_delimited(path: Path) -> Sheet:
    decoded = charset_normalizer.from_path(
        path, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    if decoded is None:
        raise UserError(f"'{path.name}' is not text. Save it as CSV or Parquet.")
    text = str(decoded).replace("\0", "")  # fixed-width exports pad with NUL
    head = list(islice(io.StringIO(text[: 2**22], newline=""), HEAD_LINES))
    separator = max(SEPARATORS, key=lambda candidate: _usual_width(head, candidate))
    width = _usual_width(head, separator)[1]
    _check_width(width)

    # The header is the first row that fills most columns; a title above it fills one or two.
    rows = csv.reader(head, delimiter=separator, skipinitialspace=True)
    filled = [(sum(bool(cell.strip()) for cell in row), row, rows.line_num) for row in rows]
    most = max((count for count, row, _ in filled if len(row) == width), default=0)
    if most < 2:
        raise UserError(f"'{path.name}' holds no table. It needs a header and at least two columns.")
    header, header_lines = next((row, line) for count, row, line in filled if count > max(1, most / 2))
    body = text[sum(map(len, head[:header_lines])) :]
    if not body.strip():
        return Sheet(pd.DataFrame())

    faults: list[str] = []

    def skip_if_blank(row: pa.csv.InvalidRow) -> str:
        if not row.text.strip(separator + ' \t"\x1a'):
            return "skip"
        faults.append(row.text)
        return "error"

    slots = [str(slot) for slot in range(len(header))]
    try:
        table = pa.csv.read_csv(
            pa.BufferReader(body.encode()),
            pa.csv.ReadOptions(column_names=slots, block_size=2**24, use_threads=False),
            pa.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=skip_if_blank
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(slots, pa.string())),
        )
    except pa.ArrowInvalid:
        if not faults:
            raise
        raise _ragged_row(path, body, separator, len(header), header_lines) from None
    return Sheet(_cells(table.rename_columns(header)), separator)


def _usual_width(lines: list[str], separator: str) -> tuple[int, int]:
    """How many lines share the commonest number of fields, and that number."""
    widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _ragged_row(path: Path, body: str, separator: str, width: int, lines_above: int) -> UserError:
    rows = csv.reader(io.StringIO(body, newline=""), delimiter=separator)
    row = next((row for row in rows if len(row) != width and "".join(row).strip()), [])
    return UserError(
        f"Line {lines_above + rows.line_num:,} of '{path.name}' has {len(row)} fields, "
        f"but the header has {width}. Mend or remove that line."
    )


def _check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise UserError(f"The file has {width:,} columns; the limit is {MAX_COLUMNS:,}. Leave some out.")


def _cells(table: pa.Table) -> pd.DataFrame:
    """Name every column once, and drop the rows, and the unnamed columns, that hold nothing."""
    columns: dict[str, pd.Series] = {}
    for slot, (given, values) in enumerate(zip(table.column_names, table.columns, strict=True), 1):
        cells = _column(values)
        if given.startswith("__index_level_") or (not given.strip() and cells.isna().all()):
            continue
        name = stem = " ".join(given.split()) or f"Column {slot}"
        copy = 1
        while name in columns:
            copy += 1
            name = f"{stem} ({copy})"
        columns[name] = cells
    return pd.DataFrame(columns, copy=False).dropna(how="all").reset_index(drop=True)


def _column(values: pa.ChunkedArray) -> pd.Series:
    kind = values.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        on_the_wall = pc.local_timestamp(values) if getattr(kind, "tz", None) else values
        return pd.Series(on_the_wall.cast(pa.timestamp("us"), safe=False).to_numpy())
    if pa.types.is_duration(kind):
        return pd.Series(values.to_numpy() / np.timedelta64(1, "D"))
    if pa.types.is_nested(kind) or pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        values = pa.chunked_array(
            [[None if cell is None else str(cell) for cell in values.to_pylist()]], pa.string()
        )
    if pa.types.is_float64(kind):
        return pd.Series(values.to_numpy())
    if pa.types.is_dictionary(kind) and kind.ordered:
        return pd.Series(values.to_pandas()).cat.rename_categories(str)
    # Integers pass through text so that an 18-digit id keeps every digit, and float32 so that 6.4 stays 6.4.
    text = pc.utf8_trim_whitespace(values.cast(pa.large_string()))
    coded = text.dictionary_encode().combine_chunks()
    distinct = pd.Index(coded.dictionary.to_pandas(), dtype="str")
    codes = coded.indices.fill_null(-1).to_numpy()
    blank = np.asarray(distinct == "")
    recode = np.append(np.where(blank, -1, np.cumsum(~blank) - 1), -1)
    return pd.Series(pd.Categorical.from_codes(recode[codes], distinct[~blank]))
