from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from core import worker
from core.analysis import lengthy
from core.analysis.risks import train
from core.analysis.rules.inspecting import histogram, inspect, next_condition, overlap
from core.analysis.rules.listing import confirm, confirmed_rules
from core.analysis.rules.query import Query
from core.analysis.rules.replication import replicate
from core.analysis.rules.searching import SEARCH, search_half
from core.analysis.rules.target import CASES, Target
from core.data.cohort import EVERYONE, Cohort
from core.data.columns import Column, Kind, Role
from core.data.conditions import Condition, describe_all
from core.demo.population import people
from core.errors import UserError
from core.rules.confirmation import held_out
from core.rules.settings import Settings
from core.workspace import jobs
from core.workspace.viewer import Viewer
from tests.support import meets, quiet, simulated_patients, table_of

OLD, HEAVY = Condition(column="age", op=">", value=60), Condition(column="bmi", op=">", value=30)
SMOKER = Condition(column="smoker", op="=", value="yes")


def covered(frame, conditions):
    return meets(frame, [condition.model_dump() for condition in conditions])


def listed(study, short=True, **asked):
    query = Query(**asked)
    return confirm(study, query, search_half(study, query), short=short)


def test_the_short_list_folds_rules_of_nearly_the_same_people(clinic, patients):
    study, settings = clinic.study("clinic"), Settings(min_support=0.2, min_improvement=0.02)
    searched = patients[patients["ill"].notna() & ~held_out(patients["id"])]

    def likeness(*rules):
        a, b = (covered(searched, rule) for rule in rules)
        return (a & b).sum() / (a | b).sum()

    short, every = (listed(study, short, settings=settings).rules for short in (True, False))
    assert len(short) <= 10 < len(every)
    assert all(likeness(a.conditions, b.conditions) < 0.6 for a, b in combinations(short, 2))
    folded = [likeness(rule.conditions, other) for rule in short for other in rule.alike]
    assert min(folded) >= 0.6
    assert len({frozenset(rule.conditions) for rule in every}) == len(every)


@pytest.mark.parametrize("method", ["hotspot", "exact"])
def test_any_class_variables_and_lengths_can_be_asked_for(clinic, patients, method):
    settings = Settings(
        method=method, columns=("BMI", "age", "practice"), min_length=2, min_support=0.1, min_improvement=0.01
    )
    rules = listed(clinic.study("clinic"), target=Target(level="0"), settings=settings).rules
    assert rules
    for rule in rules:
        assert len(rule.conditions) >= 2
        assert {condition.column for condition in rule.conditions} <= {"age", "bmi", "practice"}
        assert rule.cover.hits == (patients["ill"][covered(patients, rule.conditions)] == 0).sum()


@pytest.mark.parametrize("method", ["hotspot", "exact"])
@pytest.mark.parametrize(
    ("strict", "named"),
    [
        ({"min_support": 5_000}, "least count"),
        ({"min_improvement": 20}, "improvement"),
        ({"min_length": 3, "min_improvement": 0.6}, "least length"),
        ({"columns": ("sex",), "min_improvement": 0.5}, "every predictor"),
        ({"min_support": 10**6, "min_improvement": 500}, "Drop every limit"),
    ],
)
def test_an_empty_result_names_a_setting_to_relax_and_that_works(clinic, method, strict, named):
    study = clinic.study("clinic")
    search = search_half(study, Query(settings=Settings(method=method, **strict)))
    assert not search.found
    assert any(named in remedy.text for remedy in search.remedies)
    assert all(search_half(study, Query(settings=remedy.settings)).found for remedy in search.remedies)


def test_a_column_that_was_left_out_cannot_be_searched(clinic):
    with pytest.raises(UserError, match="'ill' is no predictor"):
        search_half(clinic.study("clinic"), Query(settings=Settings(columns=("ill",))))


def test_the_planted_group_is_among_what_an_additive_model_misses(scope):
    kept = [
        "patient_id",
        "age",
        "sex",
        "bmi",
        "waist",
        "hdl",
        "systolic_bp",
        "smoker",
        "family_history",
        "diabetes",
    ]
    frame = people(60_000, seed=3)[kept]
    study = scope.add_version("s", table_of(frame, outcome="diabetes"), source="")
    planted = ((frame["sex"] == "F") & (frame["age"] > 52) & (frame["waist"] > 104)).to_numpy()
    rules = listed(study, target=Target(model="logistic")).rules[:3]
    masks = [covered(frame, rule.conditions) for rule in rules]
    likeness = [(mask & planted).sum() / (mask | planted).sum() for mask in masks]
    found = rules[np.argmax(likeness)]
    assert max(likeness) > 0.85
    assert found.verdict == "confirmed"
    assert found.cover.hits > 1.1 * found.cover.expected


