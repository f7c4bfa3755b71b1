"""Generated tables through the commands: each step gives a sane result or a message, never a traceback."""

import json
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import typer

from app.cli import cli
from core.errors import UserError
from tests.awkward import awkward_table
from tests.support import read_csv, simulated_patients

SEEDS = range(24)
STEPS = ("import", "train", "map", "rules", "report")


@pytest.fixture
def attempt(capsys, monkeypatch, tmp_path):
    """Gives a command's JSON, or None if it ends in a message. `reached` counts the results."""
    command = typer.main.get_command(cli)
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            command.main([*map(str, words), "--json"], standalone_mode=False)
        except UserError as error:
            message = str(error)
        else:
            run.reached[words[0]] += 1
            return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
        assert re.fullmatch(r"(?s).{15,}[.?]", message)
        assert not re.search(r"\bnan\b", message)
        return None

    run.reached = Counter()
    return run


def test_each_step_ends_in_a_result_or_a_message(attempt, monkeypatch, tmp_path):
    for seed in SEEDS:
        monkeypatch.setenv("RISKMAP_WORKSPACE", str(tmp_path / f"seed-{seed}"))
        try:
            walk(attempt, seed, tmp_path)
        except Exception as error:
            error.add_note(f"The table is awkward_table({seed}).")
            raise
    assert min(attempt.reached[step] for step in STEPS) >= len(SEEDS) / 4
    assert attempt.reached["train"] < attempt.reached["import"] < len(SEEDS)


def walk(attempt, seed, folder):
    frame, options = awkward_table(seed)
    frame.to_csv("table.csv", index=False)
    if not (study := attempt("import", "table.csv", "--study", "s", "--outcome", "ill", *options)):
        return
    assert study["rows"] == len(frame[(frame != "").any(axis=1)])
    if "--cut" not in options and not study["ineligible"]:
        cases = frame["ill"].isin(["2"] if "2" in options else ["1", "Yes", "B", "C"])
        assert study["positives"] == cases.sum()

    if trained := attempt("train", "s"):
        assert (trained["rows"], trained["cases"]) == (study["labelled"], study["positives"])
        assert 0 <= trained["auroc"] <= 1
        assert trained["log_loss"] < 1  # a coin gives 0.69, so no awkward value has made it wildly sure
        assert attempt("score", "s", "--out", "risks.csv")["rows"] == study["rows"]
        risks = read_csv("risks.csv").dropna().drop_duplicates("id")["risk"]
        assert len(risks) == study["people"]
        assert risks.between(0, 1, inclusive="neither").all()

    if drawn := attempt("map", "s", "--projection", ("pca", "lda")[seed % 2], "--out", "places.csv"):
        places = read_csv("places.csv")[["x", "y"]]
        assert len(places) == study["people"]
        assert np.isfinite(places).all(axis=None)
        assert np.ptp([np.hypot(anchor["x"], anchor["y"]) for anchor in drawn["anchors"]]) < 1e-6

    for rule in (attempt("rules", "s") or {"rules": []})["rules"]:
        assert 0 < rule["hits"] <= min(rule["covered"], study["positives"])
        assert rule["covered"] <= study["labelled"]

    if attempt("report", "s", "--out", "report.html"):
        assert not re.search(r"\b(nan|inf)\b|<a |<b>a", (folder / "report.html").read_text("utf-8"))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_ids_leave_as_they_came(attempt, monkeypatch, tmp_path, suffix):
    monkeypatch.setenv("RISKMAP_WORKSPACE", str(tmp_path / "workspace"))
    ids = ["00123", "123", "123456789012345678", "123456789012345679"]
    simulated_patients(4).assign(id=ids, ill=[0, 1, 0, 1]).to_csv("table.csv", index=False)
    assert attempt("import", "table.csv", "--study", "s", "--outcome", "ill")["people"] == 4
    attempt("export", "s", "--out", out := f"rows.{suffix}")
    readers = {
        "csv": read_csv,
        "xlsx": lambda path: pd.read_excel(path, engine="calamine", dtype=object),
        "parquet": pd.read_parquet,
    }
    assert readers[suffix](out)["id"].tolist() == ids
