import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

from core.analysis.patient.changes import changes
from core.analysis.patient.company import rules_met, similar
from core.analysis.patient.dependence import partial_dependence
from core.analysis.patient.dials import Dial, dial
from core.analysis.patient.person import person
from core.analysis.patient.place import place
from core.analysis.patient.standing import standing
from core.analysis.patient.subject import Subject
from core.analysis.patient.what_if import Curve, curves, scenario
from core.analysis.plane import places
from core.analysis.risks import risks, train
from core.analysis.rules.listing import confirmed_rules
from core.analysis.scoring import score_sheet
from core.data.cohort import EVERYONE, Design
from core.data.columns import Column, Formula, Kind, Role
from core.errors import UserError
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from tests.support import expected_distances, meets, quiet, sheet_of, table_of

ANYONE = st.integers(0, 1_499)
PREDICTORS = ["age", "sex", "bmi", "waist", "smoker", "region"]


@pytest.fixture(scope="module")
def study(clinic):
    return clinic.study("clinic")


def scored(study, frame):
    """By way of a file, as `riskmap score` would."""
    return score_sheet(study, sheet_of(frame), EVERYONE, accept_shift=True).table["risk"].to_numpy()


def as_typed(row):
    return {name: "" if pd.isna(row[name]) else str(row[name]) for name in PREDICTORS}


@given(ANYONE)
def test_an_unedited_form_gives_exactly_the_listed_risk_and_the_reasons_add_up_to_it(study, patients, index):
    tried, found = (
        scenario(Subject(study, index), as_typed(patients.iloc[index])),
        person(Subject(study, index)),
    )
    assert (tried.risk, found.risk, tried.edited) == (risks(study)[index], risks(study)[index], ())
    assert found.start + sum(reason.log_odds for reason in found.reasons) == pytest.approx(
        logit(found.risk), abs=1e-5
    )
    assert found.missing == ["BMI"] * int(pd.isna(patients["bmi"][index]))


@pytest.mark.parametrize(
    "edit", [{"age": 80}, {"bmi": np.nan, "smoker": "YES"}, {"sex": np.nan, "waist": 101.5}]
)
def test_an_edit_gives_what_scoring_a_file_gives_for_them_and_for_somebody_new(study, patients, edit):
    edited = patients.iloc[[3, 3]].assign(**edit, id=["00003", "new"])
    typed = as_typed(edited.iloc[0])
    found = [scenario(Subject(study, index), typed).risk for index in (3, None)]
    assert found == pytest.approx(scored(study, edited), rel=1e-12)
    assert found[0] != risks(study)[3]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"age": "250"}, "from 20 to 89"),
        ({"age": "19"}, "from 20"),
        ({"bmi": "28,5"}, "such as 28.5"),
        ({"sex": "U"}, "no value 'U'"),
    ],
)
def test_a_value_that_the_model_has_not_seen_gives_no_number(study, typed, message):
    tried = scenario(Subject(study, 0), typed)
    assert (tried.risk, curves(tried, study.schema.predictors)) == (None, [])
    assert message in tried.problems[next(iter(typed))]


@pytest.fixture(scope="module")
def awkward(patients, tmp_path_factory):
    """With a wild age, a long fraction, somebody unlabelled and very old, and a constructed BMI."""

    frame = patients[["id", "age", "ill"]].assign(height=np.random.default_rng(0).normal(1.7, 0.08, 1_500))
    frame["weight"] = (patients["bmi"] * frame["height"] ** 2).round(1)
    frame["smoking"] = np.where(
        patients["smoker"] == "yes", "current", np.where(frame.index % 2, "never", "former")
    )
    frame.loc[0, ["age", "ill"]], frame.loc[1, ["age", "ill"]] = (999, 1), (104, None)
    made = {"bmi": Formula(op="bmi", first="weight", second="height")}
    study = Scope(Workspace(tmp_path_factory.mktemp("w"), create=True)).add_version(
        "s", table_of(frame, outcome="ill", constructed=made), source=""
    )
    train(study, quiet)
    return study, frame


def test_their_own_values_always_stand_but_one_wild_value_does_not_widen_the_range(awkward):
    study, frame = awkward
    own = {"age": "104", "height": f"{frame['height'][1]:.10g}"}
    assert scenario(Subject(study, 1), own).risk == risks(study)[1]
    assert "Age (104)" in scenario(Subject(study, 1), {}).cautions[-1]
    assert "from 20 to 89" in scenario(Subject(study, 2), {"age": "150"}).problems["age"]


def test_a_constructed_column_follows_its_sources(awkward):
    study, frame = awkward
    tried = scenario(Subject(study, 5), {"weight": "100"})
    assert (tried.followed, tried.risk) == (
        ("bmi",),
        pytest.approx(scored(study, frame[5:6].assign(weight=100))[0]),
    )
    assert set(scenario(Subject(study, 5), {"weight": "130", "height": "1.5"}).problems) == {"bmi"}


