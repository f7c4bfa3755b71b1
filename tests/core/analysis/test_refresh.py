"""A later extract, and models from elsewhere, against pandas, scikit-learn and statsmodels."""

import zipfile
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from core.analysis import policy, sharing
from core.analysis.calls import working
from core.analysis.calls.ledger import callable_now
from core.analysis.calls.line import Line
from core.analysis.calls.listing import Narrowing, call_list
from core.analysis.id_lists import read_id_list
from core.analysis.patient.person import person
from core.analysis.patient.subject import Subject
from core.analysis.patient.what_if import scenario
from core.analysis.plane import places
from core.analysis.refresh import adding
from core.analysis.refresh.drift import drifts
from core.analysis.refresh.external import may_have_seen, recalibrate, validation
from core.analysis.refresh.movers import movers
from core.analysis.risks import risks, train
from core.analysis.scoring import score_sheet
from core.data.cohort import EVERYONE, Design
from core.errors import UserError
from core.screening.entries import Edit, Placement, Status
from core.workspace import records
from tests.support import draft_of, quiet, sheet_of, simulated_patients, table_of

AT = 0.15


@pytest.fixture
def study(own_clinic):
    study = own_clinic.study("clinic")
    policy.adopt(study, Line(model=1, threshold=AT), "To start", seen=None)
    return study.again()


@pytest.fixture
def refresh(own_clinic):
    def run(source, name="clinic"):
        now = own_clinic.study(name)
        return adding.refresh(own_clinic, now, adding.read_extract(now, sheet_of(source)), "next.csv")

    return run


@pytest.fixture(scope="module")
def strangers():
    return simulated_patients(3_000, seed=1).assign(id=lambda frame: "N" + frame["id"])


def listed(study):
    return study.people.ids.iloc[call_list(study.again(), EVERYONE, Narrowing()).rows].tolist()


def test_an_extract_saved_another_way_is_the_same_version(study, refresh, patients):
    other = patients.assign(sex=patients["sex"].str.lower(), ill=patients["ill"].map({1: "Yes", 0: "no"}))
    other["smoker"] = (other["smoker"] == "yes").astype(int)
    text = other[other.columns[::-1]].rename(columns=str.upper).to_csv(index=False, sep=";", decimal=",")
    later = refresh(text)
    assert later.rows.frame.equals(study.rows.frame)
    assert np.array_equal(risks(later), risks(study))
    assert refresh(patients).version.number == later.version.number


def test_entries_follow_the_id_and_the_changes_are_named(study, refresh, patients, strangers):
    booked, noted, gone, diagnosed, lighter = listed(study)[:5]
    working.record(Subject.named(study, booked), Edit(status=Status.BOOKED))
    working.record(Subject.named(study, noted), Edit(status=Status.NO_ANSWER, note="Evenings"))
    joining = strangers[:200].assign(ill=pd.NA)
    eldest = joining["id"][joining["age"].idxmax()]
    working.place_all(study, read_id_list(study, eldest), Placement.OPTED_OUT, "")
    low = patients.assign(risk=risks(study)).query("ill.isna() and risk < 0.05")["id"].iloc[0]
    frame = patients.set_index("id").drop(gone)
    frame.loc[diagnosed, "ill"] = 1
    frame.loc[lighter, ["age", "bmi", "waist"]] = 25, 21, 80
    frame.loc[low, ["age", "bmi", "waist"]] = 85, 38, 118
    frame = pd.concat([joining, frame.reset_index()[::-1]]).astype({"ill": "Int64"})
    later = refresh(frame)

    entry = working.entry_of(Subject.named(later, noted))
    assert (entry.status, entry.attempts, entry.note) == (Status.NO_ANSWER, 1, "Evenings")
    assert not {booked, eldest} & set(listed(later))
    scored = score_sheet(study, sheet_of(frame), EVERYONE, accept_shift=False).table.set_index("id")["risk"]
    assert np.array_equal(risks(later), scored)
    found = movers(later)
    assert set(found["new"]["id"]) == {low, *(name for name in joining["id"] if scored[name] >= AT)} - {
        eldest
    }
    assert dict(zip(found["left"]["id"], found["left"]["why"], strict=True)) == {
        gone: "Not in the extract, or not eligible",
        diagnosed: "Now a known case",
        lighter: "Now under the threshold",
    }
    assert found["rose"]["id"].tolist() == [low]
    assert drifts(later).returning == len(patients) - 1


