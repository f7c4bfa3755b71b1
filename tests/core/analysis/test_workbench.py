"""Groups, comparisons and lists, against plain masks on the study's risks."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from core.analysis import contest, fairness, trials
from core.analysis.fairness import TOO_FEW, by_group, groupings, worded
from core.analysis.lists import Flagging, Pick, listed_table, listing, order_under
from core.analysis.risks import risks
from core.analysis.side_by_side import side_by_side
from core.analysis.workbench import spread
from core.data.cohort import EVERYONE, Cohort
from core.data.conditions import Condition
from core.workspace.scope import Scope
from core.workspace.viewer import Viewer
from tests.support import quiet

WOMEN = Cohort(conditions=(Condition(column="sex", op="=", value="F"),))


@pytest.fixture(scope="module")
def study(clinic):
    return clinic.study("clinic")


@pytest.fixture(scope="module")
def scored(study, patients):
    return patients.assign(risk=risks(study), ill=patients["ill"].astype(float))


@pytest.mark.parametrize("by", ["practice", "age", "bmi"])
def test_each_group_has_its_own_counts_and_calibration(study, scored, by):
    women = scored[scored["sex"] == "F"]
    cuts = [0, 40, 50, 60, 70, 200] if by == "age" else [0, *scored["bmi"].quantile([0.25, 0.5, 0.75]), 200]
    keys = women[by] if by == "practice" else pd.cut(women[by], cuts, right=False)
    found = by_group(study, WOMEN, by, (0.2,), None).groups
    for group, (_, people) in zip(found, women.groupby(keys, dropna=False), strict=True):
        flagged, (counts,) = people[people["risk"] >= 0.2], group.at_stops
        assert (counts.tp, counts.fp) == ((flagged["ill"] == 1).sum(), (flagged["ill"] == 0).sum())
        assert (counts.to_call, counts.labelled) == (flagged["ill"].isna().sum(), people["ill"].count())
        assert group.expected == pytest.approx(people.dropna(subset="ill")["risk"].mean())
        assert (worded(counts.rates["sensitivity"])[0] == TOO_FEW) == (people["ill"].sum() < 20)
    assert found[-1].label == {"practice": "South", "age": "70 and over", "bmi": "Not recorded"}[by]


@pytest.mark.parametrize("by", ["sex", "smoker", "region"])
def test_groups_are_said_to_differ_only_beyond_chance(study, scored, by):
    cases = scored[scored["ill"] == 1]
    p = chi2_contingency(pd.crosstab(cases[by], cases["risk"] >= 0.2), correction=False).pvalue
    assert ("not found equally" in by_group(study, EVERYONE, by, (0.2,), None).sentence(0)) == (p < 0.05)


def test_many_groups_come_in_pages_and_contact_details_are_no_group(study, monkeypatch):
    monkeypatch.setattr(fairness, "GROUPS_AT_ONCE", 2)
    pages = [by_group(study, EVERYONE, "practice", (0.2,), page) for page in (0, 1)]
    assert [[g.label for g in page.groups] for page in pages] == [["East", "North"], ["South"]]
    assert [column.name for column in groupings(study.schema)][:4] == ["sex", "age", "practice", "bmi"]
    assert "phone" not in [column.name for column in groupings(study.schema)]


def test_another_threshold_only_adds_people(study, scored):
    found, between = side_by_side(study, EVERYONE, 0.3, 0.1), scored[scored["risk"].between(0.1, 0.3)]
    assert found.enter.model_dump() == {
        "to_call": between["ill"].isna().sum(),
        "flagged": between["ill"].count(),
        "cases": between["ill"].sum(),
    }
    assert not any(found.leave.model_dump().values())
    assert found.sentence.endswith(f"find {between['ill'].sum():.0f} more cases.")


@pytest.mark.parametrize("model", ["logistic", "age"])
def test_another_model_gets_the_same_workload_and_its_lists_hold_those_who_move(study, scored, model):
    trials.run(study, trials.Order.of(study, contest.rival(study, WOMEN, model)), quiet)
    women = scored.assign(other=order_under(study, WOMEN, model)).query("sex == 'F'")
    found = side_by_side(study, WOMEN, 0.2, model)
    for people, flagging, among in (
        (women[women["ill"].isna()], found.calling, "callable"),
        (women[women["ill"].notna()], found.flagging, "cases"),
    ):
        before = people["risk"] >= 0.2
        after = people["other"].rank(method="max", ascending=False) <= before.sum()
        entering = people[after & ~before & (people["ill"] != 0)].sort_values("risk", ascending=False)
        pick = Pick(among=among, flagged_by=flagging, not_flagged_by=Flagging(at=0.2))
        assert listed_table(study, WOMEN, pick)["id"].tolist() == entering["id"].tolist()
        assert len(entering) == (found.enter.to_call if among == "callable" else found.enter.cases)
    assert (
        found.other.tp == people["ill"][after].sum() == found.now.tp + found.enter.cases - found.leave.cases
    )
    assert found.other.to_call == found.now.to_call + found.enter.to_call - found.leave.to_call


def test_a_model_is_no_better_than_itself_and_a_score_keeps_its_ties_together(demo):
    study = demo.study("network")
    assert side_by_side(study, EVERYONE, 0.6, "default").sentence == "Both flag the same people."
    trials.run(study, trials.Order.of(study, contest.rival(study, EVERYONE, "points_score")), quiet)
    found, points, case = (
        side_by_side(study, EVERYONE, 0.2, "points_score"),
        study.people.frame["points_score"],
        study.people.case,
    )
    flagged = next(points >= cut for cut in range(20) if (points >= cut).sum() <= found.now.tp + found.now.fp)
    assert (found.other.tp, found.other.fp) == ((flagged & case).sum(), (flagged & ~case).sum())
    ours = case[np.argsort(-risks(study))[: flagged.sum()]].sum()
    assert found.sentence.endswith(f"At that workload for both, it finds {ours - found.other.tp} fewer.")


def test_small_groups_are_said_to_be_unjudged_and_one_miss_is_no_difference():
    def sentence(*found):
        empty = {"threshold": 0.1, "fp": 0, "tn": 0, "callable": 0, "to_call": 0, "expected_cases": 0}
        unjudged = {"observed": {"count": 0, "total": 0}, "expected": None}
        groups = [
            {"label": str(k), "at_stops": [empty | {"tp": tp, "fn": fn}], **unjudged}
            for k, (tp, fn) in enumerate(found)
        ]
        return fairness.Groups(groups=groups, total=len(groups)).sentence(0)

    assert sentence((80, 20), (80, 20), (0, 19)).endswith("1 group has too few cases to judge.")
    assert "no clear difference" in sentence((998, 2), (19, 1))
    assert "from 50.0% (1) to 80.0% (0)" in sentence((80, 20), (20, 20))


def test_a_list_comes_in_pages_and_holds_only_what_its_viewer_may_see(clinic, scored):
    north = Scope(clinic.workspace, Viewer(practices=("North",))).study("clinic")
    wanted = scored.query("practice == 'North' and ill == 0 and risk < 0.2").sort_values(
        "risk", ascending=False
    )
    page = listing(north, EVERYONE, Pick(among="others", not_flagged_by=Flagging(at=0.2)), 1)
    assert page.total == len(wanted)
    assert [(entry.id, entry.risk) for entry in page.entries] == list(
        wanted[["id", "risk"]][50:100].itertuples(False)
    )


def test_the_histogram_holds_every_known_outcome_and_an_empty_cohort_has_nothing(study, scored):
    found = spread(study, EVERYONE)
    edges = [bar.low for bar in found.bars] + [1]
    assert [bar.observed.count for bar in found.bars] == np.histogram(
        scored.query("ill == 1")["risk"], edges
    )[0].tolist()
    assert [band.people for band in found.tenths] == [150] * 10
    nobody = spread(study, Cohort(conditions=(Condition(column="age", op=">", value=200),)))
    assert (nobody.tenths, nobody.calibration, nobody.performance) == ((), (), None)
