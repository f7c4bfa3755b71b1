from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import fpgrowth

from core.data.bitsets import count, pack
from core.demo.population import LABS, people
from core.labs.eclat import eclat, largest, smallest_first


def ours(has, support):
    found = eclat(
        [pack(column) for column in has.T], lambda who: count(who) / len(has) >= support, has.shape[1]
    )
    return {group: count(who) for group, who in found}


def theirs(has, support):
    found = fpgrowth(pd.DataFrame(has), support)
    return {tuple(sorted(group)): round(share * len(has)) for share, group in found.to_numpy()}


def baskets(seed):
    rng = np.random.default_rng(seed)
    return rng.random((128, 7)) < rng.random(7) * (0.6 + rng.random((128, 1)))


@given(st.integers(0, 10_000), st.sampled_from([1 / 32, 1 / 8, 1 / 4]))
def test_the_groups_are_those_of_another_library(seed, support):
    assert ours(baskets(seed), support) == theirs(baskets(seed), support)


def test_the_simulated_population_has_263_groups():
    has = people(40_000, seed=1)[LABS].notna().to_numpy()
    assert len(found := ours(has, 0.05)) == 263
    assert found == theirs(has, 0.05)


@given(st.integers(0, 10_000))
def test_the_largest_group_is_as_large_as_any(seed):
    has, among = baskets(seed), [0, 2, 3, 4, 6]
    found = largest([pack(column) for column in has.T], lambda who: count(who) >= 8, among, pack(has[:, 1]))
    fitting = [
        g for size in range(6) for g in combinations(among, size) if has[:, [1, *g]].all(axis=1).sum() >= 8
    ]
    assert found in (fitting or [()])
    assert len(found) == max(map(len, fitting), default=0)


def test_thirty_tests_that_always_come_together_are_capped():
    holders = [pack(np.ones(100, dtype=bool))] * 30
    groups, whole = smallest_first(holders, lambda who: count(who) > 5, 600)
    assert (len(groups), whole) == (30 + 435, False)
    assert largest(holders, lambda who: count(who) > 5, range(30), holders[0]) == tuple(range(30))