def test_a_rule_is_counted_step_by_step_and_by_class_with_the_unlabelled(clinic, patients):
    study, women = clinic.study("clinic"), Cohort(conditions=(Condition(column="sex", op="=", value="F"),))
    found, frame = inspect(study, women, CASES, (OLD, HEAVY)), patients[patients["sex"] == "F"]
    steps = [frame["ill"], frame["ill"][frame["age"] > 60], frame["ill"][covered(frame, (OLD, HEAVY))]]
    assert [(step.covered, step.hits) for step in found.steps] == [(ill.count(), ill.sum()) for ill in steps]
    for counts, ill in ((found.in_cohort, steps[0]), (found.in_rule, steps[2])):
        assert counts == ((ill == 0).sum(), ill.sum(), ill.isna().sum())
    nobody = inspect(study, women, CASES, (Condition(column="age", op=">", value=200),)).steps[-1]
    assert (nobody.confidence, nobody.lift, nobody.odds_ratio, nobody.coverage) == (None, None, None, 0)
    assert next_condition(study, women, CASES, (OLD,), "smoker") == SMOKER


def test_a_histogram_has_scotts_width_for_the_rules_own_people(clinic, patients):
    ages = patients["age"][covered(patients, (HEAVY, SMOKER))]
    found = histogram(clinic.study("clinic"), EVERYONE, (HEAVY, SMOKER), "age")
    scott = 3.49 * ages.std(ddof=0) * len(ages) ** (-1 / 3)
    width = min(step for step in (1, 2, 5, 10, 20, 50) if step >= scott)
    assert set(np.diff(found.centres)) == {width}
    assert np.sum(found.counts[0], axis=0).tolist() == np.bincount(ages // width)[20 // width :].tolist()


def test_overlap_counts_each_pair_each_rule_alone_and_all_together(clinic, patients):
    rules, known = [(OLD,), (HEAVY,), (OLD, SMOKER)], patients[patients["ill"].notna()]
    found, masks = (
        overlap(clinic.study("clinic"), EVERYONE, CASES, rules),
        np.array([covered(known, r) for r in rules]),
    )
    assert np.array_equal(found.shared, masks.astype(int) @ masks.T)
    assert [alone.covered for alone in found.alone] == (masks & (masks.sum(axis=0) == 1)).sum(axis=1).tolist()
    assert (found.together.covered, found.together.hits) == (
        masks.any(axis=0).sum(),
        known["ill"][masks.any(axis=0)].sum(),
    )
    assert found.people == ((patients["age"] > 60) | (patients["bmi"] > 30)).sum()


def test_the_two_ends_of_a_range_are_said_together_and_ordered_levels_are_named(clinic):
    columns = [c.model_copy(update={"unit": "years"}) for c in clinic.study("clinic").schema.columns]
    rule = (Condition(column="age", op="<=", value=70), SMOKER, OLD)
    assert describe_all(rule, columns) == "Smoker is yes and Age over 60, up to 70 years"
    effort = Column(
        name="e",
        kind=Kind.CATEGORY,
        role=Role.PREDICTOR,
        label="Effort",
        levels=("hard", "some", "none"),
        ordered=True,
    )
    assert describe_all([Condition(column="e", op=">", value="hard")], [effort]) == "Effort is some or none"


def tried_on(scope, first, second, rules=((OLD, HEAVY),), cohort=EVERYONE):
    ours, theirs = (
        scope.add_version(name, table_of(frame, outcome="ill"), source="")
        for name, frame in (("a", first), ("b", second))
    )
    return replicate(ours, cohort, CASES, rules, theirs)


def test_rules_are_tried_on_another_study_though_its_ids_and_spellings_collide(scope, patients):
    other = simulated_patients(900, seed=5)
    spelt = other.rename(columns={"age": "AGE"}).assign(smoker=other["smoker"].str.upper())
    idle, women = Condition(column="region", op="=", value="EU"), Condition(column="sex", op="=", value="F")
    found = tried_on(scope, patients, spelt, [(OLD, SMOKER), (idle,)], Cohort(conditions=(women,)))
    ill = other["ill"][covered(other, (OLD, SMOKER, women))]
    assert (found.replicas[0].cover.covered, found.replicas[0].cover.hits) == (ill.count(), ill.sum())
    assert [replica.verdict for replica in found.replicas] == ["confirmed", "unconfirmed"]
    assert found.in_both == 0


@pytest.mark.parametrize("dropped", [["phone"], ["phone", "id"]])
def test_people_of_both_studies_cannot_confirm_their_own_rules(scope, patients, dropped):
    frame = patients.drop(columns=dropped)
    found = tried_on(scope, frame[:1_000], frame[600:].sample(frac=1, random_state=0))
    assert found.in_both == pytest.approx(frame["ill"][600:1_000].count(), abs=3)
    with pytest.raises(UserError, match="all in this study too"):
        tried_on(scope, frame, frame[:300])


@pytest.mark.parametrize(
    "change",
    [
        lambda f: f.assign(id=f["id"].str.lstrip("0").replace("", "0"), age=f["age"] + 1),
        lambda f: f.assign(id="p" + f["id"], sex=f["sex"].str.lower()),
        lambda f: f.drop(columns="id").assign(bmi=f["bmi"].astype("float32").astype(float)),
    ],
)
def test_a_copy_is_recognised_through_small_changes(scope, patients, change):
    frame = patients.drop(columns="phone")
    with pytest.raises(UserError, match="all in this study too"):
        tried_on(scope, frame, change(frame))


@pytest.mark.parametrize("kept", [["id", "age", "sex", "bmi", "waist"], ["age", "sex", "smoker", "region"]])
def test_strangers_are_kept_though_sorted_alike_or_with_equal_values(scope, kept):
    first, second = (
        simulated_patients(400, seed).sort_values("sex").assign(id=range(400)) for seed in (1, 2)
    )
    assert tried_on(scope, first[[*kept, "ill"]], second[[*kept, "ill"]], [(OLD,)]).in_both == 0


def test_each_cell_that_a_model_gets_wrong_is_listed_and_so_is_a_cohort_that_is_wrong_throughout(scope):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(["u", "v"], 4_000) for name in "ab"}).assign(
        x=rng.integers(0, 99, 4_000)
    )
    frame["ill"] = rng.random(4_000) < np.where(frame["a"] == frame["b"], 0.4, 0.1)
    study, target = (
        scope.add_version("s", table_of(frame, outcome="ill"), source=""),
        Target(model="logistic"),
    )
    found = listed(study, target=target)
    cells = {
        frozenset((c.column, c.value) for c in r.conditions) for r in found.rules if r.verdict == "confirmed"
    }
    assert cells >= {frozenset([("a", a), ("b", b)]) for a in "uv" for b in "uv"}
    assert "agrees" in found.overall
    one_cell = Cohort(conditions=tuple(Condition(column=name, op="=", value="u") for name in "ab"))
    assert "too low" in listed(study, target=target, cohort=one_cell).overall


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda f: f.drop(columns="bmi"), "no column for BMI"),
        (lambda f: f.assign(age=f["age"] * 12), "units"),
    ],
)
def test_a_rule_that_cannot_be_tried_says_why(scope, patients, change, cause):
    found = tried_on(scope, patients, change(simulated_patients(500, seed=5)), [(OLD, HEAVY), (SMOKER,)])
    assert cause in found.replicas[0].problem
    assert found.replicas[1].cover.covered > 50


