import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import entropy

from core.data.columns import Column, Kind, Role
from core.models.imbalance import cheapest, class_weights, information_gain, smote

NUMBER = Column(name="n", label="n", kind=Kind.NUMBER, role=Role.PREDICTOR)
CATEGORY = NUMBER.model_copy(update={"kind": Kind.CATEGORY, "levels": tuple("abcdefgh")})


@pytest.mark.parametrize(("real", "rate", "made"), [(108, 100, 108), (32, 300, 96), (30, 50, 15), (9, 0, 0)])
def test_each_made_up_row_lies_between_its_source_and_one_of_five_neighbours(real, rate, made):
    X = np.random.default_rng(0).normal(size=(real, 2)) * [1, 1_000]
    new, seeds = smote(X, [NUMBER] * 2, rate)
    assert len(new) == made
    assert np.ptp(np.bincount(seeds, minlength=real)) <= 1
    near = np.argsort(cdist(X, X, "seuclidean"), axis=1)[:, 1:6]
    for row, seed in zip(new, seeds, strict=True):
        gaps = (row - X[seed]) / (X[near[seed]] - X[seed])
        assert (np.isclose(*gaps.T) & (gaps[:, 0] >= 0) & (gaps[:, 0] <= 1)).any()


def test_smote_invents_no_level_no_half_yes_and_no_value_for_a_blank():
    rng = np.random.default_rng(0)
    side = np.arange(60) % 2
    X = np.column_stack(
        [100 * side + rng.normal(size=60), 7 * side, rng.integers(0, 2, 60), rng.normal(size=60)]
    )
    X[::7, 3] = np.nan
    new, seeds = smote(X, [NUMBER, CATEGORY, NUMBER, NUMBER], 400)
    assert (new[:, 1] == 7 * side[seeds]).all()
    assert set(new[:, 2]) == {0, 1}
    assert (np.isnan(new[:, 3]) == np.isnan(X[seeds, 3])).all()


def test_information_gain_is_the_drop_in_entropy_less_chance():
    rng = np.random.default_rng(0)
    rare, many = rng.random(4_000) < 0.03, rng.integers(0, 8, 4_000)
    y = (rng.random(4_000) < np.where(rare, 0.9, 0.2)).astype(int)
    within = sum(side.mean() * entropy(np.bincount(y[side])) for side in (rare, ~rare))
    gain = information_gain(np.column_stack([rare, ~rare, many]).astype(float), y, [NUMBER, NUMBER, CATEGORY])
    assert gain[:2] == pytest.approx([entropy(np.bincount(y)) - within - 1 / 8_000] * 2)
    assert abs(gain[2]) < 0.001


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_the_class_given_is_the_one_of_least_expected_cost(seed, classes):
    rng = np.random.default_rng(seed)
    costs, true = (
        rng.uniform(0.1, 9, (classes, classes)) * (1 - np.eye(classes)),
        rng.dirichlet([1] * classes),
    )
    weighted = true * class_weights(costs)
    harm = [sum(true[i] * costs[i, j] for i in range(classes)) for j in range(classes)]
    assert cheapest(weighted[None] / weighted.sum(), costs) == [np.argmin(harm)]
