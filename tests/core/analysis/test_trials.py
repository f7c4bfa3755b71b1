import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, recall_score, roc_auc_score

from core import worker
from core.analysis import contest, trials, variants
from core.analysis.risks import risks, train
from core.analysis.selection import members, within
from core.analysis.trials import ACTIVE, TRY, Order, Trial
from core.data.cohort import EVERYONE, Cohort
from core.data.columns import Role
from core.data.conditions import Condition
from core.errors import UserError
from core.models.recipes import DEFAULT, TREE, Recipe, line_up
from core.workspace import jobs
from core.workspace.scope import Scope
from core.workspace.viewer import Viewer
from tests.support import quiet, table_of

LOGISTIC = Trial(recipe=Recipe(learner="logistic"))
OLDER = Cohort(conditions=(Condition(column="age", op=">", value=50),))


def tried(study, trial):
    trials.run(study, Order.of(study, trial), quiet)
    return trial


@pytest.fixture
def study(scope, patients):
    return scope.add_version("s", table_of(patients, outcome="ill"), source="")


def test_the_studys_model_is_never_trained_twice_and_a_cohorts_covers_only_the_cohort(clinic):
    study = clinic.study("clinic")
    assert (trials.predictions(study, tried(study, ACTIVE)).risk == risks(study)).all()
    own = tried(study, Trial(recipe=DEFAULT, trained_on=OLDER))
    risk, older = trials.predictions(study, own).risk, members(study, OLDER)
    assert (np.isfinite(risk) == older).all()

    known, found = older & study.people.labelled, contest.standing(study, OLDER, own).performance
    areas = [roc_auc_score(study.people.case[known], r[known]) for r in (risk, risks(study))]
    assert (found.auroc.value, found.auroc_gain.value) == pytest.approx((areas[0], areas[0] - areas[1]))


def test_an_existing_score_is_audited_with_its_blanks_and_its_own_calibration(scope, patients):
    vendor = (patients["age"] / 100).mask(patients.index % 10 == 0)
    frame = patients.assign(vendor=vendor, reversed=np.exp((100 - patients["age"]) / 3).round(-3))[:600]
    table = table_of(frame, outcome="ill", roles=[("vendor", Role.SCORE), ("reversed", Role.SCORE)])
    train(study := scope.add_version("s", table, source=""), quiet)
    assert [recipe.name for recipe in line_up(study.schema)][:3] == ["score:vendor", "score:reversed", "age"]
    found = {
        name: contest.standing(study, EVERYONE, tried(study, contest.rival(study, EVERYONE, name)))
        for name in ("vendor", "reversed")
    }
    known = frame.dropna(subset="ill")
    assert f"averages {known['vendor'].mean():.1%} where" in found["vendor"].remark
    assert f"Missing for {known['vendor'].isna().mean():.1%}" in found["vendor"].remark
    assert found["reversed"].performance.auroc.value == pytest.approx(
        roc_auc_score(known["ill"], -known["reversed"])
    )
    assert found["reversed"].performance.calibration_slope.value == pytest.approx(1, abs=0.2)
    assert found["reversed"].remark == "Lower values are riskier here."


@pytest.mark.filterwarnings("error")
def test_people_are_counted_rather_than_their_rows(scope, patients):
    """Everyone has been a case at some time, and has many rows."""
    visits = pd.concat([patients[:60].assign(ill=(np.arange(60) + visit) % 2) for visit in range(12)])
    train(study := scope.add_version("s", table_of(visits, outcome="ill"), source=""), quiet)
    two = EVERYONE.with_ids("only", patients["id"][:2])
    assert contest.standing(study, two, ACTIVE).remark == contest.TOO_FEW


def test_a_job_trains_on_what_its_viewer_may_see_and_nobody_else_gets_the_result(study, patients):
    north = Scope(study.workspace, Viewer(practices=("North",))).study("s")
    trial = Trial(recipe=TREE)
    jobs.enqueue(north, TRY, Order.of(north, trial).model_dump_json())
    worker.run(study.workspace, jobs.claim(study.workspace))
    assert trials.findings(north, trial).tree.people == (patients["practice"] == "North").sum()
    assert not trials.is_done(study, trial)
    assert [path for path in study.path("").rglob("*") if path.stat().st_mode & 0o077] == []


def test_cancelling_keeps_what_was_finished_and_stops_only_that_job(study, monkeypatch):
    order = Order(viewer=study.viewer, recipes=(LOGISTIC.recipe, TREE), cohorts=(EVERYONE,))
    arguments, other = order.model_dump_json(), Order.of(study, LOGISTIC).model_dump_json()
    jobs.enqueue(study, TRY, arguments)
    jobs.enqueue(study, TRY, other)
    keep = trials._keep
    monkeypatch.setattr(trials, "_keep", lambda *given: (keep(*given), jobs.cancel(study, TRY, arguments)))
    worker.run(study.workspace, jobs.claim(study.workspace))
    assert [trials.is_done(study, trial) for trial in order.trials] == [True, False]
    assert [jobs.latest(study, TRY, job).state for job in (arguments, other)] == ["cancelled", "queued"]


def test_only_the_newest_trials_are_kept_and_too_few_cases_are_stated(study, monkeypatch):
    monkeypatch.setattr("core.workspace.kept.MOST_KEPT", 1)
    few = Trial(recipe=TREE, trained_on=Cohort(conditions=(Condition(column="age", op="<", value=22),)))
    assert [trials.is_done(study, t) for t in (tried(study, LOGISTIC), tried(study, few))] == [False, True]
    with pytest.raises(UserError, match="at least 10 cases"):
        trials.predictions(study, few)


def test_a_node_within_a_cohort_keeps_only_the_added_people_who_belong_to_it(study, patients):
    added = patients.query("age <= 50")["id"][:40]
    smokers = within(
        study, OLDER.with_ids("included", added), [Condition(column="smoker", op="=", value="yes")]
    )
    wanted = ((patients["age"] > 50) | patients["id"].isin(added)) & (patients["smoker"] == "yes")
    assert members(study, smokers).tolist() == wanted.tolist()
    assert smokers.saw_outcome


def test_variants_of_three_classes_are_measured_as_scikit_learn_does_for_each_part(demo):
    study = demo.study("liver")
    parts = variants.parts_by(study, EVERYONE, "sex")
    order = variants.experiment(study, "logistic", variants.suggested_settings(study, EVERYONE), parts)
    trials.run(study, order, quiet)
    assert list(parts) == ["Sex is F", "Sex is M"]
    for trial in order.trials:
        known = members(study, trial.trained_on) & study.people.labelled
        y, given = study.people.classes[known], trials.predictions(study, trial).decided[known]
        found = variants.verdict(study, EVERYONE, trial).result
        assert [found.sensitivity.value, found.specificity.value, found.f_measure.value] == pytest.approx(
            [recall_score(y > 0, given > 0), recall_score(y == 0, given == 0), f1_score(y > 0, given > 0)]
        )
        assert [rate.value for rate in found.recalls] == pytest.approx(recall_score(y, given, average=None))
        assert found.performance.mean_risk == pytest.approx(np.mean(y > 0), abs=0.01)
