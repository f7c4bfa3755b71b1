"""What explainerdashboard recomputes when its cutoff moves: prints the median seconds and the bytes.

explainer.py TABLE.parquet, where the table has predictors and `outcome`. Sending and drawing are not counted.
"""

import contextlib
import json
import statistics
import sys
import time

import pandas as pd
from explainerdashboard import ClassifierExplainer
from xgboost import XGBClassifier

X = pd.read_parquet(sys.argv[1])
y = X.pop("outcome").astype(int)
X = pd.get_dummies(X).astype(float)
model = XGBClassifier().fit(X, y)
with contextlib.redirect_stdout(sys.stderr):
    explainer = ClassifierExplainer(model, X, y)


def move(cutoff: float) -> tuple[float, int]:
    start = time.perf_counter()
    explainer.metrics(cutoff)
    figures = (
        explainer.plot_confusion_matrix,
        explainer.plot_precision,
        explainer.plot_classification,
        explainer.plot_roc_auc,
        explainer.plot_pr_auc,
        explainer.plot_lift_curve,
    )
    size = sum(len(figure(cutoff=cutoff).to_json()) for figure in figures)
    return time.perf_counter() - start, size


with contextlib.redirect_stdout(sys.stderr):
    move(0.5)
    seconds, sizes = zip(*map(move, (0.1, 0.15, 0.2, 0.25, 0.3)), strict=True)
print(json.dumps({"seconds": statistics.median(seconds), "bytes": statistics.median(sizes)}))
