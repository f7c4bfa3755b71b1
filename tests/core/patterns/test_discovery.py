import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

from core.data.columns import Role
from core.patterns.attributes import Holders, attribute_values
from core.patterns.counting import adjusted_residual, merit
from core.patterns.discovery import discover
from core.patterns.settings import STRENGTH
from core.patterns.votes import PatternClassifier
from tests.planted import COLUMNS, COMMON, RARE, patterns_of, planted
from tests.support import meets, table_of


def test_planted_patterns_are_recovered_and_noise_gives_none():
    runs = [patterns_of(*planted(seed)) for seed in range(20)]
    assert all(pattern in found for found in runs for pattern in COMMON)
    # In about one draw in ten, four of the rare pattern's five values have more merit than the whole.
    assert sum(RARE in found for found in runs) >= 19
    assert all(any(len(p.items() & RARE.items()) >= 4 for p in found) for found in runs)
    assert max(map(len, runs)) <= 8
    assert not any(patterns_of(*planted(seed, noise_only=True)) for seed in range(20))


def test_the_common_patterns_need_no_outcome():
    found = patterns_of(planted(0)[0])
    assert all(pattern in found for pattern in COMMON)


def gappy(seed, n=200):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((n, 4)) < 0.6, rng.integers(0, 3, (n, 1)), rng.integers(0, 3, (n, 4))).astype(
        float
    )
    X[rng.random((n, 4)) < 0.15] = np.nan
    return X, attribute_values(X, COLUMNS[:4])


def test_a_residual_is_the_signed_root_of_chi_squared_where_both_are_known():
    assert adjusted_residual(30, 40, 50, 100) == pytest.approx(4.08248, abs=1e-5)
    X, values = gappy(0)
    residuals = discover(Holders.of(values, X), 0).residuals
    for (i, a), (j, b) in combinations(enumerate(values), 2):
        known = X[:, [a.attribute, b.attribute]][~np.isnan(X[:, [a.attribute, b.attribute]]).any(axis=1)]
        first, second = (known == [a.high, b.high]).T
        root = chi2_contingency(pd.crosstab(first, second), correction=False).statistic ** 0.5
        wanted = 0 if a.attribute == b.attribute else math.copysign(root, np.cov(first, second)[0, 1])
        assert residuals[i, j] == residuals[j, i] == pytest.approx(wanted)


@given(st.integers(0, 1_000), st.integers(2, 4), st.sampled_from([1.96, 5]))
def test_merit_follows_its_definition(seed, length, least):
    X, values = gappy(seed)
    members = np.arange(length) * 3 + seed % 3
    has = X[~np.isnan(X[:, :length]).any(axis=1), :length] == seed % 3
    n, o, p = len(has), has.all(axis=1).sum(), has.mean(axis=0)
    q = p.prod()
    rests = [np.delete(has, k, axis=1).all(axis=1) for k in range(length)]
    significant = (
        o >= 5
        and (o - n * q) / math.sqrt(n * q * (1 - q - q * ((1 - p) / p).sum())) > least
        and all(np.corrcoef(has[:, k], rest)[0, 1] * n**0.5 > least for k, rest in enumerate(rests))
    )
    holders = Holders.of(values, X)
    found = merit(holders.bits, holders.known, holders.attribute, members, float(least), 0.0)
    assert found == pytest.approx(o * math.log(o / (n * q)) if significant else 0)


def test_spaces_are_eigenvectors_and_link_only_what_is_significant_twice():
    X, y = planted(1)
    found = discover(Holders.of(attribute_values(X, COLUMNS), X, [y == k for k in range(3)]), STRENGTH)
    assert len(found.spaces) >= 3
    for space in found.spaces:
        v = space.component
        assert found.residuals @ v == pytest.approx(space.eigenvalue * v)
        linked = (space.eigenvalue * np.outer(v, v) > found.least) & (found.residuals > found.least)
        reach = np.linalg.matrix_power(linked + np.eye(len(v)), 32) > 0
        inside = linked.any(axis=1)
        assert ((space.cluster >= 0) == inside).all()
        assert ((space.cluster[:, None] == space.cluster) == reach)[np.ix_(inside, inside)].all()


def test_numbers_fall_in_right_closed_thirds_that_their_conditions_describe():
    frame = pd.DataFrame({"a0": np.append(np.arange(1, 10) / 10, np.nan), "a1": np.arange(10) % 5 * 1.0})
    values = attribute_values(frame.to_numpy(), COLUMNS[:2])
    held = [
        np.flatnonzero(meets(frame, [c.model_dump() for c in value.conditions])).tolist() for value in values
    ]
    assert held == [[0, 1, 2], [3, 4, 5], [6, 7, 8], *([k, k + 5] for k in range(5))]


def test_a_score_adds_up_the_longest_voters_and_uses_no_attribute_twice():
    X, classes = planted(2)
    y = classes == 1
    model = PatternClassifier.fit(X, y, COLUMNS, STRENGTH)
    s, voters = y.mean(), []
    for pattern in (
        {model.values[m].attribute: model.values[m].high for m in v.members} for v in model.voters
    ):
        covers = (X[:, list(pattern)] == list(pattern.values())).all(axis=1)
        o, h = covers.sum(), (covers & y).sum()
        weight = math.log((h + s) / (o - h + 1 - s)) - math.log(s / (1 - s))
        voters.append((-len(pattern), -abs(np.corrcoef(covers, y)[0, 1]), pattern, covers, weight))
    voters.sort(key=lambda voter: voter[:2])
    assert voters[0][0] <= -4
    for row, score in list(enumerate(model.score(X)))[::25]:
        used, total = set(), 0
        for *_, pattern, covers, weight in voters:
            if covers[row] and not used & set(pattern):
                used, total = used | set(pattern), total + weight
        assert score == pytest.approx(total)


def test_thoracic_surgery_is_within_reach_of_the_reference(reference):
    table = table_of(
        reference / "studies" / "thoracic.parquet", outcome="outcome", roles=[("PRE5", Role.PREDICTOR)]
    )
    X, y, aurocs, sizes = table.matrix(), table.case, [], []
    for learn, held in RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=0).split(X, y):
        model = PatternClassifier.fit(X[learn], y[learn], table.schema.predictors, STRENGTH)
        aurocs.append(roc_auc_score(y[held], model.score(X[held])))
        sizes.append(sum(len(voter.members) > 1 for voter in model.voters))
    assert np.mean(aurocs) == pytest.approx(0.657, abs=0.02)
    assert np.mean(sizes) == pytest.approx(8, abs=2)
