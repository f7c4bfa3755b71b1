"""The default model beside four peers, on the same five folds of each table in the reference data.

RISKMAP_REFERENCE_DATA=FOLDER python -m benchmarks.targets accuracy

The peers' risks are kept in .peers/, since EBM needs about an hour for them.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.peers import HOME, run_peer
from core.base import Floats, unwatched
from core.data.table import Table
from core.evaluation.performance import Ranking, measure
from core.evaluation.splits import folds_by_person
from core.importing.choices import Choices
from core.importing.drafting import Draft
from core.keys import file_key
from core.models.folds import FOLDS, FoldModels
from core.reading.files import read_sheet
from core.reading.options import Reading

PEERS = ("Logistic", "XGBoost", "HistGradientBoosting", "EBM")
EBM_UP_TO = 20_000
STUDIES = (
    "thoracic",
    "pima",
    "thyroid_sick",
    "nhanes_undiagnosed",
    "support2",
    "nhanes_diabetes",
    "mammography",
    "cardio",
    "brfss",
)
OTHERS = {
    "hepatitis": ("hotspot/hepatitis.arff", {}, {"outcome": "Class", "positive": ["DIE"]}),
    "heart_hungarian": ("hotspot/heart.h.arff", {}, {"outcome": "num", "positive": [">50_1"]}),
    "heart_cleveland": ("raw/heart_cleveland/*", {}, {"outcome": "Column 14", "cuts": [0]}),
    "ckd": ("raw/ckd/*", {"skip_faulty": True}, {"outcome": "class", "positive": ["ckd"]}),
    "ilpd": ("raw/ilpd/*", {}, {"outcome": "Selector", "positive": ["1"]}),
    "diabetes_130": (
        "raw/diabetes_130/*",
        {"sheet": ["diabetic_data.csv"]},
        {"outcome": "readmitted", "positive": ["<30"]},
    ),
}
"""Tables that played no part in designing the model. The peers get the columns as Riskmap reads them."""


def load(folder: Path, name: str) -> tuple[Table, pd.DataFrame]:
    """The table as Riskmap imports it with no settings, and as the peers get it."""
    if name in STUDIES:
        path = folder / "studies" / f"{name}.parquet"
        table, frame = Draft(read_sheet(path), Choices(outcome="outcome")).table(), pd.read_parquet(path)
    else:
        pattern, reading, choices = OTHERS[name]
        table = Draft(read_sheet(next(folder.glob(pattern)), Reading(**reading)), Choices(**choices)).table()
        frame = table.frame[[column.name for column in table.schema.predictors]]
    table.__dict__["kin"] = table.person  # scikit-learn's usual folds, which part equal rows
    return table, frame.assign(outcome=table.case, fold=folds_by_person(table.case, FOLDS, table.person))


@contextmanager
def as_file(frame: pd.DataFrame) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        frame.to_parquet(path := Path(folder) / "table.parquet")
        yield path


def peer_risks(frame: pd.DataFrame) -> dict[str, Floats]:
    (HOME / "risks").mkdir(parents=True, exist_ok=True)
    found = {}
    with as_file(frame) as path:
        for peer in PEERS if len(frame) <= EBM_UP_TO else PEERS[:-1]:
            if not (kept := HOME / "risks" / f"{peer}-{file_key(path)}.npy").exists():
                run_peer("classifiers", peer, path, kept)
            found[peer] = np.load(kept)
    return found


def own_risks(table: Table) -> Floats:
    return FoldModels.fit(table, unwatched).row_risks(table)


def print_table(folder: Path, names: tuple[str, ...]) -> None:
    print("| Table | Cases of rows | Riskmap |", " | ".join(PEERS), "| To the best | Slope |")
    print("|---" * (len(PEERS) + 5) + "|")
    scores = {}
    for name in names:
        table, frame = load(folder, name)
        y, risks = table.case, {"Riskmap": own_risks(table), **peer_risks(frame)}
        row = scores[name] = {m: np.array([roc_auc_score(y, r), log_loss(y, r)]) for m, r in risks.items()}
        best = max((peer for peer in PEERS if peer in row), key=lambda peer: row[peer][0])
        own = measure(y, risks["Riskmap"], table.person, Ranking.of(y, risks[best]))
        gap = f"{own.auroc_gain.value:+.4f} ± {np.ptp(own.auroc_gain.interval) / 2:.3f}".replace("0.", ".")
        slope = f"{own.calibration_slope.value:.2f}" if own.calibration_slope else ""
        print(f"| `{name}` | {y.sum():,} of {len(y):,} | {cells(row)} | {gap} | {slope} |", flush=True)
    rows = list(scores.values())
    for label, among in (("Mean", rows), ("Mean where EBM ran", [row for row in rows if "EBM" in row])):
        models = [model for model in among[0] if all(model in row for row in among)]
        print(f"| {label} | | {cells({m: np.mean([row[m] for row in among], axis=0) for m in models})} | | |")
    print()


def cells(scores: dict[str, Floats]) -> str:
    """AUROC / log loss."""
    texts = ("{:.4f} / {:.4f}".format(*scores[m]) if m in scores else "" for m in ("Riskmap", *PEERS))
    return " | ".join(text.replace("0.", ".") for text in texts)


def main() -> None:
    folder = Path(os.environ["RISKMAP_REFERENCE_DATA"])
    print_table(folder, STUDIES)
    print_table(folder, tuple(OTHERS))
