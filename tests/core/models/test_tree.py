import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from core.data.conditions import all_of, describe_all
from core.models.crossing import cross_fit
from core.models.outline import outline
from core.models.recipes import TREE
from core.models.tree import Grown, PrunedTree
from tests.support import quiet, table_of


def fitted(table):
    return PrunedTree(table.schema.predictors).fit(
        table.matrix(), table.case.astype(int), table.case, table.person, np.ones(len(table))
    )


@pytest.mark.parametrize("penalty", [0.001, 0.004, 0.02, 0.5])
def test_pruning_is_scikit_learns(penalty):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(900, 4)).astype(np.float32), rng.uniform(0.5, 2, 900)
    y = np.digitize(X[:, 0] + X[:, 1] * (X[:, 2] > 0) + rng.normal(size=900), [0, 1.5])
    grown = Grown(X, y, weights, 3)
    ours = grown.ends(np.array([penalty]))[grown.fitted.apply(X), 0]
    theirs = clone(grown.fitted).set_params(ccp_alpha=penalty / np.log(2)).fit(X, y, weights).apply(X)
    assert pd.factorize(ours)[0].tolist() == pd.factorize(theirs)[0].tolist()


@pytest.mark.parametrize("seed", range(8))
def test_the_drawn_conditions_select_exactly_the_people_that_the_tree_sends_there(seed):
    rng, n = np.random.default_rng(seed), 1_500
    frame = pd.DataFrame(
        {
            "hba1c": rng.choice([6.3, 6.4, 6.4000001, 6.40001, 6.5, np.nan], n),
            "weight": np.where(rng.random(n) < 0.2, np.nan, rng.normal(80, 9, n)),
            "activity": rng.choice(["low", "medium", "high", None], n),
            "region": rng.choice(["p", "q", "r", "s", None], n),
            "smoker": rng.choice(["yes", "no", None][: 2 + seed % 2], n),
        }
    )
    pushes = [
        frame["hba1c"] > 6.4000001,
        frame["weight"].isna() if seed % 3 else frame["weight"] > 80,
        frame["activity"] == "low",
        frame["region"].isin(["q", "s"]),
        frame["smoker"] == "yes",
    ]
    frame["y"] = rng.choice([-2, 2], 5) @ (np.array(pushes) - 0.4) + rng.logistic(size=n) > 0
    table = table_of(frame, outcome="y", columns={"activity": {"order": ["low", "medium", "high"]}})
    tree = fitted(table)
    leaf, nodes = tree.leaves(table.matrix()), list(outline(tree, table).walk())
    assert len(nodes) == 2 * len(set(leaf)) - 1 > 10
    for node, path in nodes:
        chosen = all_of([c.checked(table.schema.columns) for c in path], table.frame)
        assert (chosen.sum(), table.case[chosen].sum()) == (node.people, node.cases)
        if not node.children:
            assert (chosen == (leaf == leaf[chosen][0])).all()


def test_a_planted_group_is_found_and_the_noise_is_pruned_away():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"age": rng.integers(20, 90, 3_000), "sex": rng.choice(["F", "M"], 3_000), "x": rng.random(3_000)}
    )
    frame["y"] = rng.random(3_000) < np.where((frame["age"] > 52) & (frame["sex"] == "F"), 0.7, 0.1)
    table = table_of(frame, outcome="y")
    leaves = [(node, path) for node, path in outline(fitted(table), table).walk() if not node.children]
    worst = max(leaves, key=lambda leaf: leaf[0].cases)[1]
    assert len(leaves) == 3
    assert set(describe_all(worst, table.schema.columns).split(" and ")) == {"Age over 52", "Sex is F"}


def test_on_pima_it_is_as_accurate_as_j48_with_no_more_leaves(reference):
    table = table_of(reference / "studies" / "pima.parquet", outcome="outcome")
    found, (_, _, decided) = cross_fit(TREE, table, quiet)
    assert np.mean(decided == table.case) > 0.738 - 0.02
    assert sum(not node.children for node, _ in found.tree.walk()) <= 20