def test_a_change_gives_the_risk_that_it_promises_and_only_moves_what_can_move(awkward):
    study, frame = awkward
    moved = set()
    for index in range(2, 40):
        before = scenario(Subject(study, index), {})
        own = curves(before, study.schema.predictors)
        for lower in (True, False):
            for change in changes(own, before.risk, lower=lower):
                assert scenario(before.subject, {change.column: change.typed}).risk == change.risk
                assert (change.risk < before.risk) == lower
                assert change.column == "smoking" or pd.notna(frame["weight"][index])
                moved.add((change.before, change.after) if change.column == "smoking" else change.column)
    assert {"weight", "bmi", ("current", "former"), ("never", "current")} <= moved
    assert not {"age", "height", ("current", "never"), ("former", "never"), ("never", "former")} & moved


@pytest.mark.parametrize(
    ("name", "can"),
    [
        ("BMI", True),
        ("systolic_bp", True),
        ("HbA1c [%]", True),
        ("PhysActivity", True),
        ("age", False),
        ("birth_weight", False),
        ("ever_smoked", False),
        ("family_history_bp", False),
        ("x7", False),
        ("hip_fracture", False),
        ("active_cancer", False),
        ("survey_weight", False),
        ("weight_at_20", False),
        ("Total cholesterol (mg/dL)", True),
    ],
)
def test_a_name_says_whether_a_value_can_change_unless_the_user_does(name, can):
    column = Column(name=name, label=name, kind=Kind.NUMBER, role=Role.PREDICTOR)
    assert (column.can_change, column.model_copy(update={"changeable": not can}).can_change) == (can, not can)


@pytest.mark.parametrize(("before", "offered"), [("no", []), ("yes", ["no"]), ("Unknown", [])])
def test_neither_smoking_nor_an_unknown_is_offered_as_a_remedy(before, offered):
    levels = ("no", "yes", "Unknown")
    column = Column(name="s", label="Smoker", kind=Kind.CATEGORY, role=Role.PREDICTOR, levels=levels)
    own, grid = levels.index(before), np.arange(3.0)
    curve = Curve(Dial(column, grid, grid), own, np.where(grid == own, 0.5, 0.3 - grid / 10), grid >= 0)
    assert [change.after for change in changes([curve], 0.5, lower=True)] == offered


def test_partial_dependence_is_the_mean_risk_were_everyone_to_have_the_value(study, patients):
    column = study.schema.column("age")
    grid, found = dial(study, column).grid, partial_dependence(study, column)
    for k in (0, len(grid) // 2, -1):
        assert found[k] == pytest.approx(scored(study, patients.assign(age=grid[k])).mean(), rel=0.1)


@given(ANYONE)
def test_standing_counts_the_others_who_were_scored_nearest(study, patients, index):
    risk = risks(study)
    others = patients.assign(gap=np.abs(logit(risk) - logit(risk[index]))).drop(index).dropna(subset="ill")
    found = standing(Subject(study, index), risk[index])
    nearest = others.nsmallest(max(30, (others["gap"] <= 0.15).sum()), "gap")
    assert (found.alike.count, found.alike.total) == (nearest["ill"].sum(), len(nearest))
    assert (found.lower, sum(found.bars)) == ((risk < risk[index]).sum(), 1_500)


@pytest.mark.parametrize("index", [0, 7, 300])
def test_similar_people_are_the_nearest_and_rules_are_those_that_they_meet(study, patients, index):
    tried = scenario(Subject(study, index), {})
    found = similar(tried)
    ranked = (
        patients.assign(apart=expected_distances(patients[PREDICTORS])[index])
        .drop(index)
        .sort_values("apart")
    )
    assert [entry.id for entry in found.nearest] == ranked.dropna(subset="ill")["id"][:6].tolist()
    assert found.outcomes.count == ranked["ill"].dropna()[:50].sum()
    rules = confirmed_rules(study, EVERYONE)
    met = [
        r
        for r in rules.rules
        if r.verdict == "confirmed" and meets(patients, [dict(c) for c in r.conditions])[index]
    ]
    assert rules_met(tried, rules) == met


def test_the_pulls_add_up_to_their_place_which_moves_with_an_edit(study):
    design = Design(projection="lda")
    listed = tuple(places(study, design).loc[3, ["x", "y"]])
    for typed in ({}, {"age": "88"}):
        found = place(scenario(Subject(study, 3), typed), design)
        total = sum(pull.force * np.exp(1j * pull.anchor.angle) for pull in found.pulls)
        assert (found.listed, found.now) == (
            pytest.approx(listed),
            pytest.approx((total.real, total.imag), abs=1e-5),
        )
    assert found.now[1] > listed[1]


def test_somebody_ineligible_is_said_to_have_no_risk(scope, patients):
    study = scope.add_version("s", table_of(patients, outcome="ill", eligibility=("age >= 40",)), source="")
    with pytest.raises(UserError, match=r"not eligible.*Age at least 40"):
        Subject.named(study, patients["id"][patients["age"] < 40].iloc[0])
