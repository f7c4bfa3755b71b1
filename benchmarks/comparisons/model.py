"""The default model beside InterpretML's Explainable Boosting Machine, in seconds of one core."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy import load, own_risks
from benchmarks.comparisons import Ratio
from benchmarks.measuring import Bench
from benchmarks.peers import run_peer

TABLE = "nhanes_undiagnosed"


def folds(bench: Bench) -> Iterator[Ratio]:
    table, frame = load(Path(os.environ["RISKMAP_REFERENCE_DATA"]), TABLE)
    with patch.dict(os.environ, OMP_NUM_THREADS="1"):
        start = time.process_time()
        risks = own_risks(table)
        ours = time.process_time() - start
    frame.to_parquet(given := bench.folder / "table.parquet")
    theirs = float(run_peer("classifiers", "EBM", given, out := bench.folder / "risks.npy"))
    own, other = (roc_auc_score(table.case, found) for found in (risks, np.load(out)))
    yield Ratio(f"Five folds of `{TABLE}`", ours, "EBM", theirs, 30, f"AUROC {own:.3f} against {other:.3f}")
