"""Importing, managing and comparing from the command line."""

import numpy as np
import pandas as pd
import pytest

from tests.support import read_csv, simulated_patients, write_workbook

PATIENTS = simulated_patients(400)


@pytest.fixture
def run(riskmap, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RISKMAP_WORKSPACE", str(tmp_path / "w"))
    PATIENTS.to_csv("p.csv", index=False)
    return riskmap


def test_a_joined_cleaned_and_constructed_study_scores_its_own_files_alike(run, tmp_path):
    PATIENTS.drop(columns="waist").assign(age=PATIENTS["age"].mask(PATIENTS.index < 5, 999)).to_csv(
        "p.csv", index=False
    )
    write_workbook(
        tmp_path / "l.xlsx", {"Old": PATIENTS[["id", "age"]], "New": PATIENTS[["id", "waist"]][::-1]}
    )
    files = ["--join", "l.xlsx", "--join-sheet", "New"]
    found = run(
        *("import", "p.csv", *files, "--study", "s", "--outcome", "ill", "--clean", "--range", "bmi=..40"),
        *("--construct", "w/b=ratio(waist, bmi)", "--ignore", "waist,region", "--group", "region"),
        *("--label", "age=Years", "--unit", "bmi=kg/m²", "--missing", "sex=M"),
    )
    columns = {column["name"]: column for column in found["columns"]}
    assert (columns["age"]["missing"], columns["age"]["label"], columns["bmi"]["unit"]) == (
        5,
        "Years",
        "kg/m²",
    )
    assert columns["w/b"]["missing"] == 400 - (PATIENTS["bmi"] <= 40).sum()
    assert (columns["region"]["role"], columns["sex"]["missing"]) == ("group", (PATIENTS["sex"] == "M").sum())

    run("score", "s", "--out", "own.csv")
    assert run("score", "s", "p.csv", *files, "--out", "file.csv")["unseen"] == {}
    run("export", "s", "--out", "stored.csv")
    run("score", "s", "stored.csv", "--out", "export.csv")
    for name in ("file.csv", "export.csv"):
        pd.testing.assert_frame_equal(read_csv(name), read_csv("own.csv"))


def test_a_dry_run_and_a_question_store_nothing(run, tmp_path):
    found = run("import", "p.csv", "--study", "s", "--dry-run")
    assert (found["rows"], len(found["columns"])) == (400, 10)
    assert "Give --outcome" in found["problems"][0]
    assert "Give --positive" in run("import", "p.csv", "--study", "s", "--outcome", "sex", fails=True)
    assert "--cut" in run("import", "p.csv", "--study", "s", "--outcome", "bmi", fails=True)
    assert "two roles" in run(
        "import", "p.csv", "--study", "s", "--outcome", "ill", "--id", "ill", fails=True
    )
    assert not (tmp_path / "w").exists()


def test_a_cut_outcome_is_followed_by_the_next_version(run):
    found = run("import", "p.csv", "--study", "s", "--outcome", "waist", "--cut", "90,105", "--positive", "C")
    sizes = pd.cut(PATIENTS["waist"], [0, 90, 105, np.inf]).value_counts(sort=False).tolist()
    assert (list(found["classes"].values()), found["positives"]) == (sizes, sizes[2])
    PATIENTS[:300].to_csv("p.csv", index=False)
    assert run("import", "p.csv", "--study", "s")["positives"] == (PATIENTS["waist"][:300] > 105).sum()


def test_studies_are_listed_renamed_exported_and_deleted(run):
    run("import", "p.csv", "--study", "s", "--outcome", "ill")
    run("rename", "s", "t")
    assert [(study["name"], study["rows"]) for study in run("studies")["studies"]] == [("t", 400)]
    run("export", "t", "--where", "age > 60", "--out", "old.parquet")
    assert pd.read_parquet("old.parquet")["id"].tolist() == PATIENTS.query("age > 60")["id"].tolist()
    assert "--yes" in run("delete", "t", fails=True)
    run("delete", "t", "--yes")
    assert run("studies")["studies"] == []


def test_a_named_cohort_serves_the_other_commands(run, tmp_path):
    run("import", "p.csv", "--study", "s", "--outcome", "ill")
    women = PATIENTS[PATIENTS["sex"] == "F"]
    (tmp_path / "out.txt").write_text("\n".join([*women["id"][:3], "nobody"]), "utf-16")
    found = run(
        "cohort", "s", "--where", "sex = F", "--exclude", "out.txt", "--save", "Women", "--as-study", "w"
    )
    assert [step["removed"] for step in found["steps"]] == [400 - len(women), 3]
    assert (found["unknown_ids"], found["named"]) == (["nobody"], ["Women"])
    assert run("export", "w", "--out", "w.csv")["rows"] == len(women) - 3
    run("score", "s", "p.csv", "--cohort", "women", "--out", "risks.csv")
    assert read_csv("risks.csv")["id"].tolist() == women["id"][3:].tolist()

    compared = run("compare", "s", "--cohort", "Women", "--versus", "sex = M", "--out", "table.csv")
    age = next(row for row in compared["rows"] if row["column"] == "age")
    assert age["sides"][0]["spread"]["mean"] == pytest.approx(women["age"][3:].mean())
    assert pd.read_csv("table.csv").iloc[0, 2] == str(len(women) - 3)
    best = run("partitions", "s", "--cohort", "Women")["partitions"][0]
    assert sum(part["people"] for part in best["parts"]) + best["missing"] == len(women) - 3
    assert run("cohort", "s", "--forget", "Women")["named"] == []


def test_a_new_version_forgets_nothing_in_silence(run):
    def imported(frame, *options, **more):
        frame.to_csv("p.csv", index=False)
        return run("import", "p.csv", "--study", "s", *options, **more)

    whole = PATIENTS.drop(columns=["bmi", "waist"]).assign(sg=["1,020", "1,026"] * 200)
    imported(whole, "--outcome", "ill", "--ignore", "region", "--decimal", ",")
    assert "--decimal" in imported(whole, fails=True)
    assert "It lacks 'sg'" in imported(whole.drop(columns=["sg", "region"]))["notes"][0]
    found = imported(whole.drop(columns="sg"), "--outcome", "smoker")
    assert [c["name"] for c in found["columns"] if c["role"] == "ignored"] == ["region", "ill"]


def test_awkward_names_and_700_codes_work_in_every_command(run, tmp_path):
    names = ["flc.grp", "flc", "HbA1c [%]", "age<50", "Größe", "bp", "bp (2)", "icd"]
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 90, (2_100, 7)), columns=[*names[:6], "bp"])
    frame = frame.assign(
        icd=[f"E{i % 700}" for i in range(2_100)], ill=rng.random(2_100) < frame["flc.grp"] / 200
    )
    frame.to_csv("p.csv", index=False)
    run("import", "p.csv", "--study", "s", "--outcome", "ill")
    assert run("train", "s")["auroc"] > 0.65
    assert "flc.grp" in [anchor["column"] for anchor in run("map", "s")["anchors"]]
    assert run("rules", "s")["rules"][0]["conditions"][0]["column"] == "flc.grp"
    assert run("partitions", "s")["partitions"][0]["column"] == "flc.grp"
    compared = run("compare", "s", "--where", "age<50 < 50")
    assert [row["column"] for row in compared["rows"]] == ["ill", *names]
    assert compared["groups"][0]["people"] == (frame["age<50"] < 50).sum()
    run("export", "s", "--out", "out.csv")
    assert pd.read_csv("out.csv").iloc[:, :8].to_numpy().tolist() == frame.iloc[:, :8].to_numpy().tolist()


def test_what_is_said_of_a_file_is_not_dropped_when_the_file_is_forgotten(run, tmp_path):
    run("import", "p.csv", "--study", "s", "--outcome", "ill")
    for words in (
        ("score", "s", "--join", "p.csv"),
        ("refresh", "s", "--join", "p.csv"),
        ("refresh", "s", "--date", "2026-01-01"),
    ):
        assert "Give a file" in run(*words, "--out", "out.csv", fails=True)
    assert not (tmp_path / "out.csv").exists()
