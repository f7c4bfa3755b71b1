"""Tables out to files. A CSV file is safe to open in a spreadsheet."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from core.errors import UserError


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """As Parquet or CSV, by the file's name: all of it or none, readable by its owner alone."""
    if path.suffix.lower() in (".xlsx", ".xls", ".sav", ".dta", ".gz", ".zip"):
        raise UserError(f"Cannot write {path.suffix} files. Give a name that ends in .csv or .parquet.")
    write: Callable[[pd.DataFrame, Path], None] = _parquet if path.suffix.lower() == ".parquet" else _csv
    try:
        if path.exists() and not path.is_file():
            write(frame, path)  # a pipe or a device cannot be swapped for a finished file
            return
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / "draft"
            os.close(os.open(draft, os.O_CREAT, 0o600))
            write(frame, draft)
            draft.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write '{path}': {error.strerror}.") from error


def _parquet(frame: pd.DataFrame, path: Path) -> None:
    frame.to_parquet(path, index=False)


def _csv(frame: pd.DataFrame, path: Path) -> None:
    table = pa.table([_plain(frame[name]) for name in frame], _inert(frame.columns.to_series()).tolist())
    texts = [text for name in frame if (text := _texts(frame[name])) is not None]
    # Arrow quotes all text or none.
    quoting = "needed" if any(text.str.contains('[",\r\n]').any() for text in texts) else "none"
    with path.open("wb") as file:
        if not all(text.str.isascii().all() for text in (frame.columns.to_series(), *texts)):
            file.write("\ufeff".encode())  # or Excel shows Größe as GrÃ¶ÃŸe
        file.write(pd.DataFrame(columns=table.column_names).to_csv(index=False, lineterminator="\n").encode())
        pa.csv.write_csv(table, file, pa.csv.WriteOptions(include_header=False, quoting_style=quoting))


def _plain(cells: pd.Series) -> pa.Array:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        levels = pa.array(_inert(cells.cat.categories.to_series()), pa.string())
        return levels.take(pa.array(cells.cat.codes, mask=cells.isna().to_numpy()))
    if cells.dtype.kind == "M":
        days = cells.dropna().eq(cells.dropna().dt.normalize()).all()
        return pa.array(cells).cast(pa.date32() if days else pa.timestamp("s"), safe=False)
    return pa.array(_inert(cells) if cells.dtype == "str" else cells, from_pandas=True)


def _texts(cells: pd.Series) -> pd.Series | None:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.categories.to_series()
    return cells.dropna() if cells.dtype == "str" else None


def _inert(text: pd.Series) -> pd.Series:
    """A leading apostrophe stops a spreadsheet from running a cell as a formula."""
    runs = text.str.match(r"[=+\-@\t\r]") & ~text.str.fullmatch(r"-\d+(\.\d+)?")
    return text.mask(runs, "'" + text) if runs.any() else text
