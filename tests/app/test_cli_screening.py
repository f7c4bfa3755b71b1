"""The loop as a scheduler would run it, and the files that it writes."""

import re
import zipfile
from html import unescape

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.support import read_csv, simulated_patients

MARKUP = "<a href=x>y</a>"


@pytest.fixture
def run(riskmap, own_clinic, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RISKMAP_WORKSPACE", str(own_clinic.workspace.root))
    return riskmap


def test_the_list_works_from_the_suggestion_until_a_policy_is_adopted(run):
    first = run("calls", "clinic", "--out", "list.csv")
    assert (first["policy"], first["threshold"]) == (None, run("threshold", "clinic")["threshold"])
    assert set(read_csv("list.csv")["policy"]) == {"none adopted"}
    assert run("adopt", "clinic", "--capacity", 12)["policy"] is None
    before = read_csv("list.csv")["id"].tolist()
    assert (
        run("adopt", "clinic", "--capacity", 12, "--reason", "Staff", "--by", "Desk")["leave"] == before[12:]
    )
    assert run("calls", "clinic", "--out", "list.csv")["rows"] == run("threshold", "clinic")["to_call"] == 12
    run("adopt", "clinic", "--at", 0.5, "--reason", "Fewer", "--recall-months", 6)
    run("adopt", "clinic", "--restore", 1, "--reason", "Back")
    third, _, first = run("policy", "clinic")["policies"]
    assert (third["threshold"], third["recall_months"], first["by"]) == (first["threshold"], 12, "Desk")
    assert "no policy 9" in run("adopt", "clinic", "--restore", 9, fails=True)
    assert "no model 4" in run("adopt", "clinic", "--model", 4, fails=True)
    assert "from 0 to 100%" in run("adopt", "clinic", "--at", 15, fails=True)


def test_exports_keep_ids_and_run_no_cell(run, tmp_path):
    run("calls", "clinic", "--out", "list.csv")
    top = read_csv("list.csv")["id"][0]
    run("mark", "clinic", top, "--status", "no-answer", "--note", "=1+1", "--assignee", MARKUP)
    for suffix in ("csv", "xlsx", "html"):
        run("calls", "clinic", "--out", f"list.{suffix}")
    csv = read_csv("list.csv")
    assert (csv["id"][0], csv["note"][0], csv["attempts"][0], csv["study"][0]) == (top, "'=1+1", 1, "clinic")
    excel = pd.read_excel("list.xlsx", engine="calamine", dtype=object)
    assert excel["id"].tolist() == csv["id"].tolist()
    assert excel["risk"].tolist() == pytest.approx(csv["risk"].tolist())
    assert (excel["note"][0], excel["phone"][0][:4]) == ("=1+1", "0770")
    with zipfile.ZipFile("list.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
    paper = (tmp_path / "list.html").read_text("utf-8")
    assert re.findall(r"<strong>(\d{5})</strong>", paper) == csv["id"].tolist()
    assert MARKUP not in paper
    assert MARKUP in unescape(paper)


def test_one_command_refreshes_and_writes_the_list_or_stops_at_a_change_of_units(run, patients, tmp_path):
    run("adopt", "clinic", "--at", 0.15, "--reason", "To start")
    run("calls", "clinic", "--out", "list.csv")
    out, booked, *rest = read_csv("list.csv")["id"]
    assert run("place", "clinic", "opted-out", out, "X9")["unknown"] == ["X9"]
    run("mark", "clinic", booked, "--status", "booked")
    new = simulated_patients(800, 1).assign(id=lambda frame: "N" + frame["id"]).dropna(subset="ill")
    later = pd.concat([patients, new])
    later.assign(waist=later["waist"] / 2.54).to_csv("inches.csv", index=False)
    assert "'waist' is typically" in run("refresh", "clinic", "inches.csv", "--out", "new.csv", fails=True)
    assert "on hold" in run("calls", "clinic", "--out", "new.csv", fails=True)
    assert not (tmp_path / "new.csv").exists()
    run("refresh", "clinic", "--discard")

    later.to_csv("next.csv", index=False)
    found = run("refresh", "clinic", "next.csv", "--out", "new.csv", "--date", "2020-02-01")
    assert read_csv("new.csv")["id"].tolist() == rest
    assert set(read_csv("new.csv")["extract_date"]) == {"2020-02-01"}
    run("score", "clinic", "--out", "risks.csv")
    auroc = roc_auc_score(new["ill"].astype(int), read_csv("risks.csv")["risk"][len(patients) :])
    assert (found["version"], found["validation"]["auroc"]) == (2, pytest.approx(auroc))
    assert run("validate", "clinic", "--recalibrate")["model"] == 2
    assert run("train", "clinic")["model"] == 3
    assert run("calls", "clinic", "--out", "new.csv")["model"] == 1


def test_the_report_holds_no_patient_and_no_small_or_exact_count(run, patients, tmp_path):
    rare = patients.assign(
        region=patients["region"].mask(patients.index < 4, "Tristan"),
        sex=patients["sex"].mask(patients.index < 7),
    )
    rare.assign(
        smoker=rare["smoker"].replace("yes", MARKUP), age=rare["age"].mask(rare.index == 9, 104.37)
    ).to_csv("r.csv", index=False)
    run("import", "r.csv", "--study", "r", "--outcome", "ill", "--group", "region")
    run("adopt", "r", "--at", 0.15, "--reason", f"Because {MARKUP}")
    run("mark", "r", "00003", "--status", "positive", "--note", "Secret")
    run("report", "r", "--out", "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert not re.search(r"Tristan|Secret|104\.37|07700|\b00\d{3}\b|<script|<a |src=|url\(|https?:", page)
    assert f"Because {MARKUP}" in unescape(page)
    assert "[redacted] tested and [redacted] found" in page
    assert page.count("<svg viewBox") == 2
    assert "To fill in" in page

    assert "needs 50 people" in run("report", "r", "--where", "age > 100", "--out", "one.html", fails=True)
    counted = re.sub(r"<h2>(The threshold|Versions).*?</table>", "", page, flags=re.S)
    counts = [int(cell.replace(",", "")) for cell in re.findall(r"<td>([\d,]+)(?:</td>|&nbsp;)", counted)]
    assert len(counts) > 30
    assert all(count % 5 == 0 and count != 5 for count in counts)
    run("score", "r", "--out", "risks.csv")
    flagged = read_csv("risks.csv")["risk"][rare["ill"].fillna(0) == 1] >= 0.15
    tp, fn = (5 * round(np.sum(side) / 5) for side in (flagged, ~flagged))
    assert f"Sensitivity</th><td>{tp / (tp + fn):.1%}" in page