def test_rules_of_one_survey_hold_in_the_next(reference, scope):
    frames = [
        pd.read_csv(reference / "studies" / f"nhanes_{years}.csv") for years in ("2015_2016", "2017_2018")
    ]
    first, second = (
        scope.add_version(
            name,
            table_of(frame.drop(columns=["hba1c", "undiagnosed_diabetes"]), outcome="diabetes"),
            source="",
        )
        for name, frame in zip("ab", frames, strict=True)
    )
    rules = [rule.conditions for rule in confirmed_rules(first, EVERYONE).rules]
    found = replicate(first, EVERYONE, CASES, rules, second)
    assert [r.cover.hits for r in found.replicas] == [
        frames[1]["diabetes"][covered(frames[1], r)].sum() for r in rules
    ]
    assert [replica.verdict for replica in found.replicas] == ["confirmed"] * 10


def test_a_slow_search_is_left_to_a_job_that_keeps_to_the_viewers_people(clinic, patients, monkeypatch):
    study = replace(clinic.study("clinic"), viewer=Viewer(practices=("North",)))
    query = Query(settings=Settings(method="exact", bins=5))
    monkeypatch.setattr(lengthy, "AT_ONCE_SECONDS", -1)
    SEARCH.attempt(study, query)
    assert SEARCH.read(study, query) is None
    jobs.enqueue(study, SEARCH.task, SEARCH.arguments(study, query))
    worker.run(study.workspace, jobs.claim(study.workspace))
    north = patients[(patients["practice"] == "North") & ~held_out(patients["id"])]
    best = SEARCH.read(study, query).found[0]
    assert best.quality == pytest.approx(north["ill"][covered(north, best.conditions)].mean())
    assert SEARCH.read(study.whole, query) is None


def test_an_answer_that_needs_no_model_outlives_training(scope, patients):
    study = scope.add_version("s", table_of(patients[["age", "bmi", "ill"]], outcome="ill"), source="")
    SEARCH.attempt(study, Query())
    before = SEARCH.read(study, Query())
    train(study, quiet)
    assert before.found
    assert SEARCH.read(study, Query()) == before