def test_an_extract_with_no_outcomes_calls_no_known_case_and_keeps_its_map(
    study, refresh, patients, monkeypatch
):
    for _ in range(2):
        patients = patients[::-1]
        later = refresh(patients.drop(columns=["ill", "phone"]))
        assert np.array_equal(callable_now(later), patients["ill"].isna())
    assert listed(later) == listed(study)
    assert np.allclose(places(later, Design())[["x", "y"]], places(study, Design())[["x", "y"]])
    assert "'phone', 'ill'" in later.version.notes
    assert "nothing to check" in validation(later, EVERYONE).withheld
    partly = refresh(patients.assign(ill=patients["ill"].mask(patients.index < 300)))
    assert np.array_equal(callable_now(partly), patients["ill"].isna())
    next_year = records.now() + timedelta(370)
    monkeypatch.setattr(records, "now", lambda: next_year)
    lapsed = (patients["ill"] == 0).fillna(False) & (patients.index < 300)
    assert np.array_equal(callable_now(partly.again()), patients["ill"].isna() | lapsed)


def test_a_new_value_is_kept_in_the_data_and_scored_as_missing(study, refresh, patients):
    new = patients.index < 20
    later = refresh(
        patients.assign(
            region=patients["region"].mask(new, "Andes"), practice=patients["practice"].mask(new, "West")
        )
    )
    blank = score_sheet(
        study, sheet_of(patients.assign(region=patients["region"].mask(new))), EVERYONE, accept_shift=False
    )
    assert np.array_equal(risks(later), blank.table["risk"])
    assert later.people.frame[["practice", "region"]].iloc[0].tolist() == ["West", "Andes"]
    assert scenario(Subject(later, 0), {}).risk == pytest.approx(risks(later)[0])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda p: p.assign(waist=p["waist"] / 2.54), "'waist' is typically"),
        (lambda p: p.assign(bmi=p["bmi"].mask(p.index < 60, 10 * p["bmi"])), "'bmi' is far outside"),
        (lambda p: p.assign(sex=p["sex"].map({"F": "1", "M": "2"})), "'sex' holds values"),
        (lambda p: p.assign(age=np.nan), "'age' has no value"),
        (lambda p: p.assign(id=p["id"].astype(int)), "1,500 ids would match"),
    ],
)
def test_a_change_of_units_stops_the_list_until_it_is_confirmed(study, refresh, patients, change, words):
    held = refresh(change(patients))
    assert words in held.version.doubts
    for ask in (listed, risks):
        with pytest.raises(UserError, match="on hold"):
            ask(held)
    assert refresh(change(patients)[1:]).version.held  # it is not compared with the one in doubt
    for number in (3, 2):
        adding.discard(held.at_version(number))
    assert [version.number for version in study.versions()] == [1]
    adding.confirm(again := refresh(change(patients)))
    assert listed(again.again())
    with pytest.raises(UserError, match="not on hold"):
        adding.discard(again)


def test_a_skewed_number_in_other_units_is_noticed_and_an_ordinary_month_is_not(own_clinic, refresh):
    def month(seed, factor=1):
        people = simulated_patients(600, seed)
        return people.assign(acr=factor * np.random.default_rng(seed).lognormal(0, 1.4, 600).round(2) + 0.1)

    own_clinic.add_version("acr", table_of(month(0), outcome="ill"), source="")
    assert [refresh(month(seed), "acr").version.doubts for seed in range(1, 9)] == [""] * 8
    assert "'acr' is typically" in refresh(month(9, 8.84), "acr").version.doubts


