"""From a FHIR or OMOP export to a study, a model and today's list."""

from collections import Counter
from datetime import date, timedelta

import pandas as pd
import pytest

from core.analysis.labs.tests import lab_tests
from tests.exports import (
    DIABETES,
    HYPERTENSION,
    expected,
    omop_tables,
    population,
    write_bulk,
    write_bundles,
    write_omop,
)
from tests.support import read_csv

PEOPLE = list(population(300))
FRAMING = ("--outcome", DIABETES, "--index-date", "2018-01-01", "--horizon", "4y")
WRITERS = {
    "bulk": write_bulk,
    "bundles.zip": write_bundles,
    "omop": lambda path, people: write_omop(path, omop_tables(people)),
}


@pytest.fixture
def run(riskmap, scope, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RISKMAP_WORKSPACE", str(scope.workspace.root))
    return riskmap


def assert_holds(study, wanted):
    rows = study.rows
    names = {
        study.schema.outcome.column: "outcome",
        rows.frame.filter(like="had_").columns[0]: "hypertension",
    }
    found = rows.frame.assign(callable=rows.callable).rename(columns=names).set_index("id")[wanted.columns]
    words = ["outcome", "sex", "hypertension"]
    found[words], wanted[words] = (frame[words].astype(object).fillna("?") for frame in (found, wanted))
    pd.testing.assert_frame_equal(found, wanted, check_dtype=False, check_names=False, rtol=1e-6)


@pytest.mark.parametrize("form", WRITERS)
def test_each_form_of_export_gives_the_study_that_plain_python_does(run, scope, tmp_path, form):
    path = WRITERS[form](tmp_path / form, PEOPLE)
    (listed,) = run("conditions", path, "--search", "diab")["conditions"]
    assert (listed["name"], listed["people"]) == (
        "Type 2 diabetes",
        sum(DIABETES in p.conditions for p in PEOPLE),
    )

    found = run("import", path, "--study", "s", *FRAMING)
    wanted, fates = expected(PEOPLE, date(2018, 1, 1), date(2021, 12, 31), stated_periods=form == "omop")
    counts = Counter(found["left_out"] | found["unlabelled"] | found["classes"])
    assert +counts == Counter(fates)
    assert_holds(study := scope.study("s"), wanted)
    assert {c.name for c in study.schema.predictors if "had_" not in c.name} == {
        "age",
        "sex",
        "hba1c",
        "sbp",
        "loinc_2160-0",
    }
    assert {(test.name, test.unit, test.category) for test in lab_tests(study)} >= {
        ("Creatinine", "mg/dL", "Kidney"),
        ("HbA1c", "%", "Glucose"),
    }
    assert list(scope.workspace.drafts_folder.iterdir()) == []


def test_a_team_learns_from_the_past_and_lists_todays_patients(run, scope, tmp_path):
    path = write_bulk(tmp_path / "bulk", PEOPLE)
    recent = ("--outcome", DIABETES, "--index-date", "2023-06-01", "--horizon", "4y")
    assert "Choose an earlier index date" in run("import", path, "--study", "s", *recent, fails=True)
    run("import", path, "--study", "s", *FRAMING)
    assert run("train", "s")["auroc"] > 0.6
    run("calls", "s", "--capacity", 300, "--out", "then.csv")
    gone = {p.id for p in PEOPLE if p.died or DIABETES in p.conditions}
    assert set(read_csv("then.csv")["id"]) == set(scope.study("s").rows.ids) - gone

    run("score", "s", path, "--out", "risks.csv")
    run("refresh", "s", path, "--capacity", 300, "--out", "now.csv")
    index = max(p.visits[-1] for p in PEOPLE) + timedelta(1)
    wanted, _ = expected(PEOPLE, index, date.max - timedelta(1))
    assert_holds(study := scope.study("s"), wanted)
    assert study.version.day == index
    calls, risks = (read_csv(name).set_index("id").sort_index() for name in ("now.csv", "risks.csv"))
    assert calls.index.tolist() == risks.index.tolist() == wanted.index.tolist()
    assert calls["risk"].to_numpy() == pytest.approx(risks["risk"].to_numpy(), abs=1e-4)
    assert calls["name"].tolist() == [f"Simulated Person{key}" for key in calls.index]


def test_a_later_export_has_the_studys_columns_whatever_it_lacks(run, scope, tmp_path):
    run("import", write_bulk(tmp_path / "bulk", PEOPLE), "--study", "s", *FRAMING, "--summary", "max")
    healthy = [p for p in PEOPLE if HYPERTENSION not in p.conditions]
    later = write_bulk(tmp_path / "later", healthy)
    run("refresh", "s", later, "--index-date", "2019-01-01")
    rows = scope.study("s").rows.frame.set_index("id")
    assert set(rows[f"had_snomed_{HYPERTENSION}"]) == {"No"}
    results = pd.DataFrame(
        (p.id, v) for p in healthy for c, day, v in p.results if (c, day.year) == ("4548-4", 2018)
    )
    assert (
        rows["hba1c_max"].dropna().to_dict()
        == results[results[0].isin(rows.index)].groupby(0)[1].max().to_dict()
    )
    (later / "Condition.ndjson").unlink()
    assert "could not be left out" in run("refresh", "s", later, fails=True)


def test_options_that_do_not_fit_the_source_are_refused(run, tmp_path, patients):
    path = write_bulk(tmp_path / "bulk", PEOPLE[:20])
    patients.to_csv("table.csv", index=False)
    run("import", "table.csv", "--study", "t", "--outcome", "ill")
    for words, message in (
        (("import", path, "--study", "s"), "`riskmap conditions` lists them"),
        (("import", path, "--study", "s", *FRAMING[:4]), "--horizon 5y"),
        (("import", path, "--study", "s", *FRAMING[:5], "5"), "such as 90d"),
        (("import", path, "--study", "s", *FRAMING, "--index-date", "01/02/2018"), "such as 2020-01-01"),
        (("import", path, "--study", "s", *FRAMING, "--index-date", "2999-01-01"), "in the future"),
        (
            ("import", "table.csv", "--study", "s", "--horizon", "5y"),
            "--horizon is for a FHIR or OMOP export",
        ),
        (("refresh", "t", path), "was not made from a FHIR or OMOP export"),
        (("import", "--study", "s"), "Give a file"),
    ):
        assert message in run(*words, fails=True)


def test_a_table_can_give_reasons_not_to_call(run, scope, patients):
    reasons = pd.Series(["", "No", "Moved away", "yes"] * 375)
    patients.assign(stop=reasons).to_csv("table.csv", index=False)
    run("import", "table.csv", "--study", "t", "--outcome", "ill", "--not-to-call", "stop")
    wanted = patients["ill"].isna() & reasons.isin(["", "No"])
    assert scope.study("t").rows.callable.tolist() == wanted.tolist()
    patients.to_csv("later.csv", index=False)
    assert "lacks 'stop'" in run("refresh", "t", "later.csv", fails=True)
