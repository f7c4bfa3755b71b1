"""Ten million people beside one million; what a sample costs in accuracy; and when a cluster pays.

python -m benchmarks.scale [people] [samples] [cluster]
"""

import os
import sys
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.measuring import Bench, new_bench, print_columns, shown, watching_memory
from benchmarks.pages import Visit
from benchmarks.tables import MILLION, ROWS, population, write_people
from core.analysis.designs import MAX_FITTED
from core.base import unwatched
from core.data.table import Table
from core.demo.population import people as simulated
from core.importing.choices import Choices
from core.importing.drafting import Draft
from core.labs import training
from core.models import folds
from core.patterns.settings import STRENGTH
from core.patterns.votes import PatternClassifier
from core.projections.linear import LinearMap
from core.reading.parquet import sheet_of_frame
from tests.browser.dashboard import Dashboard, chromium
from tests.cluster import cluster as dask_cluster

SHARES = (1 / 16, 1 / 4, 1, 4)
"""Of the usual size of a sample."""
RARE_SHIFT = -4
TOTAL = "**Together**"


def _register(rows: int, seed: int) -> pd.DataFrame:
    """As in a real one, some outcomes are not known."""
    table = population(rows, seed)
    return table.assign(outcome=table["outcome"].astype("Int64").mask(table.index % 10 == 0))


def _opened(rows: int, *commands: str) -> dict[str, tuple[float, float]]:
    """The seconds and the megabytes of each step. Without `train`, the page has the model trained."""
    with new_bench() as bench:
        write_people(bench.folder / "people.csv", rows, _register)
        steps = {}
        for command in commands:
            with watching_memory() as seen:
                steps[f"`riskmap {command.split()[0]}`"] = bench.time(command), max(seen)
        study = bench.study
        with chromium() as browser, watching_memory() as seen, bench.serving() as address:
            visit = Visit(Dashboard(browser), address, study)
            steps["Open the dashboard"] = visit.land(), max(seen)
            times, sizes = zip(*steps.values(), strict=True)
            steps[TOTAL] = sum(times), max(sizes)
            assert f"{len(study.people):,}" in visit.page.inner_text("#cohort-size")
            steps["Then filter"] = visit.filter(0), max(seen)
    return steps


def people(_: Bench) -> None:
    importing = "import people.csv --study s --outcome outcome"
    found = {
        f"{rows:,}": _opened(rows, importing, "train s", "score s --out risks.csv")
        for rows in (MILLION, 10 * MILLION)
    }
    few, many = (steps[TOTAL][0] for steps in found.values())
    found["10,000,000, the hard way"] = _opened(10 * MILLION, f"{importing} --eligible 'age >= 25'")
    print_columns(
        {
            title: {name: f"{shown(t)}, {mb / 1024:.1f} GB" for name, (t, mb) in steps.items()}
            for title, steps in found.items()
        }
    )
    print(f"Ten times the people take {many / few:.1f} times as long.\n")


def samples(_: Bench) -> None:
    """Each is fitted to more and more of two million people, and measured on a million others."""

    def drawn(rows: int, seed: int, shift: float) -> tuple[Table, np.ndarray]:
        true = expit(logit(simulated(rows, seed)["true_diabetes"].to_numpy()) + shift)
        frame = population(rows, seed).assign(outcome=np.random.default_rng(seed + 50).random(rows) < true)
        return Draft(sheet_of_frame(frame), Choices(outcome="outcome")).table(), true

    found: dict[str, dict[str, str]] = {f"{share:g}×": {} for share in SHARES}
    for shift in (RARE_SHIFT, 0):
        (known, _), (new, true) = drawn(2 * MILLION, 31, shift), drawn(MILLION, 32, shift)
        columns = known.schema.predictors
        X, best = new.matrix(columns), f"{roc_auc_score(new.case, true):.4f} / {log_loss(new.case, true):.5f}"
        for share, column in zip(SHARES, found.values(), strict=True):
            with patch.object(folds, "MAX_CELLS", int(share * folds.MAX_CELLS)):
                risk = folds.FoldModels.fit(known, unwatched).risks(0, X)
            label = f"The model, at {new.case.mean():.1%} (true risks: {best})"
            column[label] = f"{roc_auc_score(new.case, risk):.4f} / {log_loss(new.case, risk):.5f}"

    given = known.matrix()
    tests = [j for j, column in enumerate(columns) if column.name in ("bmi", "hdl", "systolic_bp", "age")]
    for share, column in zip(SHARES, found.values(), strict=True):
        for_map, for_patterns = slice(int(share * MAX_FITTED)), slice(int(share * folds.MAX_CELLS / 24))
        with patch.object(training, "ROWS", tuple(int(share * rows) for rows in training.ROWS)):
            panel = training.fit_panel(given[:, tests], known.case, training.parts(known.case))
        flat = LinearMap(columns, "lda").fit(given[for_map], known.case[for_map])
        voting = PatternClassifier.fit(given[for_patterns], known.case[for_patterns], columns, STRENGTH)
        scores = {
            "The PC1 × LD map": flat.decision_function(X),
            "Patterns": voting.score(X),
            "A panel of four tests": panel.estimates(X[:, tests]),
        }
        column |= {name: f"{roc_auc_score(new.case, score):.4f}" for name, score in scores.items()}
    print_columns(found)


def cluster(home: Bench) -> None:
    """Two workers of a core each, beside one core: a cluster with twice the cores of the user's machine."""
    columns = {}
    with dask_cluster(home.folder, workers=2) as (address, _, _), patch.dict(os.environ, OMP_NUM_THREADS="1"):
        for rows in (2_000, 2_000, 20_000, ROWS):  # the first warms the workers up
            with new_bench() as bench:
                bench.add(population(rows))
                (parts := bench.folder / "parts").mkdir()
                for k in range(8):
                    population(rows // 8, seed=40 + k).to_parquet(parts / f"{k}.parquet")
                bench.run("import people.csv --study s --outcome outcome", "there")
                timed = partial(_here_and_there, bench, address)
                commands = ("train s", "panels s", "score s parts --out risks.csv")
                columns[f"{rows:,}"] = {f"`riskmap {c.split()[0]}`": timed(c) for c in commands}
    print_columns(columns)


def _here_and_there(bench: Bench, address: str, command: str) -> str:
    return f"{shown(bench.time(command))} / {shown(bench.time(f'{command} --scheduler {address}', 'there'))}"


def main() -> None:
    for work in (people, samples, cluster):
        if work.__name__ in (sys.argv[1:] or [work.__name__]):
            with new_bench() as bench:
                work(bench)


if __name__ == "__main__":
    main()
