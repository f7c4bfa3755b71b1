import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix

from core import phrasing
from core.evaluation.confusion import Confusion, sweep
from core.evaluation.rates import Rate
from core.evaluation.thresholds import for_capacity, for_sensitivity, slider_stops, suggested_stop
from tests.support import table_of

N = 30
OUTCOMES = np.array(["1", "0", "0", "", "0"] * (N // 5))
PEOPLE = table_of(pd.DataFrame({"x": np.arange(N) % 7, "y": OUTCOMES}), outcome="y")

# Few distinct risks, so that ties are the rule.
tied_risks = st.lists(st.integers(1, 9).map(lambda k: k / 10), min_size=N, max_size=N).map(np.array)
masks = st.lists(st.booleans(), min_size=N, max_size=N).map(np.array)


@given(tied_risks, masks)
def test_counts_at_every_stop_are_scikit_learns(risk, among):
    among[0] = True
    known, unknown = among & (OUTCOMES != ""), among & (OUTCOMES == "")
    for counts in sweep(PEOPLE, risk, among, np.arange(11) / 10):
        flagged = risk >= counts.threshold
        matrix = confusion_matrix(OUTCOMES[known] == "1", flagged[known], labels=[False, True])
        assert [counts.tn, counts.fp, counts.fn, counts.tp] == matrix.ravel().tolist()
        assert (counts.callable, counts.to_call) == (unknown.sum(), (unknown & flagged).sum())
        assert counts.expected_cases == pytest.approx(risk[unknown & flagged].sum())


@given(tied_risks, masks, st.integers(0, N))
def test_a_capacity_is_the_lowest_threshold_within_it(risk, callable_, capacity):
    threshold = for_capacity(risk, callable_, capacity)
    assert (risk[callable_] >= threshold).sum() <= capacity
    assert all((risk[callable_] >= lower).sum() > capacity for lower in risk[risk < threshold])


@given(tied_risks, st.integers(1, 100))
def test_a_sensitivity_is_the_highest_threshold_that_reaches_it(risk, percent):
    threshold = for_sensitivity(risk, percent / 100)
    assert 100 * (risk >= threshold).sum() >= percent * N > 100 * (risk > threshold).sum()


@pytest.mark.parametrize("prevalence", [1e-5, 0.002, 0.05, 0.5, 0.9])
def test_stops_span_the_risks_are_what_they_read_as_and_never_suggest_a_half(prevalence):
    risk = np.array([1e-6, 0.6, 0.97])
    stops = slider_stops(risk, prevalence)
    assert stops[0] == 0 < risk.max() < stops[-1]
    assert len(stops) <= 500
    assert [float(phrasing.threshold(stop).replace("%", "e-2")) for stop in stops] == stops.tolist()
    assert stops[suggested_stop(stops, risk[1:], prevalence)] <= min(prevalence, 0.49)


@pytest.mark.parametrize(("count", "total"), [(0, 5), (3, 4), (799, 994), (7, 7)])
def test_intervals_are_wilsons(count, total):
    assert Rate(count=count, total=total).interval == pytest.approx(
        binomtest(count, total).proportion_ci(method="wilson")
    )


@given(st.integers(10, 1_000_000), st.floats(0.01, 0.99))
def test_a_rate_as_shown_lies_within_its_interval_as_shown(total, share):
    rate = Rate(count=round(share * total), total=total)
    low, high = phrasing.percent_range(rate.interval).removesuffix("%").split("–")
    assert float(low) <= float(phrasing.percent(rate.value).removesuffix("%")) <= float(high)


def test_an_undefined_rate_is_not_zero():
    counts = Confusion(threshold=0.9, tp=0, fp=0, fn=2, tn=5, callable=0, to_call=0, expected_cases=0)
    assert [phrasing.percent(rate.value) for rate in counts.rates.values()] == [
        "0.0%",
        "100.0%",
        "not defined",
        "71.4%",
    ]
    assert counts.sentence == "At 90%, you flag 0 of 7 people and find 0 of 2 cases."
