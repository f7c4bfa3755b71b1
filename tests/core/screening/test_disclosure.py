import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.screening.disclosure import Cells, bins, curve, rounded, share


def test_small_counts_are_redacted_and_the_rest_rounded():
    counts = (0, 1, 10, 11, 12, 13, 17, 18, 1_002)
    assert list(map(rounded, counts)) == [0, None, None, 10, 10, 15, 15, 20, 1_000]
    assert share(13, 88).value == 15 / 105
    assert share(3, 500) is share(500, 3) is None
    cells = Cells.of(np.arange(100) < 24, np.arange(100) >= 7)
    assert cells == Cells(tp=15, fp=75, fn=None, tn=0)
    assert (cells.rates["sensitivity"], cells.rates["ppv"].value) == (None, 15 / 90)


@given(st.integers(0, 3_000), st.floats(0.3, 8), st.integers(0, 99))
def test_curves_come_from_rounded_counts_and_from_nobodys_own_risk(people, skew, seed):
    rng = np.random.default_rng(seed)
    risk = rng.random(people) ** skew
    case = rng.random(people) < risk
    found = bins(case, risk)
    for own, high in zip(found, [*(b.low for b in found[1:]), 2], strict=False):
        inside = case[(risk >= own.low) & (risk < high)]
        assert min(inside.sum(), (~inside).sum()) > 10
        assert own.observed.count == 5 * round(inside.sum() / 5)
        assert own.observed.total % 5 == 0
        assert own.low not in risk
    for point in curve(case, risk):
        at = point.threshold
        tp, fp, ill, well = (
            5 * round(m.sum() / 5) for m in (case[risk >= at], ~case[risk >= at], case, ~case)
        )
        assert point.benefit == pytest.approx((tp - fp * at / (1 - at)) / (ill + well))
