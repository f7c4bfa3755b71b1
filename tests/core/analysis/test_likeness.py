"""Widening a cohort, and saying how it differs from the rest."""

import numpy as np
import pytest

from core.analysis.comparison import compare
from core.analysis.portrait import outcome_sentence, traits
from core.analysis.selection import describe, members, widened
from core.data.cohort import EVERYONE, Cohort, Region
from core.data.conditions import Condition
from core.errors import UserError
from core.workspace.cohorts import save_cohort
from tests.support import expected_distances, table_of

OLD, WOMEN = Condition(column="age", op=">=", value=80), Condition(column="sex", op="=", value="F")


def test_widening_adds_those_nearest_to_a_member_and_later_filters_apply_to_them(clinic, patients):
    study, old = clinic.study("clinic"), (patients["age"] >= 80).to_numpy()
    apart = expected_distances(patients[["age", "sex", "bmi", "waist", "smoker", "region"]])
    nearest = np.argsort(np.where(old, np.inf, apart[old].min(axis=0)))
    opted_out = nearest[0]
    start = Cohort(conditions=(OLD,), excluded=(patients["id"][opted_out],))
    wider = study.cohort(save_cohort(study, widened(study, widened(study, start, 30), 20)))
    expected = old | patients.index.isin(nearest[1:51])
    assert members(study, wider).tolist() == expected.tolist()
    assert describe(study, wider) == "Age at least 80, plus 50 similar; Without 1 listed id"
    assert members(study, wider.without("excluded"))[opted_out]
    assert members(study, wider.narrowed([WOMEN])).tolist() == (expected & (patients["sex"] == "F")).tolist()


def test_widening_has_limits_and_remembers_that_outcomes_were_seen(clinic):
    study, old = clinic.study("clinic"), Cohort(conditions=(OLD,))
    assert members(study, widened(study, old, 10**9)).all()
    with pytest.raises(UserError, match="empty"):
        widened(study, Cohort(only=("nobody",)), 5)
    seen = Cohort(region=Region(corners=((0, 0), (1, 0), (0, 1)), outcomes_shown=True))
    assert (seen.widened_by(5).saw_outcome, old.widened_by(5).saw_outcome) == (True, False)
    for _ in range(6):
        old = old.widened_by(1).narrowed([WOMEN])
    with pytest.raises(UserError, match="5 times"):
        save_cohort(study, old)


def test_a_file_sorted_by_outcome_does_not_decide_among_equals(scope, patients):
    frame = patients[["id", "sex", "smoker", "ill"]].dropna().sort_values("ill", ascending=False)
    study = scope.add_version("s", table_of(frame, outcome="ill"), source="")
    last = frame.iloc[-1]
    twins = frame[(frame["sex"] == last["sex"]) & (frame["smoker"] == last["smoker"])]
    wider = members(study, widened(study, Cohort(only=(last["id"],)), 100))
    assert frame["ill"][wider].mean() == pytest.approx(twins["ill"].mean(), abs=0.1)


def test_a_portrait_names_what_sets_a_cohort_apart_with_its_figures(clinic, patients):
    conditions = (OLD, WOMEN, Condition(column="bmi", op="missing"))
    found = compare(clinic.study("clinic"), Cohort(conditions=conditions), None)
    inside = (patients["age"] >= 80) & (patients["sex"] == "F") & patients["bmi"].isna()
    ours, rest = patients[inside], patients[~inside]
    assert {trait.what: trait.figures for trait in traits(found)} == {
        "Age is higher": f"on average {ours['age'].mean():.3g} against {rest['age'].mean():.3g}",
        "Sex is more often F": f"100.0% against {(rest['sex'] == 'F').mean():.1%}",
        "BMI is more often missing": f"100.0% against {rest['bmi'].isna().mean():.1%}",
    }
    assert f"{ours['ill'].mean():.1%} are cases, against {rest['ill'].mean():.1%}" in outcome_sentence(found)


def test_people_picked_at_random_are_seldom_told_apart(clinic, patients):
    picks = (patients["id"].sample(size, random_state=seed) for seed in range(10) for size in (5, 30, 300))
    told = [traits(compare(clinic.study("clinic"), EVERYONE.with_ids("only", ids), None)) for ids in picks]
    assert sum(map(bool, told)) <= 3
