"""Times a simulated 30-column CSV file into a study, by command and in Chromium, beside bare pandas.

python -m benchmarks.importing [ROWS ...]

With no sizes given, it also times a very long table of lab results.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.measuring import Bench, new_bench, seconds, shown, watching_memory
from benchmarks.tables import MILLION, write_people
from core.demo.population import LABS, people
from tests.browser.dashboard import Dashboard, chromium
from tests.support import RISKMAP, serving

SIZES = (1_000_000, 10_000_000)
RUNS = 3
LONG_ROWS, LONG_AT_ONCE = 50_000_000, 2_000_000
FRACTIONS_UP_TO = 3_000_000
"""Any more rows of those would pass the limit on a file's size."""
BARE = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_parquet(sys.argv[2])"


def clinic(rows: int, seed: int) -> pd.DataFrame:
    """Rounded measurements, categories and blanks, as a records system exports them."""
    table = people(rows, seed).drop(columns=["patient_id", "true_diabetes", "true_aki"])
    days = np.random.default_rng(seed).integers(0, 700, rows).astype("timedelta64[D]")
    return table.assign(seen=np.datetime64("2024-01-01") + days, weight=(table["bmi"] * 2.9).round(1))


def fractions(rows: int, seed: int) -> pd.DataFrame:
    """Every cell differs, so nothing is gained by parsing each spelling once."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(50, 10, (rows, 28))).add_prefix("x")
    return table.assign(diabetes=(rng.random(rows) < 0.1).astype(int))


def measured(*command: str | Path) -> tuple[float, float]:
    """Seconds, and the most megabytes held."""
    with watching_memory() as seen:
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True)), max(seen)


def commands(path: Path) -> tuple[list[float], list[float]]:
    bare, ours, workspace = [], [], path.with_name("w")
    for _ in range(RUNS):
        bare.append(measured(sys.executable, "-c", BARE, path, path.with_suffix(".parquet")))
        shutil.rmtree(workspace, ignore_errors=True)
        ours.append(
            measured(
                RISKMAP, "import", path, "--study", "s", "--outcome", "diabetes", "--workspace", workspace
            )
        )
    return [median(column) for column in zip(*bare, strict=True)], [
        median(c) for c in zip(*ours, strict=True)
    ]


def browser(path: Path) -> tuple[list[float], float]:
    """Seconds to the review, the outcome and the stored study; and the server's most megabytes."""
    command = [RISKMAP, "serve", "--port", "0", "--workspace", str(path.with_name("b"))]
    with serving(command, path.with_name("log")) as address, chromium() as program, watching_memory() as seen:
        board = Dashboard(program)
        page = board.page
        page.set_default_timeout(600_000)
        page.goto(f"{address}/import")
        page.locator(".drop-zone").wait_for()
        page.wait_for_timeout(4_000)  # the server loads its rule search in the background as it starts
        marks = [time.perf_counter()]
        board.upload(path)
        page.locator(".column-card").first.wait_for()
        marks.append(time.perf_counter())
        page.get_by_label("The column that says").select_option("diabetes")
        page.locator("#import-open:enabled").wait_for()
        marks.append(time.perf_counter())
        page.get_by_role("button", name="Open the study").click()
        page.wait_for_url("**study=*")
        marks.append(time.perf_counter())
    return np.diff(marks).tolist(), max(seen)


def long(bench: Bench) -> None:
    rng, path = np.random.default_rng(0), bench.folder / "labs.csv"
    people(MILLION, seed=13)[["patient_id", "age", "sex", "aki"]].to_csv(
        bench.folder / "people.csv", index=False
    )
    ids = pa.array(np.char.zfill(np.arange(1, MILLION + 1).astype(str), 9))
    with path.open("wb") as file:
        for block in range(LONG_ROWS // LONG_AT_ONCE):
            test = rng.integers(len(LABS), size=LONG_AT_ONCE)
            rows = {
                "patient_id": ids.take(rng.integers(MILLION, size=LONG_AT_ONCE)),
                "test": pa.array(LABS).take(test),
                "value": (rng.lognormal(0, 0.2, LONG_AT_ONCE) * 15 * (test + 1)).round(1),
                "date": np.datetime64("2026-02-01")
                - rng.integers(450, size=LONG_AT_ONCE).astype("timedelta64[D]"),
            }
            pa.csv.write_csv(
                pa.table(rows), file, pa.csv.WriteOptions(include_header=not block, quoting_style="none")
            )
    bench.run("import people.csv --study s --outcome aki")
    for summary in ("mean", "trend"):
        with watching_memory() as seen:
            duration = bench.time(f"labs s labs.csv --index 2026-01-01 --summary {summary}")
        size = f"{path.stat().st_size / 1e6:,.0f} MB"
        print(f"{LONG_ROWS:,} results, {size}, {summary}: {shown(duration)}, {max(seen):,.0f} MB", flush=True)


def main() -> None:
    print("| Table | pandas | `riskmap import` | Browser: to review + outcome + open |\n" + "|---" * 4 + "|")
    for rows in map(int, sys.argv[1:] or SIZES):
        for shape in (clinic, fractions) if rows <= FRACTIONS_UP_TO else (clinic,):
            with new_bench() as bench:
                path = bench.folder / "people.csv"
                write_people(path, rows, shape)
                (bare, bare_mb), (ours, ours_mb) = commands(path)
                steps, server_mb = browser(path)
                print(
                    f"| {rows:,} rows, {shape.__name__}, {path.stat().st_size / 1e6:,.0f} MB "
                    f"| {bare:.1f} s, {bare_mb:,.0f} MB | {ours:.1f} s ({ours / bare:.1f}×), "
                    f"{ours_mb:,.0f} MB "
                    f"| {' + '.join(f'{step:.1f}' for step in steps)} s ({sum(steps) / bare:.1f}×), "
                    f"{server_mb:,.0f} MB |",
                    flush=True,
                )
    if not sys.argv[1:]:
        with new_bench() as bench:
            long(bench)


if __name__ == "__main__":
    main()
