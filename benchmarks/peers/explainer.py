"""explainerdashboard, on a trained model: explainer.py TABLE.csv [PORT].

The table has predictors and `outcome`.
With a port it prints its address, and then builds and serves its dashboard there. Without, it prints the
median seconds and the bytes of what it recomputes when its cutoff moves.
"""

import contextlib
import json
import logging
import statistics
import sys
import time

import pandas as pd
from explainerdashboard import ClassifierExplainer, ExplainerDashboard
from xgboost import XGBClassifier

X = pd.read_csv(sys.argv[1])
y = X.pop("outcome").astype(int)
X = pd.get_dummies(X).astype(float)
model = XGBClassifier(max_depth=4).fit(X, y)  # as shallow as Riskmap's trees; deeper ones slow the peer
if port := sys.argv[2:]:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    print(f"http://127.0.0.1:{port[0]}", flush=True)
    board = ExplainerDashboard(ClassifierExplainer(model, X, y), shap_interaction=False, decision_trees=False)
    board.run(int(port[0]), host="127.0.0.1", use_waitress=True)
    sys.exit()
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
