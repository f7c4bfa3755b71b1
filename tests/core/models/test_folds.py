import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from core.analysis.risks import active_model, risks
from core.errors import UserError
from core.models import folds
from core.models.evidence import ridge_logistic
from core.models.folds import FoldModels
from tests.support import quiet, simulated_patients, table_of


def fitted(frame, outcome="ill", **options):
    table = table_of(frame, outcome=outcome, **options)
    model = FoldModels.fit(table, quiet)
    return table, model, model.row_risks(table)


def test_risks_come_close_to_the_true_ones():
    rng = np.random.default_rng(1)
    a, b, group = rng.normal(size=8_000), rng.normal(size=8_000), rng.choice(list("pqr"), 8_000)
    true = expit(-2.5 + np.abs(a) + 0.8 * (group == "q") + 1.2 * ((b > 0) & (group == "r")))
    table, _, risk = fitted(pd.DataFrame({"a": a, "b": b, "group": group, "ill": rng.random(8_000) < true}))
    X = np.column_stack([a, b, group == "q", group == "r"])
    straight = LogisticRegression().fit(X, table.case).predict_proba(X)[:, 1]
    assert np.abs(risk - true).mean() < np.abs(straight - true).mean() / 3
    assert np.polyfit(logit(risk), logit(true), 1)[0] == pytest.approx(1, abs=0.1)


def test_nothing_leaks_between_the_rows_of_one_person():
    """Each person has six equal rows and a random outcome: a model that met any of them would be perfect."""
    rng = np.random.default_rng(2)
    people = pd.DataFrame(rng.normal(size=(500, 6)), columns=list("abcdef")).assign(
        id=range(500), ill=rng.random(500) < 0.4
    )
    table, _, risk = fitted(pd.concat([people] * 6).sample(frac=1, random_state=0))
    assert roc_auc_score(table.case, risk) == pytest.approx(0.5, abs=0.08)


def test_members_get_the_fold_that_left_them_out_and_strangers_the_mean(clinic):
    study = clinic.study("clinic")
    model, people = active_model(study), study.people
    by_fold = np.column_stack([fold.decision_function(people.matrix()) for fold in model.folds])
    fold = model.members.set_index("key")["fold"].reindex(people.ids)
    assert fold.notna().tolist() == people.labelled.tolist()
    own = by_fold[np.arange(len(people)), fold.fillna(0).astype(int)]
    np.testing.assert_allclose(
        risks(study), expit(np.where(people.labelled, own, by_fold.mean(axis=1))), rtol=1e-12
    )


def test_a_fold_is_fitted_on_everyone_but_its_own_people(monkeypatch):
    learned = []
    fit = folds.Blend.fit
    monkeypatch.setattr(
        folds.Blend, "fit", lambda self, X, *rest: learned.append(set(X[:, 0])) or fit(self, X, *rest)
    )
    tags = np.random.default_rng(0).permutation(200)
    _, model, _ = fitted(
        pd.DataFrame({"id": tags, "tag": tags, "ill": np.arange(200) % 4 == 0}),
        columns={"tag": {"kind": "number"}},
    )
    for k in range(5):
        assert set(model.members.loc[model.members["fold"] != k, "key"].astype(int)) in learned
    assert len(learned) == 5


def test_contributions_add_up_to_the_log_odds(clinic):
    study = clinic.study("clinic")
    model = active_model(study)
    X, fold = study.people.matrix(), model.fold_of(study.people.keys)
    for k in range(-1, 5):
        parts = model.contributions(k, X[fold == k])
        np.testing.assert_allclose(parts.sum(axis=1), logit(risks(study)[fold == k]), atol=1e-5)
        assert np.ptp(parts[:, -1]) < 1e-6


def test_a_model_is_saved_as_data_and_scores_the_same(tmp_path):
    table, model, risk = fitted(simulated_patients(300))
    model.save(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".ubj", ".parquet"}
    folds = FoldModels.load_folds(tmp_path, table.schema.predictors)
    assert (FoldModels(folds, pd.read_parquet(tmp_path / "members.parquet")).row_risks(table) == risk).all()


def test_a_sampled_training_still_scores_everyone(monkeypatch, patients):
    monkeypatch.setattr(folds, "MAX_CELLS", 20 * 400)
    table, _, risk = fitted(patients)
    assert folds.sample_size(table) == 400
    assert roc_auc_score(table.case[table.labelled], risk[table.labelled]) > 0.7


def test_a_sample_keeps_the_cases_of_a_rare_outcome_and_its_risks_stay_true(monkeypatch):
    monkeypatch.setattr(folds, "MAX_CELLS", 20 * 3_000)
    cases, fit = [], folds.Blend.fit
    monkeypatch.setattr(
        folds.Blend, "fit", lambda self, X, y, *rest: cases.append(y.sum()) or fit(self, X, y, *rest)
    )
    rng = np.random.default_rng(3)
    true = expit(-6 + (x := rng.normal(size=60_000)))
    table, _, risk = fitted(pd.DataFrame({"x": x, "ill": rng.random(len(x)) < true}))
    assert sum(cases) == 4 * table.case.sum()
    assert risk.sum() == pytest.approx(table.case.sum(), rel=0.1)
    assert np.abs(logit(risk) - logit(true)).mean() < 0.3


@pytest.mark.parametrize(("rows", "width"), [(300, 8), (40_000, 20), (900, 650)])
@threadpool_limits.wrap(1)
def test_the_logistic_fit_is_scikit_learns(rows, width):
    rng = np.random.default_rng(4)
    X = 0.3 * (rng.normal(size=(rows, width)) + rng.normal(size=(rows, 1)))
    X[:, 0] = np.arange(rows) % 100 == 1  # which the rows that give the curvature may all lack
    y = rng.random(rows) < expit(X[:, :5] @ [3, 2, -2, 1, 0] - 2)
    theirs = LogisticRegression(tol=1e-8, max_iter=10_000).fit(X, y)
    intercept, coefficients = ridge_logistic(X.T.astype(np.float32), y, 0, np.zeros(width))
    assert [intercept, *coefficients] == pytest.approx([*theirs.intercept_, *theirs.coef_[0]], abs=0.01)


def test_too_few_cases_are_stated():
    with pytest.raises(UserError, match="3 cases among 131 people"):
        fitted(pd.DataFrame({"x": np.arange(131) % 7, "ill": np.arange(131) < 3}))


def test_copies_of_a_row_with_no_id_do_not_pass_for_unseen_people():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(250, 8)).round(2)).add_prefix("x").assign(ill=rng.random(250) < 0.5)
    table = table_of(pd.concat([noise] * 4), outcome="ill")
    assert roc_auc_score(table.case, FoldModels.fit(table, quiet).row_risks(table)) < 0.6
    with pytest.raises(UserError, match="at least 10 cases"):
        FoldModels.fit(table_of(pd.concat([noise[:12]] * 4), outcome="ill"), quiet)