def test_a_faulty_extract_is_refused_by_name_and_nothing_is_stored(study, refresh, patients):
    for frame, words in (
        (patients.drop(columns="bmi"), "lacks 'bmi'"),
        (patients.drop(columns="practice"), "lacks 'practice'"),
        (patients.assign(ill=patients["ill"] + 1), "holds '2'"),
    ):
        with pytest.raises(UserError, match=words):
            refresh(frame)
    assert len(study.versions()) == 1


def test_validation_keeps_out_those_whom_the_model_learned_from(study, refresh, patients, strangers):
    later = refresh(pd.concat([patients.dropna(subset="ill")[:500], strangers]))
    new = strangers.assign(risk=risks(later)[500:]).dropna(subset="ill")
    y, risk, found = new["ill"].to_numpy(int), new["risk"].to_numpy(), validation(later, EVERYONE)
    assert (found.kept_out, found.observed.total, found.observed.count) == (500, len(y), y.sum())
    assert found.performance.auroc.value == pytest.approx(roc_auc_score(y, risk))
    slope = sm.Logit(y, sm.add_constant(logit(risk))).fit(disp=0).params[1]
    assert found.performance.calibration_slope.value == pytest.approx(slope, abs=1e-4)
    benefit = (np.sum(y[risk >= AT]) - np.sum(1 - y[risk >= AT]) * AT / (1 - AT)) / len(y)
    assert found.at_threshold.net_benefit == pytest.approx(benefit)


def test_recalibrating_mends_the_level_without_seeing_each_persons_own_outcome(study, refresh, strangers):
    rarer = strangers[(strangers["ill"] != 1).fillna(True) | (strangers.index % 3 == 0)]
    later = refresh(rarer)
    assert "too high" in validation(later, EVERYONE).sentence
    before, model = risks(later), recalibrate(later)
    assert later.again().model.number == 1
    assert recalibrate(later).id == model.id
    policy.adopt(later, Line(model=model.number, threshold=0.05), "Recalibrated", seen=1)
    later, known = later.again(), rarer["ill"].notna().to_numpy()
    after, y = risks(later), rarer["ill"][known].to_numpy(int)
    assert "about right" in validation(later, EVERYONE).sentence
    fitted = sm.Logit(y, sm.add_constant(logit(before[known]))).fit(disp=0)
    assert after[~known] == pytest.approx(fitted.predict(sm.add_constant(logit(before[~known]))), rel=0.1)
    slope, intercept = np.polyfit(logit(before[~known]), logit(after[~known]), 1)
    assert logit(after[~known]) == pytest.approx(intercept + slope * logit(before[~known]))
    assert np.mean(np.abs(logit(after[known]) - intercept - slope * logit(before[known])) > 1e-5) > 0.99
    for index in (known.argmax(), known.argmin()):
        own = person(Subject(later, int(index)))
        assert expit(own.start + sum(r.log_odds for r in own.reasons)) == pytest.approx(own.risk, rel=1e-4)


def test_where_mostly_the_listed_were_tested_only_their_yield_and_calibration_are_given(
    study, refresh, strangers
):
    risk = score_sheet(study, sheet_of(strangers), EVERYONE, accept_shift=False).table["risk"]
    tested = (risk >= AT) | (strangers.index % 20 == 0)
    later = refresh(strangers.assign(ill=strangers["ill"].where(tested)))
    found, among = validation(later, EVERYONE), strangers["ill"][risk >= AT].dropna()
    assert (found.observed.total, found.observed.count) == (len(among), among.sum())
    assert found.mean_risk == pytest.approx(risk[among.index].mean())
    assert (found.performance, found.at_stops, len(found.calibration)) == (None, (), 10)
    assert "Mostly the people called were tested" in found.withheld
    with pytest.raises(UserError, match="cannot be recalibrated"):
        recalibrate(later)


