"""Times all the lab-panel models beside the paper's recipe, and the summarising of a very long table.

python -m benchmarks.labs [models] [long] [page]

The paper's recipe takes minutes.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import xgboost as xgb
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

from benchmarks.discovery import ROWS, imported
from benchmarks.importing import measured
from benchmarks.timings import SIZES, print_columns, seconds, shown
from core.demo.population import LABS, people
from core.labs.training import TEST, TRAINING, VALIDATION, parts
from tests.browser.dashboard import Dashboard, chromium
from tests.support import RISKMAP, serving

PAPER_TRIALS, PAPER_TREES = 10, 100
LONG_ROWS, PEOPLE, ROWS_AT_ONCE = 50_000_000, 1_000_000, 2_000_000
LONG_MS = 240_000


def population(rows: int) -> pd.DataFrame:
    return (
        people(rows, seed=13)[[*LABS, "aki"]]
        .rename(columns={"aki": "outcome"})
        .assign(age=np.arange(rows) % 70)
    )


def papers_recipe(table: pd.DataFrame, part: np.ndarray, tests: list[str], rng: np.random.Generator) -> float:
    """The test AUROC, with the ranges of the paper's Table A2. It uses every core, as Riskmap does."""
    has = table[tests].notna().all(axis=1).to_numpy()
    training, validation, test = (
        xgb.DMatrix(table[tests][rows := has & (part == which)], table["outcome"][rows])
        for which in (TRAINING, VALIDATION, TEST)
    )
    weight = np.sqrt(1 / training.get_label().mean() - 1)

    def trial() -> xgb.Booster:
        settings = {
            "objective": "binary:logistic",
            "scale_pos_weight": weight,
            "max_depth": rng.integers(3, 11),
            "eta": rng.uniform(0.01, 0.3),
            "subsample": rng.uniform(0.7, 1),
            "min_child_weight": rng.integers(0, 11),
            "gamma": rng.integers(0, 6),
        }
        return xgb.train(settings, training, PAPER_TREES)

    def auroc(booster: xgb.Booster, rows: xgb.DMatrix) -> float:
        return float(roc_auc_score(rows.get_label(), booster.predict(rows)))

    return auroc(max((trial() for _ in range(PAPER_TRIALS)), key=partial(auroc, rows=validation)), test)


def models(folder: Path) -> None:
    table = population(ROWS)
    found = imported(folder, table)("panels s")
    groups, part, rng = found["groups"], parts(table["outcome"].to_numpy(bool)), np.random.default_rng(0)
    start = time.perf_counter()
    theirs = np.mean([papers_recipe(table, part, group["tests"], rng) for group in groups])
    duration = time.perf_counter() - start
    print(
        f"{len(groups)} groups. Riskmap: {shown(found['seconds'])}, "
        f"AUROC {np.mean([g['auroc'] for g in groups]):.4f}"
    )
    print(
        f"The paper's recipe: {shown(duration)} ({duration / found['seconds']:.1f}×), AUROC {theirs:.4f}",
        flush=True,
    )


def long(folder: Path) -> None:
    rng, path = np.random.default_rng(0), folder / "labs.csv"
    people(PEOPLE, seed=13)[["patient_id", "age", "sex", "aki"]].to_csv(folder / "people.csv", index=False)
    ids = pa.array(np.char.zfill(np.arange(1, PEOPLE + 1).astype(str), 9))
    with path.open("wb") as file:
        for block in range(LONG_ROWS // ROWS_AT_ONCE):
            test = rng.integers(len(LABS), size=ROWS_AT_ONCE)
            rows = {
                "patient_id": ids.take(rng.integers(PEOPLE, size=ROWS_AT_ONCE)),
                "test": pa.array(LABS).take(test),
                "value": (rng.lognormal(0, 0.2, ROWS_AT_ONCE) * 15 * (test + 1)).round(1),
                "date": np.datetime64("2026-02-01")
                - rng.integers(450, size=ROWS_AT_ONCE).astype("timedelta64[D]"),
            }
            pa.csv.write_csv(
                pa.table(rows), file, pa.csv.WriteOptions(include_header=not block, quoting_style="none")
            )
    where = ["--workspace", str(folder / "w")]
    measured(RISKMAP, "import", folder / "people.csv", "--study", "s", "--outcome", "aki", *where)
    for summary in ("mean", "trend"):
        duration, memory = measured(
            RISKMAP, "labs", "s", path, "--index", "2026-01-01", "--summary", summary, *where
        )
        print(
            f"{LONG_ROWS:,} rows, {path.stat().st_size / 1e6:,.0f} MB, "
            f"{summary}: {shown(duration)}, {memory:,.0f} MB",
            flush=True,
        )


def in_browser(folder: Path, rows: int) -> dict[str, str]:
    imported(folder, population(rows))
    serve = [RISKMAP, "serve", "--port", "0", "--workspace", str(folder / "w")]
    with serving(serve, folder / "log") as address, chromium() as program:
        page = (board := Dashboard(program)).page

        def until_changed(selector: str, act: partial[object]) -> float:
            before, start = "".join(page.locator(selector).all_text_contents()), time.perf_counter()
            act()
            page.wait_for_function(
                "([selector, before]) => (document.querySelector(selector)?.textContent "
                "|| before) !== before",
                arg=[selector, before],
                timeout=LONG_MS,
            )
            return time.perf_counter() - start

        times = {
            "Open the page, first after a start": until_changed(
                "#labs-estimate", partial(page.goto, f"{address}/labs")
            )
        }
        board.settle()
        potassium = page.locator(".icicle").get_by_role("button", name="Potassium")
        times["Add a test, while the job runs"] = until_changed("#labs-words", partial(potassium.click))
        times["The rest of the job"] = seconds(
            partial(expect(page.locator("#panels-job")).to_be_hidden, timeout=LONG_MS)
        )
        slider = page.get_by_role("slider", name="Creatinine")
        times["Move a slider"] = median(
            until_changed(".lab-controls", partial(slider.fill, f"{value}"))
            for value in (130, 60, 110, 70, 140)
        )
        page.fill("#labs-id", "12")
        times["Load a patient, with their missing tests"] = until_changed(
            "#labs-gaps", partial(page.press, "#labs-id", "Enter")
        )
    return {label: shown(duration) for label, duration in times.items()}


def main() -> None:
    wanted = sys.argv[1:] or ["models", "long", "page"]
    for work in (models, long):
        if work.__name__ in wanted:
            with tempfile.TemporaryDirectory() as name:
                work(Path(name))
    columns = {}
    for rows in (5_000, *SIZES[1:]) if "page" in wanted else ():
        with tempfile.TemporaryDirectory() as name:
            columns[f"{rows:,}"] = in_browser(Path(name), rows)
    if columns:
        print_columns(columns)


if __name__ == "__main__":
    main()
