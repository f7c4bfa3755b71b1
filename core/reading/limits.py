"""The most that a file may hold. Each is checked before the work that it would make."""

from core.errors import UserError

MAX_BYTES = 2 * 1024**3
"""Packed or unpacked."""
MAX_COLUMNS = 2_000
MAX_CELLS = 500_000_000
MAX_WORKBOOK_CELLS = 100_000_000
"""A sheet is held as a full rectangle, out to its farthest cell."""


def check_size(name: str, size: int, *, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        raise UserError(
            f"'{name}' {'unpacks to more than' if unpacked else 'is over'} the limit of "
            f"{MAX_BYTES / 1024**3:.3g} GB. Leave out some columns, or save it as Parquet."
        )


def check_shape(columns: int, rows: int = 0) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Leave some out.")
    if columns * rows > MAX_CELLS:
        raise UserError(
            f"The table has {rows:,} rows of {columns:,} columns; the limit is {MAX_CELLS:,} cells. "
            "Leave out some columns."
        )
