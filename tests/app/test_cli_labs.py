"""Long tables in through `riskmap labs`. The answers come from pandas."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.demo.population import LABS, long_labs, people
from core.reading import blocks, lines
from core.workspace.folder import Workspace
from core.workspace.scope import Scope

INDEX = pd.Timestamp("2025-10-01")


@pytest.fixture(scope="module")
def population():
    table = people(400, seed=4)
    seen = INDEX + pd.to_timedelta(np.arange(400) % 60, "D")
    return table[["patient_id", "age", "aki"]].assign(seen=seen), long_labs(table, seed=4)


@pytest.fixture
def run(riskmap, population, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RISKMAP_WORKSPACE", str(tmp_path / "w"))
    monkeypatch.setattr(blocks, "ROWS_A_BLOCK", 900)
    monkeypatch.setattr(lines, "BLOCK_BYTES", 2**14)
    population[0].to_csv("people.csv", index=False)
    population[1].to_csv("labs.csv", index=False)
    riskmap("import", "people.csv", "--study", "s", "--outcome", "aki", "--index-date", "seen")
    return riskmap


def stored():
    return Scope(Workspace(Path("w"))).study("s").rows.frame.set_index("patient_id")


def slope(rows):
    return np.polyfit(rows["day"], rows["value"], 1)[0] if rows["day"].nunique() > 1 else np.nan


def expected(population, summary="mean", days=365, index=None):
    table, labs = population
    rows = labs.merge(table).assign(day=lambda f: (f["date"] - (index or f["seen"])).dt.days)
    groups = rows[rows["day"].between(-days, 0)].sort_values(["day", "value"]).groupby(["patient_id", "test"])
    found = (
        groups.apply(slope) if summary == "trend" else groups["value"].agg(summary.replace("latest", "last"))
    )
    return found.unstack().reindex(table["patient_id"])[LABS]


@pytest.mark.parametrize("summary", ["mean", "latest", "min", "max", "trend"])
def test_each_summary_is_of_the_window_before_each_persons_own_date(run, population, summary):
    found = run("labs", "s", "labs.csv", "--summary", summary, "--look-back", 200)
    columns = [test if summary == "mean" else f"{test} {summary}" for test in LABS]
    np.testing.assert_allclose(stored()[columns], expected(population, summary, 200), rtol=1e-6, atol=1e-9)
    day = population[1].merge(population[0]).pipe(lambda f: (f["date"] - f["seen"]).dt.days)
    assert (found["after"], found["before"], found["version"]) == ((day > 0).sum(), (day < -200).sum(), 2)


def test_a_second_table_replaces_the_first_ones_columns(run, population):
    run("labs", "s", "labs.csv")
    run("labs", "s", "labs.csv", "--index", "2025-06-30")
    assert set(stored().columns) == {"age", "aki", "seen", *LABS}
    np.testing.assert_allclose(
        stored()[LABS], expected(population, index=pd.Timestamp("2025-06-30")), rtol=1e-6
    )


@pytest.mark.parametrize("form", ["german", "parquet", "xlsx", "timed"])
def test_a_file_as_it_is_really_saved_gives_the_same_columns(run, population, form):
    labs, name = population[1], f"messy.{form}"
    if form == "german":
        spelled = labs["test"].mask(labs.index % 5 == 0, labs["test"].str.upper() + " ")
        body = (
            labs.assign(test=spelled)
            .to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
            .splitlines()
        )
        text = "\r\n".join(["Laborauszug für Größe", "", *body[:50], ";;;", body[0], *body[50:]])
        Path(name := "messy.csv").write_bytes(text.encode("cp1252"))
    elif form == "timed":
        late = labs.assign(date=labs["date"] + pd.Timedelta("23:59:00"))
        late.rename(columns={"date": "Collected at", "value": "Result"}).to_csv(
            name := "messy.csv.gz", index=False
        )
    else:
        labs.to_parquet(name) if form == "parquet" else labs.to_excel(name, index=False)
    found = run("labs", "s", name)
    np.testing.assert_allclose(stored()[LABS], expected(population), rtol=1e-6)
    assert (found["rows"], found["not_numbers"], found["unmatched_ids"]) == (len(labs), 0, 0)


def test_whatever_is_left_out_or_changed_is_reported(run):
    rows = [
        "id,test,value,unit,time",
        "000000001,Hb,130,g/L,2025-05-01",
        "000000001,hb,14,g/dL,2025-05-02",
        "000000001,Hb,8.1,mmol/L,2025-05-03",
        "000000002,Hb,150 g/L,,2025-05-01",
        "000000002,Hb,-1,g/L,2025-05-01",
        "000000002,Hb,haemolysed,g/L,2025-05-01",
        "000000002,Hb,10,g/L,",
        "000000003,CRP,<5,,2025-05-01",
        "000000004,CRP,9999,,2025-05-01",
        "000000005,CRP,12,,2025-05-01",
        "3,CRP,7,,2025-05-01",
        "000000003,age,99,,2025-05-01",
    ]
    Path("few.csv").write_text("\n".join(rows))
    found, frame = run("labs", "s", "few.csv"), stored()
    assert (frame["Hb"].dropna().tolist(), frame["CRP"].dropna().tolist()) == ([135, 150], [5, 12])
    assert (frame["age (results)"].count(), frame["age"].count()) == (1, 400)
    for words in (
        "1 result of 1 id that the study lacks, such as '3'. 1 would match",
        "not a number, such as 'haemolysed'",
        "1 result with no time",
        "1 bounded value",
        "Hb: 1 converted to g/L; 1 with mmol/L left out, so as not to mix with g/L",
        "'Hb', 'hb' taken to be one test; -1 taken to mean missing",
        "CRP: 9999 taken to mean missing",
    ):
        assert words in " ".join(found["notes"])


@pytest.mark.parametrize(
    ("times", "index"),
    [(("01:30", "48:00", "48:01"), "48"), (("1.5", "48", "49"), "48h"), (("0", "2", "3"), "2 days")],
)
def test_a_cut_off_on_relative_times(run, times, index):
    pd.DataFrame({"patient": "000000001", "time": times, "test": "K", "value": [4, 5, 9]}).to_csv(
        "r.csv", index=False
    )
    assert "cut-off" in run("labs", "s", "r.csv", fails=True)
    run("labs", "s", "r.csv", "--index", index)
    assert stored()["K"].dropna().tolist() == [4.5]


def added(run, text, *options):
    Path("t.csv").write_text(text.replace("P", "00000000"))
    found = run("labs", "s", "t.csv", *options)
    return {test["column"]: stored()[test["column"]].dropna().tolist() for test in found["tests"]}


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("id,test,value,Einheit\nP1,Cr,1,mg/dL\nP1,Cr,2,mg/dL\nP1,Cr,90,umol/L", (), {"Cr": [1.5]}),
        ("id,test,value,unit\nP1,Na,140,mEq/L\nP1,Na,130,mmol/L", (), {"Na": [135]}),
        ("id,test,value,unit\nP1,K,4,mmol/L\nP1,k,-1,\nP1,K,999999,\nP2,K,-99.9,", (), {"K": [4]}),
        ("id,test,value\nP1,RASS,2\nP1,RASS,-1", ("--keep-codes",), {"RASS": [0.5]}),
        ("id,test,value,valuenum\nP1,K,___,6\nP1,K,4,4", ("--time", ""), {"K": [5]}),
        ("id,test,value,days\nP1,K,4,1\nP1,K,9,30", ("--index", "48h"), {"K": [4]}),
        ("id,test,value\nP1,MRN,4\nP2,MRN,5", (), {"MRN (results)": [4, 5]}),
        (
            "id,test,value,time\nP1,K,4,2025-05-01 07:00\nP1,K,9,2025-05-01\nP1,K,9,2025-05-01 09:00",
            ("--index", "2025-05-01 08:00"),
            {"K": [4]},
        ),
    ],
)
def test_awkward_results_get_their_right_values(run, text, options, values):
    assert added(run, text, *options) == values


def test_a_decimal_mark_that_only_a_later_block_shows_is_asked_for(run):
    rows = ["P1\tSG\t1,020"] * 3_000 + ["P2\tK\t4,5"]
    Path("t.csv").write_text("\n".join(["id\ttest\tvalue", *rows]).replace("P", "00000000"))
    assert "--decimal" in run("labs", "s", "t.csv", fails=True)
    run("labs", "s", "t.csv", "--decimal", ",")
    assert stored()["SG"].dropna().tolist() == [1.02]


def test_an_earlier_index_takes_away_later_results_but_an_imported_column_stays(run, population):
    text = (
        "id,test,value,date\nP1,K,4,2025-01-01\nP2,K,5,2025-01-01\nP1,Na,140,2025-09-01\nP2,Na,130,2025-09-01"
    )
    added(run, text)
    added(run, text, "--index", "2025-03-01")
    assert "Na" not in stored()
    population[0].assign(K=np.arange(400) % 9).to_csv("people.csv", index=False)
    run("import", "people.csv", "--study", "s")
    assert (added(run, text), stored()["K"].count()) == ({"K (results)": [4, 5], "Na": [140, 130]}, 400)


def test_a_test_that_gives_the_outcome_away_is_left_out(run, population):
    table = population[0]
    pd.DataFrame(
        {"id": table["patient_id"], "test": "marker", "value": 10 * table["aki"] + table.index % 7}
    ).to_csv("m.csv", index=False)
    assert run("labs", "s", "m.csv")["tests"][0]["role"] == "ignored"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,test,value,date\n1,K,4,2025-01-01\n2,K,4,2025-01-01", "", "leading zeros"),
        ("id,test,value,date\n000000001,K,4,03/04/2025", "", "--day-first"),
        ("id,test,value,date\n000000001,K,4,2025-01-01", "--index soon", "neither a date"),
        ("id,test,value,date\n000000001,K,4,2030-01-01", "", "1 result from after the index"),
        ("id,test,value,drawn\n000000001,K,4,2030-01-01", "", "Give --time"),
        ("id,test,value,drawn,time\n000000001,K,4,2030-01-01,10:00", "--index 48h", "Give --time"),
        ("id,test,value\n000000001,K,4", "--summary trend", "no times"),
        ("id,what,value,date\n000000001,K,4,2025-01-01", "", "Give --test"),
        ("id,test,value,date", "", "no rows"),
    ],
)
def test_a_doubt_gets_a_message_and_changes_nothing(run, text, options, message):
    Path("bad.csv").write_text(text)
    assert message in run("labs", "s", "bad.csv", *options.split(), fails=True)
    assert (list(stored().columns), list(Path("w/drafts").iterdir())) == (["age", "aki", "seen"], [])


def test_physionet_from_its_long_table_to_panels(riskmap, reference, tmp_path):
    folder, where = reference / "raw" / "physionet2012", ("--workspace", tmp_path)
    riskmap(
        "import",
        folder / "Outcomes-a.txt",
        "--study",
        "s",
        "--outcome",
        "In-hospital_death",
        "--id",
        "RecordID",
        "--ignore",
        "Survival,Length_of_stay",
        *where,
    )
    assert riskmap("labs", "s", folder / "set-a_long.csv.gz", "--index", "24:00", *where)["rows"] == 1_757_980
    long = pd.read_csv(folder / "set-a_long.csv.gz", dtype={"patient": str}).query(
        "time <= '24:00' and value != -1"
    )
    frame = Scope(Workspace(tmp_path)).study("s").rows.frame.set_index("RecordID")
    means = long.pivot_table("value", "patient", "test").reindex(frame.index)[["Creatinine", "Weight", "K"]]
    np.testing.assert_allclose(frame[means.columns], means, rtol=1e-6)
    groups = riskmap("panels", "s", "--tests", "BUN,GCS,lactate", *where)["groups"]
    assert (len(groups), max(group["auroc"] for group in groups) > 0.72) == (7, True)


def test_the_nine_nhanes_tests_are_known_by_name_and_unit(riskmap, reference, tmp_path):
    path, where = reference / "studies" / "nhanes_2017_2018.csv", ("--workspace", tmp_path)
    pd.read_csv(path)[["patient_id", *LABS, "diabetes"]].to_csv(tmp_path / "t.csv", index=False)
    riskmap("import", tmp_path / "t.csv", "--study", "s", "--outcome", "diabetes", *where)
    found, has = riskmap("panels", "s", "--min-support", 0.94, *where), pd.read_csv(path)[LABS].notna()
    assert {"column": "SCr", "name": "Creatinine", "unit": "µmol/L", "category": "Kidney"} in found["tests"]
    assert (
        [g["patients"] for g in found["groups"]]
        == [has[g["tests"]].all(axis=1).sum() for g in found["groups"]]
        != []
    )


def test_a_name_outside_ascii_is_stored_whatever_the_machines_locale(run, population):
    population[1].replace({"test": {"SCr": "Créatinine"}}).to_csv("labs.csv", index=False)
    narrow = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    program = Path(sys.executable).with_name("riskmap")
    subprocess.run([program, "labs", "s", "labs.csv", "--json"], env=narrow, check=True)
    np.testing.assert_allclose(stored()["Créatinine"], expected(population)["SCr"], rtol=1e-6)
