"""Every model and variant, on the folds."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from core.data.columns import Role
from core.models.crossing import cross_fit
from core.models.imbalance import information_gain
from core.models.recipes import CROSSABLE, Costs, Naive, Recipe, Selection, Smote, line_up
from tests.support import quiet, table_of

VARIANTS = (Naive(), Selection(keep=3), Smote(rates=(0, 300)), Costs(matrix=((0, 1), (4, 0))))
CROSSED = [Recipe(learner=learner, variant=variant) for learner in CROSSABLE for variant in VARIANTS]


def named(recipe):
    return f"{recipe.name}-{recipe.variant and recipe.variant.name}"


def shuffled():
    """Each person has three equal rows and a random outcome, so that any leak would be learned by heart."""
    rng = np.random.default_rng(3)
    people = pd.DataFrame(rng.normal(size=(240, 3)), columns=list("abc")).assign(
        id=range(240), age=rng.integers(20, 90, 240), score=rng.random(240), ill=rng.random(240) < 0.35
    )
    people["d"] = rng.choice(["p", "q", "r", None], 240)
    return table_of(pd.concat([people] * 3), outcome="ill", roles=[("score", Role.SCORE)])


SHUFFLED = shuffled()


@pytest.mark.parametrize("recipe", [*line_up(SHUFFLED.schema), *CROSSED], ids=named)
def test_shuffled_outcomes_are_not_predicted(recipe):
    _, (risk, raw, _) = cross_fit(recipe, SHUFFLED, quiet)
    assert [roc_auc_score(SHUFFLED.case, p) for p in (risk, raw)] == pytest.approx([0.5] * 2, abs=0.1)


def test_predictors_are_selected_inside_the_fold():
    rng = np.random.default_rng(0)
    table = table_of(
        pd.DataFrame(rng.normal(size=(200, 150))).add_prefix("x").assign(y=np.arange(200) % 2), outcome="y"
    )
    X, y, columns = table.matrix(), table.case, table.schema.predictors
    peeked = np.argsort(-information_gain(X, y.astype(int), columns))[:10]
    leaked = cross_fit(
        Recipe(learner="bayes"), table_of(table.frame.iloc[:, [*peeked, -1]], outcome="y"), quiet
    )
    honest = cross_fit(Recipe(learner="bayes", variant=Selection(keep=10)), table, quiet)
    assert roc_auc_score(y, leaked[1][1]) > 0.68
    assert roc_auc_score(y, honest[1][1]) == pytest.approx(0.5, abs=0.1)


@pytest.fixture(scope="module")
def three_classes():
    rng = np.random.default_rng(1)
    a, b = rng.normal(size=(2, 2_000))
    level = np.digitize(a - 0.5 * b + rng.logistic(size=2_000) / 2, [1.5, 2.7])
    frame = pd.DataFrame({"a": a, "b": b, "noise": rng.normal(size=2_000), "y": np.array(list("ABC"))[level]})
    return table_of(frame, outcome="y", positive=["B", "C"]), expit(2 * (a - 0.5 * b - 1.5))


@pytest.mark.parametrize("learner", ["logistic", "tree", "lda", "boosted"])
@pytest.mark.parametrize(
    "variant",
    [Smote(rates=(0, 300, 900)), Costs(matrix=((0, 1, 1), (6, 0, 1), (6, 1, 0)))],
    ids=lambda v: v.name,
)
def test_a_correction_inflates_the_risks_and_recalibration_undoes_it(three_classes, learner, variant):
    table, true = three_classes
    _, (risk, raw, decided) = cross_fit(Recipe(learner=learner, variant=variant), table, quiet)
    assert raw.mean() > 1.4 * true.mean()
    assert risk.mean() == pytest.approx(table.case.mean(), abs=0.012)
    assert np.abs(risk - true).mean() < np.abs(raw - true).mean() * 0.6
    assert (decided[table.case] > 0).mean() > 0.65


def test_logistic_regression_is_scikit_learns_on_the_same_folds(three_classes):
    table, _ = three_classes
    found, (_, raw, _) = cross_fit(Recipe(learner="logistic"), table, quiet)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    wanted = cross_val_predict(
        LogisticRegression(), table.matrix(), table.case, cv=folds, method="predict_proba"
    )
    # Ours holds the few values beyond the training range at its edge.
    assert np.quantile(np.abs(raw - wanted[:, 1]), 0.99) < 0.002
    relied = [(entry.label, entry.direction) for entry in found.reliance]
    assert relied[:2] == [("A", "more is riskier"), ("B", "less is riskier")]
    assert found.reliance[2].shift < found.reliance[1].shift / 5


@pytest.mark.parametrize("learner", CROSSABLE)
def test_a_class_of_one_person_and_columns_that_say_nothing_stop_no_model(learner):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": rng.normal(size=80), "b": rng.normal(size=80), "y": ["C"] + ["B"] * 9 + ["A"] * 70}
    )
    frame["lone"], frame["rare"] = [np.nan] * 78 + [1.5, 2.5], ["u", "v"] + [None] * 78
    table = table_of(
        frame, outcome="y", positive=["B", "C"], roles=[(c, Role.PREDICTOR) for c in ("lone", "rare")]
    )
    _, answers = cross_fit(Recipe(learner=learner, variant=Smote(rates=(0, 100, 300))), table, quiet)
    assert answers[0].mean() == pytest.approx(10 / 80, abs=0.06)
