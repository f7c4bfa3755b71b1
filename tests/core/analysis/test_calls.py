"""The call list and the policy, against masks worked out by hand."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from core.analysis import policy
from core.analysis.calls import working
from core.analysis.calls.exporting import as_table
from core.analysis.calls.line import Line
from core.analysis.calls.listing import Narrowing, call_list
from core.analysis.calls.progress import yield_of
from core.analysis.id_lists import read_id_list
from core.analysis.patient.person import person
from core.analysis.patient.subject import Subject
from core.analysis.risks import retrain, risks
from core.analysis.thresholds import threshold_choice
from core.data.cohort import EVERYONE, Cohort
from core.data.columns import Role
from core.data.conditions import Condition
from core.errors import UserError
from core.screening.entries import Edit, Placement, Status
from core.workspace.actor import Actor, Right
from core.workspace.calls import ChangedMeanwhileError
from core.workspace.folder import DATABASE
from core.workspace.records import today
from core.workspace.scope import Scope
from core.workspace.viewer import Viewer
from tests.support import quiet, table_of

AT = 0.15


@pytest.fixture
def study(own_clinic):
    study = own_clinic.study("clinic")
    policy.adopt(study, Line(model=1, threshold=AT), "To start", seen=None)
    return study.again()


def listed(study, cohort=EVERYONE, **narrowing):
    study = study.again()
    return study.people.ids.iloc[call_list(study, cohort, Narrowing(**narrowing)).rows].tolist()


def mark(study, name, seen=None, **edit):
    working.record(Subject.named(study.again(), name), Edit(**edit), seen)
    return working.entry_of(Subject.named(study.again(), name))


def test_the_list_is_the_callable_over_the_threshold_highest_first(study, patients):
    known = patients.assign(risk=risks(study)).sort_values("risk", ascending=False)
    waiting = known[known["ill"].isna()]
    wanted = waiting[waiting["risk"] >= AT]
    assert listed(study) == wanted["id"].tolist()
    assert 20 < len(wanted) < len(waiting)
    assert listed(study, practice="north") == wanted["id"][wanted["practice"] == "North"].tolist()
    old = Cohort(conditions=(Condition(column="age", op=">", value=70),))
    assert listed(study, old) == wanted["id"][wanted["age"] > 70].tolist()
    assert listed(study, capacity=70) == waiting["id"][:70].tolist()
    assert listed(study, capacity=0) == []


def test_the_list_gives_the_risk_and_the_reasons_of_each_persons_own_page(study):
    table = as_table(call_list(study, EVERYONE, Narrowing()))
    for row in table.head(10).itertuples():
        own = person(Subject.named(study, row.id))
        raising = [reason.label for reason in own.reasons[:3] if reason.log_odds >= 0.02]
        told = pd.Series([row.reason_1, row.reason_2, row.reason_3]).dropna()
        assert row.risk == own.risk
        assert all(words.startswith(label) for words, label in zip(told, raising, strict=True))
    assert table["phone"][0] == f"0{7_700_900_000 + int(table['id'][0])}"
    assert (table["policy"].str.startswith("1, adopted by") & (table["model"] == "1")).all()


def test_each_status_moves_a_person_and_the_threshold_page_agrees(study):
    first = listed(study)
    for name, status in zip(first, tuple(Status)[1:], strict=False):
        mark(study, name, status=status)
    assert listed(study) == first[:2] + first[6:]
    assert listed(study, view="booked") == first[2:3]
    assert listed(study, view="done") == first[3:6]
    assert threshold_choice(study.again(), EVERYONE).to_call == len(first) - 4
    assert mark(study, first[0], status=Status.NO_ANSWER).attempts == 2

    done, risk = yield_of(study.again(), EVERYONE), dict(zip(study.people.ids, risks(study), strict=True))
    assert (done.called, done.reached, done.tested, done.found) == (6, 4, 2, 1)
    assert done.expected == pytest.approx(risk[first[4]] + risk[first[5]])
    assert not study.again().people.labelled[study.people.listed(first[:6])].any()
    with pytest.raises(UserError, match="tested positive"):
        mark(study, first[5], status=Status.NO_ANSWER)
    mark(study, first[5], status=Status.TO_CALL)  # a slip, put right
    assert yield_of(study.again(), EVERYONE).found == 0


def test_the_declined_and_the_negative_return_after_the_recall_and_count_again(study):
    declined, negative, positive = first = listed(study)[:3]
    for name, status in zip(first, (Status.DECLINED, Status.NEGATIVE, Status.POSITIVE), strict=True):
        mark(study, name, status=status, note="Kept")

    def after(days):
        with sqlite3.connect(study.workspace.root / DATABASE) as database:
            database.execute("UPDATE calls SET since = ?", [str(today() - timedelta(days))])
        mark(study, "00000", note=str(days))  # what is remembered goes by the last change
        return [name for name in listed(study) if name in first]

    assert after(360) == []
    assert after(367) == [declined, negative]
    entry = working.entry_of(Subject.named(study.again(), declined))
    assert (entry.status, entry.attempts, entry.round, entry.note) == (Status.TO_CALL, 0, 2, "Kept")
    mark(study, negative, status=Status.POSITIVE)
    done = yield_of(study.again(), EVERYONE)
    assert (done.tested, done.found) == (3, 2)
    assert listed(study, view="done") == [negative, positive]


def test_people_are_added_and_removed_with_a_reason(study, patients):
    first = listed(study)
    low = next(name for name in patients["id"][patients["ill"].isna()] if name not in first)
    with pytest.raises(UserError, match="Say why"):
        mark(study, low, placement=Placement.ADDED)
    with pytest.raises(UserError, match="already known"):
        mark(study, patients["id"][patients["ill"] == 1].iloc[0], placement=Placement.ADDED, why="Worried")
    mark(study, low, placement=Placement.ADDED, why="Symptoms")
    told = working.place_all(study, read_id_list(study, f"id\n{first[0]}\nX9"), Placement.DIED, "")
    assert "Died: 1 person" in told
    assert "'X9'" in told
    assert listed(study) == [*first[1:], low]
    assert listed(study, capacity=5) == [*first[1:5], low]
    assert listed(study, view="excluded") == first[:1]
    assert person(Subject.named(study.again(), first[0])).standing == "No, died"
    mark(study, first[0], placement=Placement.BY_RISK)
    assert listed(study)[0] == first[0]


def test_call_backs_and_assignees_narrow_the_list(study):
    first = listed(study)
    mark(study, first[0], status=Status.NO_ANSWER, call_back=today() + timedelta(2))
    mark(study, first[1], call_back=today(), assignee=" Desk A ")
    assert listed(study, due=True) == first[1:]
    working.assign(study.again(), call_list(study.again(), EVERYONE, Narrowing()).rows, 2, "Desk B")
    assert listed(study, assignee="desk b") == [first[0], first[2]]
    assert listed(study, assignee="-") == first[3:]
    with pytest.raises(UserError, match="Check the year"):
        mark(study, first[0], call_back=today().replace(year=2207, day=1))


def test_of_many_who_edit_one_entry_together_one_is_saved_and_the_rest_are_told(study):
    name = listed(study)[0]

    def save(k):
        try:
            return mark(study, name, seen=0, note=f"Caller {k}").note
        except ChangedMeanwhileError as error:
            return f"told of {error.theirs.note}"

    with ThreadPoolExecutor(6) as pool:
        answers = sorted(pool.map(save, range(6)))
    assert answers[1:] == [f"told of {answers[0]}"] * 5
    assert [saved.note for saved in working.history_of(Subject.named(study, name))] == answers[:1]


def test_a_preview_names_who_enters_and_leaves_and_only_adopting_changes_the_policy(
    own_clinic, study, patients
):
    first = listed(study)
    found = policy.preview(study, Line(model=1, threshold=0.3))
    assert listed(study) == first
    with pytest.raises(UserError, match="reason"):
        policy.adopt(study, found.line, " ", seen=1)
    policy.adopt(study, found.line, "Fewer staff", seen=1)
    assert listed(study) + study.people.ids.iloc[found.leave].tolist() == first
    assert len(found.leave) > len(found.enter) == 0
    with pytest.raises(UserError, match="another policy"):
        policy.adopt(study, found.line, "Too late", seen=1)

    table = table_of(patients[::-1][:1_400], outcome="ill", roles=(("practice", Role.PRACTICE),))
    later = own_clinic.add_version("clinic", table, source="")
    assert retrain(later, quiet).number == 2
    assert later.again().model.number == 1
    assert np.array_equal(risks(later.again()), risks(study)[::-1][:1_400])
    policy.adopt(later, Line(model=2, threshold=0.3), "Retrained", seen=2)
    assert later.again().model.number == 2
    policy.adopt(later.again(), policy.earlier(later, 1), "Back", seen=3)
    assert listed(later) == [name for name in first if name >= "00100"]
    assert [p.reason for p in policy.policies(later)] == ["Back", "Retrained", "Fewer staff", "To start"]


def test_a_policy_whose_model_cannot_score_the_extract_stops_the_list(own_clinic, study, patients):
    later = own_clinic.add_version(
        "clinic", table_of(patients.drop(columns="waist"), outcome="ill"), source=""
    )
    retrain(later, quiet)
    with pytest.raises(UserError, match=r"no list.*needs 'waist'"):
        listed(later)


def test_a_team_with_three_cases_screens_by_an_existing_score(scope, patients):
    few = patients[:131].assign(ill=np.arange(131) < 3, points=lambda p: (p["age"] // 10).mask(p.index == 9))
    study = scope.add_version("few", table_of(few, outcome="ill", roles=(("points", Role.SCORE),)), source="")
    ranked = few[3:].dropna(subset="points").sort_values("points", ascending=False, kind="stable")
    policy.adopt(study, Line(score="points", threshold=7), "Guideline", seen=None)
    assert listed(study) == ranked["id"][ranked["points"] >= 7].tolist()
    assert listed(study, capacity=1_000) == ranked["id"].tolist()
    assert as_table(call_list(study.again(), EVERYONE, Narrowing()))["risk"].isna().all()
    mark(study, listed(study)[0], status=Status.POSITIVE)
    assert yield_of(study.again(), EVERYONE).sentence == "1 case found in 1 test."
    policy.adopt(study, Line(score="points", threshold=2, lower_is_riskier=True), "Reversed", seen=1)
    assert set(listed(study)) == set(ranked["id"][ranked["points"] <= 2])


def test_a_clinician_of_one_practice_sees_and_changes_only_its_people(study, patients):
    actor = Actor(name="North desk", rights=frozenset([Right.CALL]))
    north = Scope(study.workspace, Viewer(practices=("North",)), actor).study("clinic")
    theirs = listed(study, practice="South")[0]
    mark(study, listed(study, practice="East")[0], status=Status.POSITIVE)
    assert listed(north) == listed(study, practice="North")
    assert yield_of(north.again(), EVERYONE).called == 0
    working.place_all(north, read_id_list(north, theirs), Placement.MOVED, "")
    assert theirs in listed(study)
    with pytest.raises(UserError, match="North desk cannot change the policy"):
        policy.adopt(north, Line(model=1, threshold=0.5), "Mine", seen=1)
