"""Times a simulated 30-column CSV file into a study, by command and in Chromium, beside bare pandas.

python -m benchmarks.importing [ROWS ...]
"""

import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from core.data.exporting import write_table
from core.demo.population import people
from tests.browser.dashboard import Dashboard, chromium
from tests.support import RISKMAP, serving

SIZES = (1_000_000, 10_000_000)
RUNS = 3
ROWS_AT_ONCE = 500_000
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


def write(shape: str, rows: int, path: Path) -> None:
    part = path.with_name("part.csv")
    with path.open("wb") as whole:
        for start in range(0, rows, ROWS_AT_ONCE):
            table = {"clinic": clinic, "fractions": fractions}[shape](
                min(ROWS_AT_ONCE, rows - start), start + 11
            )
            table.insert(0, "patient_id", (table.index + start).astype("str").str.zfill(9))
            write_table(table, part)
            with part.open("rb") as lines:
                if start:
                    lines.readline()
                shutil.copyfileobj(lines, whole)


def measured(*command: str | Path) -> tuple[float, float]:
    """Seconds, and the most megabytes held."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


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
    with serving(command, path.with_name("log")) as address, chromium() as program:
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
        children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
        server = next(pid for pid in children if b"serve" in Path(f"/proc/{pid}/cmdline").read_bytes())
        peak = next(
            line for line in Path(f"/proc/{server}/status").read_text().splitlines() if "VmHWM" in line
        )
    return np.diff(marks).tolist(), int(peak.split()[1]) / 1024


def main() -> None:
    print("| Table | pandas | `riskmap import` | Browser: to review + outcome + open |\n" + "|---" * 4 + "|")
    for rows in map(int, sys.argv[1:] or SIZES):
        for shape in ("clinic", "fractions") if rows <= FRACTIONS_UP_TO else ("clinic",):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "people.csv"
                # Apart, because a child's peak memory starts from its parent's.
                writer = multiprocessing.get_context("spawn").Process(target=write, args=(shape, rows, path))
                writer.start()
                writer.join()
                (bare, bare_mb), (ours, ours_mb) = commands(path)
                steps, server_mb = browser(path)
                print(
                    f"| {rows:,} rows, {shape}, {path.stat().st_size / 1e6:,.0f} MB "
                    f"| {bare:.1f} s, {bare_mb:,.0f} MB | {ours:.1f} s ({ours / bare:.1f}×), "
                    f"{ours_mb:,.0f} MB "
                    f"| {' + '.join(f'{step:.1f}' for step in steps)} s ({sum(steps) / bare:.1f}×), "
                    f"{server_mb:,.0f} MB |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
