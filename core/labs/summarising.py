"""From typed rows of results to one value of each test for each of a study's rows.

DuckDB does the work, and uses the disk for whatever does not fit in MEMORY.
"""

from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset

from core.base import Floats, Frozen, Progress
from core.data.table import Table
from core.errors import UserError, listing
from core.importing.joining import near_misses
from core.labs.kinds import CODES, Summed, sort_into_tests
from core.labs.options import Summary, Window
from core.labs.results import Results
from core.labs.windows import DAY, Windows

MEMORY = "600MB"
MAX_TESTS = 200
MAX_CELLS = 200_000_000
DECIMALS = 6
IDS_LOOKED_AT = 10_000
AGGREGATES: dict[Summary, str] = {
    "mean": "avg(x)",
    "latest": "arg_max(x, (t, x))",
    "min": "min(x)",
    "max": "max(x)",
    "trend": f"regr_slope(x, (t - finish) / {DAY})",
}


class Tally(Frozen):
    tests: tuple[Summed, ...]
    unmatched_ids: int
    unmatched_rows: int
    unmatched_examples: tuple[str, ...]
    near_misses: int
    untimed: int
    undated_rows: int
    """Of the study, which have no index date and so get no result."""
    after: int
    before: int
    rare_tests: int
    """Past the limit, and left out."""


@dataclass(frozen=True)
class Summaries:
    tally: Tally
    values: list[Floats]
    """For each test, over the study's rows."""


def spilling(scratch: Path) -> duckdb.DuckDBPyConnection:
    """A database that keeps within MEMORY, and puts the rest in `scratch`."""
    config = {
        "memory_limit": MEMORY,
        "temp_directory": str(scratch),
        "preserve_insertion_order": False,
        "autoinstall_known_extensions": False,
    }
    database = duckdb.connect(config=config)  # type: ignore[arg-type]
    return database.execute("SET enable_progress_bar = false")


def summarise(
    path: Path,
    read: Results,
    rows: Table,
    spans: Windows,
    window: Window,
    scratch: Path,
    progress: Progress,
) -> Summaries:
    with spilling(scratch) as database:
        # It cannot tell how long an Arrow table is, and would try to hold the results in place of the people.
        database.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
        database.register("results", pa.dataset.dataset(path))
        spanned = {"id": pa.array(rows.ids), "slot": np.arange(len(rows), dtype=np.int32)}
        ends = {
            name: pa.array(at, from_pandas=True)
            for name, at in (("start", spans.start), ("finish", spans.end), ("last_day", spans.end_of_days))
        }
        database.register("people", pa.table(spanned | ends))
        progress(0.1, "Matching results to people")
        seen = database.execute(_SEEN, {"scale": spans.scale, "codes": CODES}).df()
        strangers = _strangers(database, seen, rows)
        found = sort_into_tests(
            seen, read, min(MAX_TESTS, MAX_CELLS // len(rows)), keep_codes=window.keep_codes
        )
        tests = found.tests
        database.register("kinds", found.kinds)
        progress(0.4, "Summarising")
        values = [np.full(len(rows), np.nan) for _ in tests]
        query = _SUMMED.replace("AGGREGATE", AGGREGATES[window.summary]).replace("$scale", repr(spans.scale))
        for batch in database.sql(query).to_arrow_reader():
            slot, test, value = (column.to_numpy(zero_copy_only=False) for column in batch.columns)
            for k in np.unique(test):
                values[k][slot[test == k]] = _tidy(value[test == k])
    places = seen.groupby("place")["n"].sum()
    tally = Tally(
        tests=tuple(
            test.model_copy(update={"people": len(np.unique(rows.person[~np.isnan(own)]))})
            for test, own in zip(tests, values, strict=True)
        ),
        **strangers,
        **{place: places.get(place, 0) for place in ("untimed", "after", "before")},
        undated_rows=int(np.isnan(spans.end).sum()),
        rare_tests=found.rare,
    )
    return Summaries(tally, values)


_LAST = f"if(time % {DAY} = 0, last_day, finish)"
_SEEN = f"""
SELECT kind, CASE WHEN list_contains($codes, value) THEN value END AS code,
    CASE WHEN slot IS NULL THEN 'unmatched' WHEN time IS NULL THEN 'untimed'
        WHEN finish IS NULL THEN 'undated' WHEN time * $scale > {_LAST} THEN 'after'
        WHEN time * $scale < start THEN 'before' ELSE 'within' END AS place,
    count(*) AS n, min(value) AS low, max(value) AS high
FROM results LEFT JOIN people USING (id) GROUP BY ALL
"""
_SUMMED = f"""
SELECT slot, test, AGGREGATE FROM (
    SELECT slot, test, finish, value * factor AS x, time * $scale AS t
    FROM results JOIN kinds USING (kind) JOIN people USING (id)
    WHERE time * $scale BETWEEN start AND {_LAST} AND NOT list_contains(codes, value)
) GROUP BY ALL
"""
_STRANGERS = "SELECT DISTINCT id FROM results ANTI JOIN people USING (id)"


def _strangers(database: duckdb.DuckDBPyConnection, seen: pd.DataFrame, rows: Table) -> dict[str, object]:
    lost, ids, count = int(seen["n"][seen["place"] == "unmatched"].sum()), pd.Series(dtype="str"), 0
    if lost:
        found = database.execute(
            f"SELECT id, count(*) OVER () AS n FROM ({_STRANGERS}) ORDER BY id LIMIT {IDS_LOOKED_AT}"
        ).df()
        ids, count = found["id"].astype("str"), int(found["n"][0])
    alike = near_misses(ids, rows.ids)
    if lost and lost == seen["n"].sum():
        hint = " They would match but for leading zeros or letter case." if alike else ""
        raise UserError(
            f"No id in the results is in the study: they have {listing(ids[:2])}, "
            f"and it has {listing(rows.ids[:2])}.{hint}"
        )
    return {
        "unmatched_ids": count,
        "unmatched_rows": lost,
        "unmatched_examples": tuple(ids[:3]),
        "near_misses": alike,
    }


def _tidy(values: Floats) -> Floats:
    """To seven digits, so that the order in which DuckDB adds them up leaves no trace."""
    scale = 10.0 ** (
        DECIMALS - np.floor(np.log10(np.abs(np.where(np.isfinite(values) & (values != 0), values, 1))))
    )
    return np.where(np.isfinite(values), np.round(values * scale + 1e-6) / scale, np.nan)
