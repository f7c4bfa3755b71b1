from functools import reduce

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from core.analysis.labs import groups
from core.analysis.labs.groups import holdings
from core.analysis.rules.listing import confirm, confirmed_rules
from core.analysis.rules.query import Query
from core.analysis.rules.searching import search_half
from core.analysis.rules.target import CASES, Ground
from core.data.cohort import EVERYONE, Cohort, Region
from core.data.table import Table
from core.rules.confirmation import against_the_model, against_the_rest, held_out, holm
from core.rules.measures import Cover
from core.rules.settings import Settings
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from tests.support import meets, simulated_patients, table_of


def test_measures_match_the_worked_example():
    cover = Cover(people=10, cases=4, covered=4, hits=3)
    measures = (cover.coverage, cover.support, cover.confidence, cover.wracc, cover.odds_ratio, cover.lift)
    assert measures == pytest.approx((0.4, 0.3, 0.75, 0.14, 15, 1.875))
    assert Cover(people=10, cases=4, covered=3, hits=3).odds_ratio == pytest.approx(3.5 * 6.5 / (0.5 * 1.5))


def test_p_values_are_fishers_with_holms_correction():
    low, middle, high = (
        fisher_exact([[k, 20 - k], [30 - k, 50 + k]], alternative="greater").pvalue for k in (13, 10, 9)
    )
    covers = [Cover(people=100, cases=30, covered=20, hits=k) for k in (10, 9, 13)]
    assert holm(list(map(against_the_rest, covers))) == pytest.approx(
        [2 * middle, max(high, 2 * middle), 3 * low]
    )


def test_copies_of_a_row_are_never_on_both_sides_of_a_split(scope):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(600, 8)).round(2)).add_prefix("x").assign(ill=rng.random(600) < 0.5)
    study = scope.add_version("s", table_of(pd.concat([noise] * 4), outcome="ill"), source="simulated")
    unseen = Ground.of(study, EVERYONE, CASES).unseen.among
    for split in (unseen, holdings(study, groups.Query(tests=("x0",))).part):
        assert (split.reshape(4, -1) == split[:600]).all()
        assert np.ptp(split.astype(int))


def test_counts_cover_the_whole_cohort_and_the_check_only_the_held_out(clinic, patients):
    rules = confirmed_rules(clinic.study("clinic"), EVERYONE).rules
    known = patients[patients["ill"].notna()]
    held = held_out(known["id"])
    assert rules[0].verdict == "confirmed"
    for rule in rules:
        covers = meets(known, [condition.model_dump() for condition in rule.conditions])
        assert (rule.cover.covered, rule.cover.hits) == (covers.sum(), known["ill"][covers].sum())
        assert (rule.held_out.covered, rule.held_out.hits) == (
            (covers & held).sum(),
            known["ill"][covers & held].sum(),
        )


def test_held_out_outcomes_have_no_say_in_which_rules_are_listed(scope, patients):
    flipped = patients.assign(ill=patients["ill"].mask(held_out(patients["id"]), 1 - patients["ill"]))
    before, after = (
        confirmed_rules(scope.add_version("s", table_of(frame, outcome="ill"), source=""), EVERYONE).rules
        for frame in (patients, flipped)
    )
    assert {rule.conditions for rule in before} == {rule.conditions for rule in after} != set()
    assert {rule.verdict for rule in after} == {"unconfirmed"}


@pytest.fixture(scope="module")
def shuffles(tmp_path_factory):
    """Studies that differ only in a shuffle of the outcome."""
    scope = Scope(Workspace(tmp_path_factory.mktemp("shuffles"), create=True))
    table, rng = table_of(simulated_patients(400), outcome="ill"), np.random.default_rng(0)
    tables = (
        Table.of(table.schema, table.frame.assign(ill=table.frame["ill"].array[rng.permutation(400)]))
        for _ in range(100)
    )
    return [scope.add_version("s", shuffled, source="") for shuffled in tables]


@pytest.mark.parametrize(
    ("settings", "short"),
    [(Settings(), True), (Settings(method="exact", min_support=0.1), True), (Settings(branching=5), False)],
)
def test_shuffled_outcomes_are_rarely_confirmed(shuffles, settings, short):
    query = Query(settings=settings)
    lists = [confirm(study, query, search_half(study, query), short=short).rules for study in shuffles]
    assert sum(map(len, lists)) > 500
    assert sum(any(rule.verdict == "confirmed" for rule in rules) for rules in lists) <= 5


def test_the_test_of_a_model_is_no_bolder_than_the_exact_one():
    risks = np.random.default_rng(0).uniform(0.02, 0.6, 40)
    exact = reduce(np.convolve, ([1 - risk, risk] for risk in risks))
    for hits in (2, 6, 18, 25):
        fewer = hits < risks.sum()
        p = against_the_model(
            Cover(people=99, cases=50, covered=40, hits=hits, expected=risks.sum()), fewer=fewer
        )
        assert 1 <= p / (exact[: hits + 1] if fewer else exact[hits:]).sum() < 5


@pytest.mark.parametrize(("projection", "verdict"), [("pca", "confirmed"), ("lda", "exploratory")])
def test_a_lasso_on_the_discriminant_has_seen_the_held_out_outcomes(clinic, projection, verdict):
    cohort = Cohort(region=Region(projection=projection, corners=((-50, -50), (50, -50), (0, 50))))
    assert confirmed_rules(clinic.study("clinic"), cohort).rules[0].verdict == verdict
