"""Tables out to CSV files that are safe to open in a spreadsheet."""

import os
import tempfile
from pathlib import Path

import pandas as pd

from core.errors import UserError


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write the whole file or none of it, readable by its owner alone."""
    safe = frame.assign(**{name: _inert(frame[name]) for name in frame.columns if frame[name].dtype == "str"})
    try:
        if path.exists() and not path.is_file():
            safe.to_csv(path, index=False)  # a pipe or a device cannot be swapped for a finished file
            return
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / "draft.csv"
            os.close(os.open(draft, os.O_CREAT, 0o600))
            safe.to_csv(draft, index=False)
            draft.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write '{path}': {error.strerror}.") from error


def _inert(text: pd.Series) -> pd.Series:
    """A leading apostrophe stops a spreadsheet from running a cell as a formula."""
    runs = text.str.match(r"[=+\-@\t\r]") & ~text.str.fullmatch(r"-\d+")
    return text.mask(runs, "'" + text)
