"""One classifier at its defaults: saves its out-of-fold risks, and prints the CPU seconds taken.

classifiers.py NAME TABLE.parquet RISKS.npy, where the table has predictors, `outcome` and `fold`.
"""

import sys
import time

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
encoder = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
    remainder=numbers,
)
MODELS = {
    "Logistic": make_pipeline(encoder, LogisticRegression(max_iter=2_000)),
    "XGBoost": XGBClassifier(enable_categorical=True, n_jobs=1),
    "HistGradientBoosting": HistGradientBoostingClassifier(random_state=0),
    # Its helper processes would hide their time from this one.
    "EBM": ExplainableBoostingClassifier(n_jobs=1),
}
MOST_LEVELS = 250
"""HistGradientBoosting refuses more."""

name, table, out = sys.argv[1:]
X = pd.read_parquet(table).dropna(axis=1, how="all")
y, fold = X.pop("outcome").astype(int), X.pop("fold")
for column in X.select_dtypes(exclude="number"):
    cells = X[column].astype("str")
    X[column] = cells.where(cells.isin(cells.value_counts().index[:MOST_LEVELS])).astype("category")
start = time.process_time()
risks = cross_val_predict(MODELS[name], X, y, cv=PredefinedSplit(fold), method="predict_proba")[:, 1]
print(time.process_time() - start)
np.save(out, risks)
