import numpy as np
import pandas as pd
import pytest
from dcurves import dca
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, confusion_matrix, precision_score, recall_score

from core import phrasing
from core.evaluation.bands import tenths
from core.evaluation.confusion import Confusion, sweep
from core.evaluation.rates import Rate
from core.evaluation.thresholds import (
    for_capacity,
    for_cost,
    for_sensitivity,
    for_specificity,
    slider_stops,
    suggested_stop,
)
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
    for counts in sweep(PEOPLE, risk, among, np.append(np.arange(11) / 10, 0.45)):
        flagged = risk >= counts.threshold
        matrix = confusion_matrix(OUTCOMES[known] == "1", flagged[known], labels=[False, True])
        assert [counts.tn, counts.fp, counts.fn, counts.tp] == matrix.ravel().tolist()
        assert (counts.callable, counts.to_call) == (unknown.sum(), (unknown & flagged).sum())
        assert counts.expected_cases == pytest.approx(risk[unknown & flagged].sum())


@settings(max_examples=15)
@given(tied_risks, st.integers(0, 10))
def test_rates_are_scikit_learns(risk, tenth):
    known = OUTCOMES != ""
    (counts,) = sweep(PEOPLE, risk, known, np.array([tenth / 10]))
    y, flagged = OUTCOMES[known] == "1", risk[known] >= tenth / 10
    wanted = {
        "sensitivity": recall_score(y, flagged),
        "specificity": recall_score(~y, ~flagged),
        "ppv": precision_score(y, flagged, zero_division=np.nan),
        "npv": precision_score(~y, ~flagged, zero_division=np.nan),
        "flagged": flagged.mean(),
        "accuracy": accuracy_score(y, flagged),
        "do_nothing_accuracy": accuracy_score(y, 0 * y),
    }
    assert {name: rate.value for name, rate in counts.rates.items()} == pytest.approx(
        {name: None if np.isnan(value) else value for name, value in wanted.items()}
    )
    if counts.tp:
        needed, low, high = counts.number_needed
        assert low - 1e-9 <= needed == pytest.approx(1 / wanted["ppv"])
        assert needed < high


@settings(max_examples=25)
@given(tied_risks)
def test_net_benefit_is_dcurves(risk):
    known, thresholds = OUTCOMES != "", np.arange(20) / 20
    data = pd.DataFrame({"y": (OUTCOMES[known] == "1").astype(int), "risk": risk[known]})
    wanted = dca(data, "y", ["risk"], thresholds=thresholds).set_index("model")["net_benefit"]
    found = sweep(PEOPLE, risk, known, thresholds)
    assert [counts.net_benefit for counts in found] == pytest.approx(wanted["risk"].tolist())
    assert [counts.net_benefit_of_all for counts in found] == pytest.approx(wanted["all"].tolist())


@given(st.lists(st.integers(0, 10**6), min_size=4, max_size=4).filter(any))
def test_the_thousand_people_add_up_and_are_each_within_one_of_their_share(cells):
    cells = dict(zip(("tp", "fn", "fp", "tn"), cells, strict=True))
    shown = Confusion(threshold=0.5, **cells, callable=0, to_call=0, expected_cases=0).per_thousand
    assert sum(shown.values()) == 1_000
    assert shown == pytest.approx({k: 1_000 * n / sum(cells.values()) for k, n in cells.items()}, abs=1)


@given(tied_risks, masks)
def test_tenths_hold_everyone_once_and_never_split_a_tie(risk, case):
    found = tenths(risk, OUTCOMES != "", case & (OUTCOMES != ""))
    for band in found:
        inside = (risk >= band.low) & (risk < (band.high or 2))
        known = inside & (OUTCOMES != "")
        assert (band.people, band.observed) == (
            inside.sum(),
            Rate(count=case[known].sum(), total=known.sum()),
        )
        assert band.expected == (pytest.approx(risk[known].mean()) if known.any() else None)
    assert sum(band.people for band in found) == N


@given(tied_risks, masks.filter(any), st.integers(0, 100))
def test_a_specificity_is_the_lowest_threshold_that_reaches_it(risk, non_case, percent):
    def reaches(threshold):
        return 100 * (risk[non_case] < threshold).sum() >= percent * non_case.sum()

    threshold = for_specificity(risk, non_case, percent / 100)
    assert reaches(threshold)
    assert not any(reaches(lower) for lower in risk[risk < threshold])


@given(tied_risks, st.floats(0.1, 50))
def test_a_cost_gives_the_threshold_of_least_expected_harm(risk, miss):
    def harm(threshold):
        return np.where(risk >= threshold, 1 - risk, miss * risk).sum()

    assert harm(for_cost(miss)) == pytest.approx(min(map(harm, np.arange(11) / 10)))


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
    assert [phrasing.percent(rate.value) for rate in counts.rates.values()][:4] == [
        "0.0%",
        "100.0%",
        "not defined",
        "71.4%",
    ]
    assert counts.number_needed is None
    assert counts.sentence == "At 90%, you flag 0 of 7 people and find 0 of 2 cases."