def test_cases_that_are_recorded_only_among_the_listed_show_selective_testing(
    own_clinic, refresh, patients, strangers
):
    first = own_clinic.add_version("zeros", table_of(patients.fillna({"ill": 0}), outcome="ill"), source="")
    train(first, quiet)
    policy.adopt(first, Line(model=1, threshold=AT), "To start", seen=None)
    everyone = refresh(strangers := strangers.fillna({"ill": 0}), "zeros")
    assert not validation(everyone, EVERYONE).selective
    assert validation(
        refresh(strangers.assign(ill=strangers["ill"] * (risks(everyone) >= AT)), "zeros"), EVERYONE
    ).selective


def test_with_no_ids_nothing_follows_and_the_list_stops_until_that_is_accepted(own_clinic, refresh, patients):
    bare = patients.drop(columns=["id", "phone"])
    first = own_clinic.add_version("bare", table_of(bare, outcome="ill"), source="")
    train(first, quiet)
    row = listed(first)[0]
    working.record(Subject.named(first, row), Edit(status=Status.BOOKED))
    later = refresh(bare[:-1], "bare")
    with pytest.raises(UserError, match="on hold"):
        listed(later)
    assert "opt-outs are lost" in later.version.doubts
    adding.confirm(later)
    later = later.again()
    assert row not in listed(first)
    assert row in listed(later)
    with pytest.raises(UserError, match="no id column"):
        movers(later)
    assert "no id column" in validation(later, EVERYONE).withheld


def test_a_team_with_few_cases_imports_a_model_and_gets_the_same_risks(study, scope, strangers, tmp_path):
    sharing.export_model(study, file := tmp_path / "model.zip")
    with zipfile.ZipFile(file) as archive:
        assert not any(b"00017" in archive.read(name) for name in archive.namelist() if "card" in name)
        assert all(name.endswith((".json", ".ubj")) for name in archive.namelist())
    few = strangers[:300].assign(ill=np.arange(300) < 3).query("region != 'Asia'")
    theirs = few[few.columns[::-1]].assign(extra=few["age"] % 7, smoker=few["smoker"].str.upper())
    own = scope.add_version("few", table_of(theirs.rename(columns={"bmi": "BMI"}), outcome="ill"), source="")
    model, doubts = sharing.import_model(own, file)
    assert (doubts, own.again().model) == ([], None)
    policy.adopt(own, Line(model=model.number, threshold=AT), "Shared", seen=None)
    own = own.again()
    wanted = score_sheet(study, sheet_of(few), EVERYONE, accept_shift=True).table["risk"].to_numpy()
    assert np.array_equal(risks(own), wanted)
    assert len(listed(own)) == np.sum((wanted >= AT) & ~few["ill"])
    assert (may_have_seen(own), may_have_seen(study)) == (True, False)
    assert "new to the model" not in validation(own, EVERYONE).sentence
    told = person(Subject(own, 5))
    assert expit(told.start + sum(r.log_odds for r in told.reasons)) == pytest.approx(wanted[5], rel=1e-4)
    assert {r.column: r.value for r in told.reasons}["age"] == str(few["age"].iloc[5])

    inches = scope.add_version(
        "in", table_of(few.assign(waist=few["waist"] / 2.54), outcome="ill"), source=""
    )
    line = Line(model=sharing.import_model(inches, file)[0].number, threshold=AT)
    with pytest.raises(UserError, match="'waist' is typically"):
        policy.adopt(inches, line, "Shared", seen=None)
    with pytest.raises(UserError, match="needs 'age'"):
        sharing.import_model(
            scope.add_version("x", table_of(few.drop(columns="age"), outcome="ill"), source=""), file
        )
    file.write_bytes(file.read_bytes()[:-500])
    with pytest.raises(UserError, match="damaged"):
        sharing.import_model(own, file)


def test_an_outcome_cut_at_the_median_stays_cut_at_that_number(own_clinic, refresh, patients, strangers):
    draft = draft_of(patients.drop(columns="ill"), outcome="waist", cuts=("median",))
    own_clinic.add_version("cut", draft.table(), source="", choices=draft.choices)
    for more in (2, 4):
        later = strangers[:200].assign(waist=strangers["waist"] + more)
        cases = refresh(later, "cut").rows.case
        assert cases.tolist() == (later["waist"] > patients["waist"].median()).tolist()
