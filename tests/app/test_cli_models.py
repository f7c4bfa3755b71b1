"""The commands that compare models and choose thresholds."""

from functools import partial

import pytest
from sklearn.metrics import roc_auc_score

from tests.support import read_csv


@pytest.fixture
def run(riskmap, clinic):
    return partial(riskmap, "--workspace", clinic.workspace.root)


@pytest.fixture
def known(run, patients, tmp_path):
    run("score", "clinic", "--out", tmp_path / "risks.csv")
    return patients.merge(read_csv(tmp_path / "risks.csv")).dropna(subset="ill").astype({"ill": bool})


def test_models_are_listed_beside_the_studys_own(run, known):
    own, *others = run("models", "clinic", "--model", "Age", "--model", "lda")["models"]
    assert own["auroc"] == pytest.approx(roc_auc_score(known["ill"], known["risk"]))
    assert own["auroc"] == run("train", "clinic")["auroc"]
    assert [(model["model"], model["white_box"]) for model in others] == [("lda", True), ("age", True)]
    assert others[1]["auroc"] == pytest.approx(roc_auc_score(known["ill"], known["age"]))
    assert others[1]["auroc_gain_interval"][1] < 0
    assert {entry["label"] for entry in own["reliance"][:2]} == {"Age", "BMI"}
    assert "Age alone" in run("models", "clinic", "--model", "age", as_json=False)


def test_the_leaves_of_a_tree_hold_the_cohort_once(run, patients):
    leaves = run("tree", "clinic", "--where", "sex = F")["leaves"]
    assert len(leaves) > 1
    assert sum(leaf["people"] for leaf in leaves) == (patients["sex"] == "F").sum()
    assert "Age over" in run("tree", "clinic", "--where", "sex = F", as_json=False)


def test_variants_follow_their_settings(run):
    words = "variants", "clinic", "--model", "logistic", "--smote", "1=0", "--cost", "1 as 0=30", "--keep", 1
    naive, selection, smote, costs = run(*words)["variants"]
    assert smote | {"variant": "naive"} == naive
    assert selection["auroc"] < naive["auroc"] - 0.03
    assert costs["sensitivity"] > 0.95 > 0.5 > naive["sensitivity"]
    assert "Cost matrix" in run(*words, as_json=False)


def test_a_threshold_by_specificity_or_cost_with_its_groups_and_a_rival(run, known):
    at = run("threshold", "clinic", "--specificity", 0.9)["threshold"]
    assert 0.9 <= (known["risk"][~known["ill"]] < at).mean() < 0.901
    words = "threshold", "clinic", "--cost", 4, "--by", "sex", "--against", "age"
    found = run(*words)
    assert found["threshold"] == 0.2
    assert [group["tp"] for group in found["groups"]] == known.query("risk >= 0.2").groupby("sex")[
        "ill"
    ].sum().tolist()
    assert found["against"]["tp"] < found["tp"]
    assert "Switching would gain" in run(*words, as_json=False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["models", "--model", "forest"], "The models are 'age', 'logistic'"),
        (["models", "--where", "age > 200"], "Too few"),
        (["tree", "--where", "age < 21"], "at least 10 cases"),
        (["variants", "--keep", 99], "from 1 to 6"),
        (["variants", "--smote", "1=-5"], "from 0 to 2,000%"),
        (["variants", "--smote", "7=100"], "no value '7'"),
        (["variants", "--cost", "1=3"], "CLASS as CLASS"),
        (["variants", "--cost", "0 as 1=0"], "more than 0"),
        (["variants", "--part-by", "phone"], "cannot be parted"),
        (["threshold", "--by", "phone"], "cannot be grouped"),
        (["threshold", "--against", "20"], "from 0 to 1"),
    ],
)
def test_a_mistake_is_named(run, words, message):
    assert message in run(words[0], "clinic", *words[1:], fails=True)
