"""Times each feature on simulated populations, through the command line and through Chromium.

python -m benchmarks.timings [ROWS ...]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd

from core.demo.population import people
from tests.browser.dashboard import PLOT, Dashboard, chromium
from tests.support import RISKMAP, serving

SIZES = (500, 229_620, 1_000_000)
AGES = (30, 35, 40, 45, 50)
SETTLE_MS = 1_000

MOVE_SLIDER = f"""async (stop) => {{
    const start = performance.now(), drawn = new Promise((done) => {PLOT}.once("plotly_afterplot", done));
    dash_clientside.set_props("threshold-slider", {{value: stop}});
    await drawn;
    return (performance.now() - start) / 1000;
}}"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def shown(duration: float) -> str:
    return f"{duration:.1f} s" if duration >= 1 else f"{1000 * duration:.0f} ms"


def commands(folder: Path) -> dict[str, str]:
    def run(command: str) -> bytes:
        words = [RISKMAP, *command.split(), "--workspace", "w", "--json"]
        return subprocess.run(words, cwd=folder, check=True, capture_output=True).stdout

    asked = {
        "import": "people.csv --study s --outcome diabetes --ignore aki,liver_fat",
        "train": "s",
        "score": "s --out risks.csv",
        "threshold": "s --at 0.2",
        "partitions": "s",
        "compare": "s --where sex=F",
        "export": "s --out rows.csv",
    }
    return {
        f"`riskmap {name}`": shown(seconds(partial(run, f"{name} {rest}"))) for name, rest in asked.items()
    }


def browser(folder: Path) -> dict[str, str]:
    command = [RISKMAP, "serve", "--port", "0", "--workspace", str(folder / "w")]
    with serving(command, folder / "log") as address, chromium() as program:
        figures = {}
        for label in ("Open the page, first after a start", "Open the page again"):
            board = Dashboard(program)
            figures[label] = shown(seconds(partial(board.open, address)))
            board.page.wait_for_timeout(SETTLE_MS)
        page = board.page
        figures["Move the slider, until the map is redrawn"] = shown(
            median(page.evaluate(MOVE_SLIDER, stop) for stop in range(10, 70, 6))
        )

        filters = []
        for age in AGES:
            with page.expect_response(lambda r: "map-drawing" in (r.request.post_data or "")):
                board.add_filter("Age", at_least=age)
                start = time.perf_counter()
            page.wait_for_function("!document.querySelector('[data-dash-is-loading=true]')")
            board.expect_rules_of_cohort()
            filters.append(time.perf_counter() - start)
            page.wait_for_timeout(SETTLE_MS)
        figures["Apply a filter, until all three views have followed"] = shown(median(filters))
        for name, last_drawn in (("Cohorts", ".part"), ("Compare", ".barlayer .point")):
            start = time.perf_counter()
            page.get_by_role("link", name=name).click()
            page.locator(last_drawn).first.wait_for(state="attached")
            figures[f"Open {name} on a new cohort"] = shown(time.perf_counter() - start)
        return figures


def main() -> None:
    columns = {}
    for rows in map(int, sys.argv[1:] or SIZES):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            people(rows, seed=7).drop(columns=["true_diabetes", "true_aki"]).to_csv(
                folder / "people.csv", index=False
            )
            columns[f"{rows:,}"] = commands(folder) | browser(folder)
    print_columns(columns)


def print_columns(columns: dict[str, dict[str, str]]) -> None:
    print("| Rows |", " | ".join(columns), "|\n|---|" + "---|" * len(columns))
    for label, figures in pd.DataFrame(columns).iterrows():
        print(f"| {label} |", " | ".join(figures), "|")


if __name__ == "__main__":
    main()
