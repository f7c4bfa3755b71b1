import numpy as np
import pandas as pd
import pytest

from core.demo.population import people
from tests.support import meets, simulated_patients, table_of


@pytest.fixture
def ask(riskmap, clinic):
    return lambda words, *more, **how: riskmap(
        *words.split(), *more, "--workspace", clinic.workspace.root, **how
    )


def test_the_exact_search_lists_true_counts_with_the_best_first(ask, patients):
    known = patients[patients["ill"].notna()]
    rules = ask("rules clinic --method exact --all-rows --bins 20")["rules"]
    for rule in rules:
        ill = known["ill"][meets(known, rule["conditions"])]
        assert (rule["covered"], rule["hits"], rule["confirmed"]) == (len(ill), ill.sum(), False)
        assert rule["hits"] >= round(known["ill"].sum() / 3)
    assert rules[0]["confidence"] == max(rule["confidence"] for rule in rules) > 2 * known["ill"].mean()


@pytest.mark.parametrize(
    "by", ["coverage", "support", "confidence", "sensitivity", "lift", "wracc", "odds_ratio"]
)
def test_rules_sort_by_any_measure_and_are_exported_in_that_order(ask, tmp_path, by):
    rules = ask(f"rules clinic --every --without sex,region --sort {by} --out", tmp_path / "r.csv")["rules"]
    values = [rule[by] for rule in rules]
    assert (
        values == sorted(values, reverse=True) == pytest.approx(pd.read_csv(tmp_path / "r.csv")[by].tolist())
    )
    assert not {c["column"] for rule in rules for c in rule["conditions"]} & {"sex", "region"}


def test_a_models_errors_are_measured_against_the_one_risk(ask, patients, tmp_path):
    ask("score clinic --out", tmp_path / "risks.csv")
    known = patients.assign(risk=pd.read_csv(tmp_path / "risks.csv")["risk"]).dropna(subset="ill")
    rules = ask("rules clinic --errors-of default")["rules"]
    assert [r["expected"] for r in rules] == pytest.approx(
        [known["risk"][meets(known, r["conditions"])].sum() for r in rules]
    )
    assert len(rules) == 10
    assert not any(rule["confirmed"] for rule in rules)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("rules clinic --class 7", "no value '7'"),
        ("rules clinic --use weight", "no column 'weight'"),
        ("rules clinic --use age --without age", "No variable"),
        ("rules clinic --min-length 4", "least length"),
        ("rules clinic --bins 4", "does not use --bins"),
        ("rules clinic --errors-of default --min-support 5", "does not use --min-support"),
        ("rules clinic --errors-of oracle", "no model 'oracle'"),
        ("rules clinic --check-on clinic", "all in this study too"),
        ("patterns clinic --person 7", "leading zeros"),
    ],
)
def test_a_mistake_is_named(ask, words, cause):
    assert cause in ask(words, fails=True)


def test_rules_are_checked_on_another_study(riskmap, scope, patients):
    other = simulated_patients(1_000, seed=9)
    for name, frame in (("a", patients), ("b", other)):
        scope.add_version(name, table_of(frame, outcome="ill"), source="")
    best = riskmap("rules", "a", "--check-on", "b", "--workspace", scope.workspace.root)["rules"][0]
    assert best["other_study"]["cover"]["hits"] == other["ill"][meets(other, best["conditions"])].sum()
    assert best["other_study"]["confirmed"]


def test_patterns_count_everyone_and_score_as_on_the_models_page(ask, patients, tmp_path):
    found = ask("patterns clinic --person 00007 --out", tmp_path / "p.csv")
    assert len(found["patterns"]) == len(pd.read_csv(tmp_path / "p.csv")) >= 3
    for pattern in found["patterns"]:
        ill, share = patients["ill"][meets(patients, pattern["conditions"])], patients["ill"].mean()
        assert (pattern["covered"], pattern["classes"]) == (len(ill), [(ill == 0).sum(), ill.sum()])
        odds = (ill.sum() + share) / ((ill == 0).sum() + 1 - share)
        assert pattern["weight"] == pytest.approx(np.log(odds * (1 - share) / share))
        assert pattern["linked_class"] in (None, "1" if ill.mean() > share else "0")
    lightest = next(p for p in found["patterns"] if [c["op"] for c in p["conditions"]] == ["<=", "<="])
    assert (lightest["recurs"], lightest["linked_class"]) == (5, "0")
    assert found["auroc"] == ask("models clinic --model patterns")["models"][1]["auroc"] > 0.7
    counted = [
        c["column"]
        for match in found["person"]
        if match["counts"]
        for c in {c["column"]: c for c in match["conditions"]}.values()
    ]
    assert sorted(counted) == sorted(
        {"age", "sex", "bmi", "waist", "smoker", "region"} - set(patients.columns[patients.loc[7].isna()])
    )
    assert all(meets(patients, match["conditions"])[7] for match in found["person"])


def test_without_the_outcome_patterns_owe_nothing_to_it(riskmap, scope):
    frame = people(3_000, seed=1)[["age", "sex", "bmi", "waist", "hdl", "systolic_bp", "diabetes"]]
    scope.add_version("a", table_of(frame, outcome="diabetes"), source="")
    shuffled = frame.assign(diabetes=np.roll(frame["diabetes"], 1)).astype({"diabetes": "Int64"})
    shuffled.loc[shuffled["age"] > 40, "diabetes"] = None
    scope.add_version("b", table_of(shuffled, outcome="diabetes"), source="")
    where = ("--workspace", scope.workspace.root)
    first, second = (riskmap("patterns", name, "--no-outcome", *where) for name in "ab")
    assert first == second
    assert first["auroc"] is None
    assert len(first["patterns"]) >= 3
    unlabelled = riskmap("patterns", "b", "--where", "age > 40", *where)
    assert unlabelled == riskmap("patterns", "a", "--where", "age > 40", "--no-outcome", *where)
    assert "Lower the least strength" in riskmap("patterns", "a", "--strength", 0.95, *where)["note"]
