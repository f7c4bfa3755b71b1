"""Tables out to files. Each is safe to open in a spreadsheet."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from core.errors import UserError

EXCEL_ROWS = 1_048_575
EXCEL_WIDTH = 45


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """As Excel, Parquet or CSV, by the file's name."""
    if path.suffix.lower() in (".xls", ".sav", ".dta", ".gz", ".zip"):
        raise UserError(
            f"Cannot write {path.suffix} files. Give a name that ends in .csv, .xlsx or .parquet."
        )
    write = {".parquet": _parquet, ".xlsx": _excel}.get(path.suffix.lower(), _csv)
    write_whole(path, lambda draft: write(frame, draft))


def write_whole(path: Path, write: Callable[[Path], object]) -> None:
    """All of it or none, readable by its owner alone."""
    try:
        if path.exists() and not path.is_file():
            write(path)  # a pipe or a device cannot be swapped for a finished file
            return
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / "draft"
            os.close(os.open(draft, os.O_CREAT, 0o600))
            write(draft)
            draft.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write '{path}': {error.strerror}.") from error


def _parquet(frame: pd.DataFrame, path: Path) -> None:
    frame.to_parquet(path, index=False)


def _excel(frame: pd.DataFrame, path: Path) -> None:
    """Text is stored as text, so `00123` keeps its zeros and `=1+1` is never run."""
    from xlsxwriter import Workbook

    if len(frame) > EXCEL_ROWS:
        raise UserError(f"An Excel sheet holds {EXCEL_ROWS:,} rows, and these are {len(frame):,}. Use CSV.")
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        sheet, heading = book.add_worksheet(), book.add_format({"bold": True})
        columns = []
        for slot, (name, cells) in enumerate(frame.items()):
            dated, numeric = cells.dtype.kind == "M", cells.dtype.kind in "iuf"
            look = (
                "yyyy-mm-dd" + " hh:mm" * (dated and not _are_days(cells))
                if dated
                else "General"
                if numeric
                else "@"
            )
            widest = 12 if dated or numeric or cells.empty else cells.head(200).astype("str").str.len().max()
            width = min(EXCEL_WIDTH, 2 + max(len(str(name)), widest if widest > 0 else 0))
            sheet.set_column(slot, slot, width, book.add_format({"num_format": look}))
            sheet.write_string(0, slot, str(name), heading)
            write = sheet.write_datetime if dated else sheet.write_number if numeric else sheet.write_string
            plain = cells if dated or numeric else cells.astype("str").replace("", None)
            columns.append((slot, write, plain.astype(object).where(plain.notna(), None).tolist()))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(frame), len(columns) - 1)
        for row in range(len(frame)):
            for slot, write, values in columns:
                if values[row] is not None:
                    write(row + 1, slot, values[row])


def _are_days(cells: pd.Series) -> bool:
    return bool(cells.dropna().eq(cells.dropna().dt.normalize()).all())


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
        return pa.array(cells).cast(pa.date32() if _are_days(cells) else pa.timestamp("s"), safe=False)
    return pa.array(_inert(cells) if cells.dtype == "str" else cells, from_pandas=True)


def _texts(cells: pd.Series) -> pd.Series | None:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.categories.to_series()
    return cells.dropna() if cells.dtype == "str" else None


def _inert(text: pd.Series) -> pd.Series:
    """A leading apostrophe stops a spreadsheet from running a cell as a formula."""
    runs = text.str.match(r"[=+\-@\t\r]") & ~text.str.fullmatch(r"-\d+(\.\d+)?")
    return text.mask(runs, "'" + text) if runs.any() else text
