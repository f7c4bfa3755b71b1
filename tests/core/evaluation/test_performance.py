import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score
from statsmodels.api import Logit, add_constant

from core.evaluation.performance import Ranking, measure

MEASURES = ("auroc", "average_precision", "log_loss", "calibration_slope")


def drawn(n, seed):
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-1.5, 1.2, n)
    return rng.random(n) < expit(log_odds), expit(log_odds), expit(log_odds + rng.normal(0, 1, n))


@given(st.lists(st.tuples(st.booleans(), st.integers(1, 9)), min_size=2, max_size=40))
def test_measures_of_tied_risks_are_scikit_learns(rows):
    case, tenths = map(np.array, zip(*rows, (True, 3), (False, 5), strict=True))
    found = measure(case, tenths / 10)
    assert found.auroc.value == pytest.approx(roc_auc_score(case, tenths))
    assert found.average_precision.value == pytest.approx(average_precision_score(case, tenths))
    assert found.log_loss.value == pytest.approx(log_loss(case, tenths / 10))


@pytest.mark.parametrize("stretch", [0.1, 1, 6])
def test_the_slope_and_its_interval_are_those_of_statsmodels(stretch):
    case, risk, _ = drawn(800, 0)
    risk = expit(stretch * (logit(risk) + 1.5))
    fit = Logit(case, add_constant(logit(risk))).fit(disp=False, cov_type="HC0")
    found = measure(case, risk).calibration_slope
    assert (found.value, *found.interval) == pytest.approx((fit.params[1], *fit.conf_int()[1]), rel=1e-4)


def test_a_slope_that_does_not_exist_is_not_a_number():
    case = np.arange(20) < 5
    assert measure(case, np.full(20, 0.25)).calibration_slope is None
    assert measure(case, np.where(case, 0.9, 0.1)).calibration_slope is None


def test_intervals_hold_the_truth_nineteen_times_in_twenty():
    def estimates(n, seed):
        case, risk, worse = drawn(n, seed)
        found = measure(case, risk, beside=Ranking.of(case, worse))
        return [getattr(found, name) for name in (*MEASURES, "auroc_gain")]

    truths = [estimate.value for estimate in estimates(400_000, 0)]
    held = [
        [
            e.interval[0] <= truth <= e.interval[1]
            for e, truth in zip(estimates(600, seed), truths, strict=True)
        ]
        for seed in range(1, 1_501)
    ]
    assert np.mean(held, axis=0) == pytest.approx([0.95] * 5, abs=0.025)


def test_repeating_a_persons_row_narrows_no_interval():
    case, risk, _ = drawn(300, 1)
    once, often = measure(case, risk), measure(case.repeat(4), risk.repeat(4), np.arange(300).repeat(4))
    for name in MEASURES:
        assert getattr(often, name).interval == pytest.approx(getattr(once, name).interval)


def test_a_tie_at_the_edge_counts_in_proportion():
    ranking = Ranking.of(np.array([1, 1, 0, 0, 0, 1, 0], dtype=bool), np.array([9, 5, 5, 5, 5, 5, 1]))
    assert ranking.cases_in_top(3.5) == 1 + 2 * 2.5 / 5
    assert [ranking.false_alarms_to_find(cases) for cases in range(4)] == [0, 0, 1.5, 3]
