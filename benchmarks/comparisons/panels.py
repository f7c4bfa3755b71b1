"""All the lab-panel models beside the paper's recipe."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import xgboost as xgb
from sklearn.metrics import roc_auc_score

from benchmarks.comparisons import Ratio
from benchmarks.measuring import Bench
from benchmarks.tables import ROWS
from core.demo.population import LABS, people
from core.labs.training import TEST, TRAINING, VALIDATION, parts

PAPER_TRIALS, PAPER_TREES = 10, 100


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


def models(bench: Bench) -> Iterator[Ratio]:
    table = population(ROWS)
    bench.add(table)
    found = bench.run("panels s")
    groups, part, rng = found["groups"], parts(table["outcome"].to_numpy(bool)), np.random.default_rng(0)
    start = time.perf_counter()
    theirs = np.mean([papers_recipe(table, part, group["tests"], rng) for group in groups])
    duration = time.perf_counter() - start
    remark = f"Mean test AUROC {np.mean([group['auroc'] for group in groups]):.4f} against {theirs:.4f}"
    yield Ratio(
        f"{len(groups)} lab-panel models", found["seconds"], "The paper's recipe", duration, 20, remark
    )
