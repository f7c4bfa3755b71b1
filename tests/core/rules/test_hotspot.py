import json
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.io import arff

from core.data.columns import Role
from core.errors import UserError
from core.rules import hotspot as module
from core.rules.hotspot import hotspot
from core.rules.ranks import Ranks
from core.rules.settings import Settings
from tests.support import TESTS, table_of


@pytest.mark.parametrize("table", ["diabetes", "heart.h", "hepatitis"])
@pytest.mark.parametrize("setting", ["defaults", "defaults_unbounded", "seed"])
def test_the_command_gives_wekas_lists(reference, riskmap, tmp_path, table, setting):
    weka = json.loads((reference / "hotspot" / f"{table}.{setting}.json").read_text())
    frame = pd.DataFrame(arff.loadarff(reference / "hotspot" / weka["input"])[0])
    frame.map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell).to_csv(
        tmp_path / "t.csv", index=False
    )
    where = ("--workspace", tmp_path / "w")
    riskmap(
        "import",
        tmp_path / "t.csv",
        "--study",
        "s",
        "--outcome",
        weka["target"],
        "--positive",
        weka["target_value"],
        *where,
    )
    options = (
        f"--min-support {weka['support']} --branching {weka['branching']} --max-length {weka['max_length']}"
    )
    found = riskmap(
        "rules", "s", "--all-rows", *options.split(), "--min-improvement", weka["min_improvement"], *where
    )

    def listed(rules, name):
        return [
            (tuple((c[name], c["op"], c["value"]) for c in r["conditions"]), r["covered"], r["hits"])
            for r in rules
        ]

    assert listed(found["rules"], "column") == listed(weka["rules"], "attr")
    assert not any(rule["confirmed"] for rule in found["rules"])


def by_definition(frame, hit, settings):
    """HotSpot as docs/methods.md words it, with masks and exact fractions."""
    least = max(1, math.floor(settings.min_support * hit.sum() + 0.5))
    registered, rules = set(), []

    def grow(rows, conditions):
        def tried(*condition):
            covers = rows & TESTS[condition[1]](frame[condition[0]], condition[2]).to_numpy()
            hits = int((covers & hit).sum())
            return [((Fraction(hits, int(covers.sum())), hits), condition, covers)] if hits >= least else []

        candidates = []
        for name in frame:
            known = frame[name][rows].dropna()
            if frame[name].dtype != float:
                candidates += [c for value in sorted(set(known)) for c in tried(name, "=", value)]
            elif len(known) > least:
                splits = [
                    c for value in sorted(set(known)) for op in ("<=", ">") for c in tried(name, op, value)
                ]
                candidates += [max(splits, key=lambda c: c[0])] if splits else []
        merit, children = hit[rows].mean(), []
        candidates = [c for c in candidates if (float(c[0][0]) - merit) / merit >= settings.min_improvement]
        assume(len({c[0] for c in candidates}) == len(candidates))  # the order of exact ties is Weka's to say
        for _, condition, covers in sorted(candidates, key=lambda c: c[0], reverse=True):
            latest = frozenset({c[0]: c for c in (*conditions, condition)}.values())
            if latest not in registered and len(children) < settings.branching:
                registered.add(latest)
                children.append(((*conditions, condition), covers))
        for child, covers in children:
            rules.append((child, covers.sum(), (covers & hit).sum()))
            if len(child) < settings.max_length:
                grow(covers, child)

    grow(np.ones(len(frame), dtype=bool), ())
    return rules


def random_study(seed, n=150):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"a": rng.integers(0, 9, n) / 2, "b": rng.choice(list("pqr"), n), "c": rng.integers(0, 4, n) * 1.0}
    ).mask(rng.random((n, 3)) < 0.1)
    hit = rng.random(n) < 0.15 + frame["a"].fillna(0).to_numpy() / 10
    hit[:2] = True, False
    return frame, hit, Ranks.of(table_of(frame.assign(y=hit), outcome="y"))


@given(st.integers(0, 10_000), st.sampled_from([0.1, 1 / 3]), st.integers(1, 4), st.sampled_from([0.01, 0.1]))
def test_the_search_follows_its_definition(seed, support, branching, improvement):
    frame, hit, ranks = random_study(seed)
    settings = Settings(min_support=support, branching=branching, min_improvement=improvement)
    found = hotspot(ranks, np.arange(len(hit)), hit, settings)
    ours = [(tuple((c.column, c.op, c.value) for c in r.conditions), r.covered, r.hits) for r in found]
    assert ours == by_definition(frame, hit, settings)


def test_a_runaway_search_stops_with_advice(monkeypatch):
    monkeypatch.setattr(module, "MAX_RULES", 10)
    _, hit, ranks = random_study(0)
    with pytest.raises(UserError, match="over 10 rules"):
        hotspot(ranks, np.arange(len(hit)), hit, Settings(min_support=1, min_improvement=0, max_length=0))


def test_a_column_with_more_values_than_a_short_code_holds_is_ranked_in_full():
    x = np.random.default_rng(0).permutation(70_000) / 7
    frame = pd.DataFrame({"a": x % 2 > 1, "x": x, "y": x > 9_500})
    ranks = Ranks.of(table_of(frame, outcome="y", roles=[("x", Role.PREDICTOR)]))
    (rule,) = hotspot(ranks, np.arange(len(x)), x > 9_500, Settings(max_length=1))
    assert (rule.conditions[0].value, rule.hits) == (9_500, (x > 9_500).sum())
