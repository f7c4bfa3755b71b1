"""Any file into a sheet, by the reader that its name calls for."""

import csv
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from core.base import Progress, unwatched
from core.data.columns import find_name
from core.errors import UserError, listing
from core.reading import statistical, unpacking
from core.reading.arff import read_arff
from core.reading.conventions import with_conventions
from core.reading.delimited import read_delimited
from core.reading.limits import check_size
from core.reading.options import AS_FOUND, Reading
from core.reading.parquet import read_parquet
from core.reading.partitions import partitions, read_partitions
from core.reading.sheet import Sheet
from core.reading.workbooks import read_workbook

Reader = Callable[[Path, str, Reading, Progress], Sheet]

READERS: dict[str, Reader] = {
    **dict.fromkeys(("", ".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".data"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys(statistical.READERS, statistical.read_statistical),
    ".arff": read_arff,
}
SUFFIXES = (*filter(None, READERS), *unpacking.SUFFIXES)
SUFFIXES_OF_SEVERAL = (".zip", *(suffix for suffix, read in READERS.items() if read is read_workbook))
FORMATS = "CSV, Excel, Parquet, SPSS, Stata, SAS or ARFF"

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DAMAGE = (
    OSError,
    EOFError,
    NotImplementedError,
    pa.ArrowException,
    csv.Error,
    zipfile.BadZipFile,
    zlib.error,
)


def check_file(name: str, size: int) -> None:
    """All that can be said against a file before a byte of it is read."""
    check_size(name, size)
    if (suffix := Path(name).suffix.lower()) not in (*READERS, *unpacking.SUFFIXES):
        raise UserError(f"Cannot read {suffix} files. Save '{name}' as {FORMATS}.")
    if not size:
        raise UserError(f"'{name}' is empty.")


def read_sheet(
    path: Path,
    reading: Reading = AS_FOUND,
    progress: Progress = unwatched,
    *,
    name: str = "",
    scratch: Path | None = None,
) -> Sheet:
    """`name` is what the user calls the file, and `scratch` is where an archive may be unpacked."""
    if path.is_dir():
        return read_partitions(partitions(path), reading)
    given = name or path.name
    with opened(path, given, reading, progress, scratch) as (path, name, reader):
        sheet = reader(path, name, reading, progress)
        if lacking := [wanted for wanted in reading.sheet if not find_name(wanted, [name, sheet.title])]:
            raise UserError(f"'{given}' has no table {listing(lacking)}.")
    if not len(sheet):
        raise UserError(f"'{name}' has no rows of data.")
    return with_conventions(sheet, reading)


@contextmanager
def opened(
    path: Path, name: str, reading: Reading, progress: Progress, scratch: Path | None
) -> Iterator[tuple[Path, str, Reader]]:
    """The table's own file, unpacked, with its name and its reader. Damage met within becomes a message."""
    if not path.is_file():
        raise UserError(f"There is no file '{path}'.")
    check_file(name, path.stat().st_size)
    try:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            if path.suffix.lower() in unpacking.SUFFIXES:
                path, name = unpacking.unpack(path, name, Path(folder), SUFFIXES, reading, progress)
                check_file(name, path.stat().st_size)
            if path.suffix.lower() in unpacking.SUFFIXES:
                raise UserError(f"'{name}' is packed twice. Unpack it first.")
            yield path, name, _reader(path)
    except UnicodeError as error:
        raise UserError(
            f"'{name}' mixes two text encodings, or is in another. Save it again as UTF-8."
        ) from error
    except _DAMAGE as error:
        raise UserError(f"Cannot read '{name}': {str(error).partition(chr(10))[0]}") from error
    finally:
        pa.default_memory_pool().release_unused()


def _reader(path: Path) -> Reader:
    """Records systems save text under a workbook's name, and people rename workbooks."""
    reader = READERS[path.suffix.lower()]
    if reader not in (read_delimited, read_workbook):
        return reader
    with path.open("rb") as file:
        return read_workbook if file.read(4) in _WORKBOOK_STARTS else read_delimited
