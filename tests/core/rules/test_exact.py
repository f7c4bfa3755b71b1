import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.cuts import even_cuts
from core.errors import UserError
from core.rules import exact as module
from core.rules import tally
from core.rules.exact import exact
from core.rules.grid import Grid
from core.rules.ranks import Ranks
from core.rules.settings import Settings
from tests.support import meets, table_of


def random_study(seed, n=120):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": rng.integers(0, 30, n) / 2,
            "b": rng.choice(list("pqr"), n),
            "c": rng.integers(0, 3, n) * 1.0,
            "d": rng.normal(size=n).round(2),
        }
    ).mask(rng.random((n, 4)) < 0.1)
    hit = rng.random(n) < 0.15 + 0.4 * frame["a"].between(4, 10) + 0.3 * (
        (frame["b"] == "p") & (frame["d"] > 0)
    )
    return frame, hit.to_numpy(), Ranks.of(table_of(frame.assign(y=hit), outcome="y"))


def brute_force(frame, conditions, quality, asked, enough=lambda _mask: True, signed=False):
    """The quality of the best rule of each form, best first."""
    masks = [meets(frame, [condition.model_dump()]) for condition in conditions]
    rules, best = {(): np.ones(len(frame), dtype=bool)}, {}
    for length in range(1, asked.max_length + 1):
        rules |= {r: rules[r[:-1]] & masks[r[-1]] for r in combinations(range(len(masks)), length)}
    scores = {rule: quality(mask) for rule, mask in rules.items()}
    for rule, score in scores.items():
        way = -1 if signed and score < 0 else 1
        shorter = [way * scores[part] for k in range(len(rule)) for part in combinations(rule, k)]
        improves = all(
            way * score > max(s, 0) and way * score >= s * (1 + asked.min_improvement) for s in shorter
        )
        if len(rule) >= asked.min_length and improves and enough(rules[rule]):
            form = tuple((c.column, c.op, c.op == "=" and c.value) for c in (conditions[k] for k in rule))
            best[form] = max(best.get(form, 0), score, key=abs)
    return sorted(best.values(), key=abs, reverse=True)


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10_000),
    asked=st.builds(
        Settings,
        best_by=st.sampled_from(["confidence", "wracc"]),
        min_support=st.sampled_from([1, 0.1, 1 / 3]),
        min_improvement=st.sampled_from([0, 0.1371]),
        min_length=st.sampled_from([1, 1, 2]),
        max_length=st.sampled_from([3, 3, 3, 2]),
        bins=st.integers(2, 4),
    ),
    kept=st.sampled_from([1, 3, 100]),
)
def test_no_better_rule_is_overlooked_however_much_is_pruned(seed, asked, kept):
    frame, hit, ranks = random_study(seed)
    rows = np.arange(len(hit))

    def quality(mask):
        hits, covered = int((mask & hit).sum()), int(mask.sum())
        if asked.best_by == "wracc":
            return Fraction(hits, len(hit)) - Fraction(covered * int(hit.sum()), len(hit) ** 2)
        return Fraction(hits, max(covered, 1))

    least = asked.min_support if asked.min_support >= 1 else math.floor(asked.min_support * hit.sum() + 0.5)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "KEPT", kept)
        found = exact(ranks, tally.of_hits(rows, hit, asked), asked)
    grid = Grid.of(ranks, rows, asked.bins).conditions
    best = brute_force(frame, grid, quality, asked, lambda mask: (mask & hit).sum() >= least)
    assert [rule.quality for rule in found] == pytest.approx(best[:kept])
    for rule in found:
        assert quality(meets(frame, [c.model_dump() for c in rule.conditions])) == pytest.approx(rule.quality)


@pytest.mark.parametrize("seed", range(5))
def test_the_furthest_departures_from_a_model_are_found_in_both_directions(seed, monkeypatch):
    monkeypatch.setattr(module, "KEPT", 20)
    frame, hit, ranks = random_study(seed)
    rows, asked = np.arange(len(hit)), Settings(bins=4)
    risk = np.random.default_rng(seed).uniform(0.2, 0.5, len(hit))

    def departure(mask):
        return (hit - risk)[mask].sum() / math.sqrt((risk * (1 - risk))[mask].sum() + 2)

    found = [rule.quality for rule in exact(ranks, tally.of_departures(rows, hit, risk, asked), asked)]
    assert found == pytest.approx(
        brute_force(frame, Grid.of(ranks, rows, 4).conditions, departure, asked, signed=True)[:20], rel=1e-5
    )
    assert min(found) < 0 < max(found)


@pytest.mark.parametrize(
    ("counts", "bins", "cuts"),
    [
        ([1] * 12, 3, [3, 7]),
        ([5, 0, 5], 8, [0]),
        ([96, 1, 1, 1, 1], 3, [0]),
        ([1, 1, 1, 1, 96], 3, [3]),
        ([0, 7, 0], 3, []),
    ],
)
def test_cuts_are_as_even_as_ties_allow(counts, bins, cuts):
    assert even_cuts(np.array(counts), bins).tolist() == cuts


@pytest.mark.parametrize(
    ("limit", "asked", "advice"),
    [
        ("MAX_CONDITIONS", Settings(), "fewer bins"),
        ("MAX_STEPS", Settings(), "too long"),
        ("KEPT", Settings(max_length=4), "1, 2 or 3"),
    ],
)
def test_a_search_past_its_limits_is_refused_with_advice(monkeypatch, limit, asked, advice):
    monkeypatch.setattr(module, limit, 5)
    _, hit, ranks = random_study(0)
    with pytest.raises(UserError, match=advice):
        exact(ranks, tally.of_hits(np.arange(len(hit)), hit, asked), asked)
