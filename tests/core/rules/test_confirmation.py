import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from core.analysis.rules import confirmed_rules
from core.data.cohort import EVERYONE, Cohort, Region
from core.rules.confirmation import adjusted_p_values, held_out
from core.rules.hotspot import Settings
from core.rules.measures import Cover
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
    assert adjusted_p_values(covers) == pytest.approx([2 * middle, max(high, 2 * middle), 3 * low])


def test_counts_cover_the_whole_cohort_and_the_check_only_the_held_out(clinic, patients):
    rules = confirmed_rules(clinic.study("clinic"), EVERYONE, Settings()).rules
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
        confirmed_rules(
            scope.add_version("s", table_of(frame, outcome="ill"), source=""), EVERYONE, Settings()
        ).rules
        for frame in (patients, flipped)
    )
    assert {rule.conditions for rule in before} == {rule.conditions for rule in after} != set()
    assert {rule.verdict for rule in after} == {"unconfirmed"}


def test_shuffled_outcomes_are_rarely_confirmed(scope):
    frame, rng = simulated_patients(400), np.random.default_rng(0)
    listed = confirming = 0
    for _ in range(30):
        shuffled = frame.assign(ill=pd.Series(rng.permutation(frame["ill"].array)))
        study = scope.add_version("s", table_of(shuffled, outcome="ill"), source="")
        rules = confirmed_rules(study, EVERYONE, Settings()).rules
        listed += len(rules)
        confirming += any(rule.verdict == "confirmed" for rule in rules)
    assert listed > 150
    assert confirming <= 4  # 5% of 30 runs, allowing for chance


@pytest.mark.parametrize(("projection", "verdict"), [("pca", "confirmed"), ("lda", "exploratory")])
def test_a_lasso_on_the_discriminant_has_seen_the_held_out_outcomes(clinic, projection, verdict):
    cohort = Cohort(region=Region(projection=projection, corners=((-50, -50), (50, -50), (0, 50))))
    assert confirmed_rules(clinic.study("clinic"), cohort, Settings()).rules[0].verdict == verdict
