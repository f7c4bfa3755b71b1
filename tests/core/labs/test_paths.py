from functools import cache

import numpy as np
import pytest
import xgboost as xgb
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from app.figures.decision_paths import cut_text
from core.demo.population import people
from core.labs.paths import follow
from core.labs.training import TEST, TRAINING, fit_panel, parts

TESTS = ["SCr", "SK", "SCl"]


@cache
def trained(depth):
    table = people(60_000, seed=2).dropna(subset=TESTS)
    X, case = table[TESTS].to_numpy(np.float32), table["aki"].to_numpy(bool)
    model = fit_panel(X, case, parts(case), depth)
    return model, model.trees, X, case


@given(st.sampled_from([None, 10]), st.integers(0, 10_000))
def test_paths_end_in_xgboosts_leaves_and_nothing_changes_within_the_ranges(depth, seed):
    (model, trees, X, _), rng = trained(depth), np.random.default_rng(seed)
    values = X[rng.integers(len(X))].astype(float)
    # A value exactly at a split, as it would be typed.
    tree = trees[rng.integers(len(trees))]
    if seed % 2 and tree["left_children"][0] != -1:
        values[tree["split_indices"][0]] = float(cut_text(tree["split_conditions"][0]))
    paths = follow(trees, values)

    def leaves(rows):
        return model.booster.predict(xgb.DMatrix(np.float32(rows)), pred_leaf=True).astype(int)

    assert list(paths.leaves) == leaves([values])[0].tolist()
    low, high = np.float32([[max(span.low, -1e4), min(span.high, 1e4)] for span in paths.steady]).T
    last = np.nextafter(high, np.float32(-np.inf))
    inside = np.vstack([low, last, np.float32(rng.uniform(low, last, (20, 3))).clip(low, last)])
    assert (model.estimates(inside) == model.estimates(np.float32([values]))).all()
    for k, span in enumerate(paths.steady):
        if np.isfinite(span.high):
            assert leaves([np.where(np.arange(3) == k, span.high, values)])[0].tolist() != list(paths.leaves)
        layers = [node.span for node in paths.nodes if node.test == k]
        assert span.low == max([-np.inf, *(layer.low for layer in layers)])
    assert sum(node.trees for node in paths.nodes if not node.layer) == sum(leaf > 0 for leaf in paths.leaves)


def test_estimates_are_calibrated_on_new_people_and_the_auroc_is_of_the_unseen():
    model, _, X, case = trained(None)
    new = people(200_000, seed=3).dropna(subset=TESTS)
    estimates, test = model.estimates(new[TESTS].to_numpy(np.float32)), parts(case) == TEST
    assert estimates.mean() == pytest.approx(new["aki"].mean(), rel=0.2)
    assert new["aki"][estimates > 0.1].mean() == pytest.approx(estimates[estimates > 0.1].mean(), rel=0.25)
    assert model.auroc.value == pytest.approx(roc_auc_score(case[test], model.estimates(X[test])))
    assert np.mean(parts(case) == TRAINING) == pytest.approx(0.8, abs=0.001)


def test_the_outcomes_of_the_test_part_have_no_say_in_the_model():
    model, _, X, case = trained(None)
    part = parts(case)
    flipped = fit_panel(X, case ^ (part == TEST), part)
    assert (flipped.estimates(X) == model.estimates(X)).all()
    assert flipped.auroc.value == pytest.approx(1 - model.auroc.value)
