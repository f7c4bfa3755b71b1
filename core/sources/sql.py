"""The rows of a SQL query as a sheet. Nothing of the URL is kept, and its secrets are in no message."""

import json
import math
import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, unquote_plus

import pyarrow as pa
from sqlalchemy import URL, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, NoSuchModuleError

from core.base import Progress, unwatched
from core.errors import UserError
from core.phrasing import counted
from core.reading.cells import Text
from core.reading.conventions import with_conventions
from core.reading.limits import check_shape, check_size
from core.reading.options import AS_FOUND, Reading
from core.reading.sheet import Field, Sheet

ROWS_A_CHUNK = 10_000
READ_ONLY = {
    **dict.fromkeys(("postgresql", "mysql", "mariadb", "oracle"), "SET TRANSACTION READ ONLY"),
    "sqlite": "PRAGMA query_only = ON",
}
"""Other databases have no such thing. Their transaction is rolled back, as every one is."""
MALFORMED = (
    "The database's URL cannot be read. It looks like postgresql://user:password@host:5432/name, "
    "and an @ in a password is written %40."
)
HIDDEN = "***"

_SECRET = re.compile(r"(?:pass\w*|pwd|secret|token|key)\s*=\s*([^&;]+)", re.I)
_QUOTED_QUERY = re.compile(r"\nLINE \d+: .*\n *\^")
_WRITERS: dict[type, Callable[[Any], str | None]] = {
    bool: lambda value: "Yes" if value else "No",
    float: lambda value: repr(value).removesuffix(".0") if math.isfinite(value) else None,
    Decimal: lambda value: format(value, "f") if value.is_finite() else None,
    datetime: lambda value: value.replace(tzinfo=None).isoformat(" ", "seconds"),
    timedelta: lambda value: repr(value / timedelta(days=1)),
    bytes: bytes.hex,
    memoryview: memoryview.hex,
}
"""Cells pass through text, so that an id keeps every digit and a column may hold several types."""


def read_query(
    address: str, query: str, reading: Reading = AS_FOUND, progress: Progress = unwatched
) -> Sheet:
    url = _parsed(address)
    try:
        sheet = _fetched(url, query, progress)
    except UserError:
        raise
    except Exception as error:  # a driver may raise anything, and quote the URL in it
        problem = _without_secrets(_explained(error, url), address, url)
    else:
        if not len(sheet):
            raise UserError("The query gave no rows.")
        return with_conventions(sheet, reading.model_copy(update={"decimal": reading.decimal or "."}))
    raise UserError(problem)  # out here it has no cause that a traceback would print


def _parsed(address: str) -> URL:
    try:
        url = make_url(re.sub("^postgres://", "postgresql://", address.strip()))
    except (ArgumentError, ValueError):
        url = None
    # After a bare @, the rest of the password would be taken for the host, and be sent out to be looked up.
    if url is None or (url.password is not None and address.split(":", 2)[2].count("@") > 1):
        raise UserError(MALFORMED)
    if (
        url.get_backend_name() == "sqlite"
        and "uri" not in url.query
        and not Path(url.database or "").is_file()
    ):
        raise UserError(
            "There is no SQLite file at that URL. A full path has four slashes: sqlite:////data/a.db."
        )
    return url


def _fetched(url: URL, query: str, progress: Progress) -> Sheet:
    with create_engine(url, poolclass=NullPool).connect() as connection:
        if statement := READ_ONLY.get(connection.dialect.name):
            connection.exec_driver_sql(statement)
        # Straight to the driver, with no parameters, so that colons and percent signs stay text.
        options = {"no_parameters": True, "yield_per": ROWS_A_CHUNK, "stream_results": True}
        with connection.exec_driver_sql(query, execution_options=options) as result:
            if not result.returns_rows:
                raise UserError("The query gave no table. It must be one SELECT.")
            names, rows, size = list(result.keys()), 0, 0
            chunks: list[list[pa.Array]] = [[] for _ in names]
            for chunk in result.partitions(ROWS_A_CHUNK):
                check_shape(len(names), rows := rows + len(chunk))
                for held, cells in zip(chunks, zip(*chunk, strict=True), strict=True):
                    held.append(_texts(cells))
                    size += held[-1].nbytes
                check_size("The query's result", size)
                progress(0, f"Read {counted(rows, 'row')}")
    columns = (pa.chunked_array(chunks.pop(0), pa.string()) for _ in names)
    return Sheet.of(Field(name, Text.of(cells)) for name, cells in zip(names, columns, strict=True))


def _texts(cells: Sequence[Any]) -> pa.Array:
    return pa.array([None if c is None else _WRITERS.get(type(c), str)(c) for c in cells], pa.string())


def _explained(error: Exception, url: URL) -> str:
    if isinstance(error, NoSuchModuleError):
        return (
            f"SQLAlchemy knows no database '{url.drivername}'. Check the start of the URL, "
            "or install that dialect's package beside Riskmap."
        )
    if isinstance(error, ImportError):
        package = (
            "the `postgres` extra" if url.get_driver_name() == "psycopg" else error.name or "its package"
        )
        return (
            f"The driver for {url.get_backend_name()} is not installed. Install {package} where Riskmap is."
        )
    said = str(getattr(error, "orig", None) or error)
    # PostgreSQL goes on to quote a piece of the query, which may cut a secret in two.
    return f"The query could not be run: {re.sub(_QUOTED_QUERY, '', said)}"


def _without_secrets(text: str, address: str, url: URL) -> str:
    found = {
        str(url.password or ""),
        *(s for form in (address, unquote(address)) for s in _SECRET.findall(form)),
    }
    forms = {
        form for s in found for form in (s, unquote(s), unquote_plus(s), quote(s, safe=""), repr(s)[1:-1])
    }
    for secret in sorted(filter(None, forms), key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return " ".join(text.split())


def query_in(file: Path) -> str:
    try:
        return file.read_text(json.detect_encoding(file.read_bytes()))  # SQL Server's tools save UTF-16
    except OSError as error:
        raise UserError(f"Cannot read '{file}': {error.strerror}.") from None
    except UnicodeError:
        raise UserError(f"'{file}' is not in UTF-8. Save it so.") from None
