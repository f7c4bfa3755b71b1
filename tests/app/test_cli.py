import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from tests.support import meets, read_csv, simulated_patients


@pytest.fixture
def run(riskmap, clinic, monkeypatch, tmp_path):
    monkeypatch.setenv("RISKMAP_WORKSPACE", str(clinic.workspace.root))
    monkeypatch.chdir(tmp_path)
    return riskmap


@pytest.fixture
def scored(run, patients):
    run("score", "clinic", "--out", "own.csv")
    own = read_csv("own.csv")
    assert list(own) == ["id", "risk"]
    assert own["id"].tolist() == patients["id"].tolist()
    return patients.assign(risk=own["risk"])


def score_file(run, frame, *options):
    frame.to_csv("new.csv", index=False)
    return run("score", "clinic", "new.csv", "--out", "out.csv", *options), read_csv("out.csv")


def test_import_describes_the_table(run, patients, tmp_path):
    patients.to_csv("p.csv", index=False)
    found = run(
        "--workspace",
        tmp_path / "w",
        "import",
        "p.csv",
        "--study",
        "s",
        "--outcome",
        "ILL",
        "--ignore",
        "waist,region",
    )
    assert (found["rows"], found["labelled"], found["positives"]) == (
        1_500,
        patients["ill"].count(),
        patients["ill"].sum(),
    )
    columns = {
        column["name"]: (column["kind"], column["role"], column["missing"]) for column in found["columns"]
    }
    assert columns["bmi"] == ("number", "predictor", patients["bmi"].isna().sum())
    assert (columns["id"], columns["region"]) == (("text", "id", 0), ("category", "ignored", 0))
    assert (tmp_path / "w" / "riskmap.sqlite").exists()


def test_a_new_version_keeps_the_options_that_are_left_out(run, patients, tmp_path):
    def imported(rows, *options):
        patients[:rows].to_csv("p.csv", index=False)
        found = run("import", "p.csv", "--study", "s", "--outcome", "ill", *options, "--workspace", tmp_path)
        return [c["name"] for c in found["columns"] if c["role"] == "ignored"], found["people"]

    older = (patients["age"] >= 40).cumsum()
    assert imported(500, "--ignore", "waist", "--eligible", "age >= 40") == (["waist"], older[499])
    assert imported(600) == (["waist"], older[599])
    assert imported(700, "--ignore", "bmi") == (["bmi", "waist"], older[699])
    assert imported(750, "--keep", "waist") == (["bmi"], older[749])
    assert imported(800, "--fresh") == ([], 800)


def test_a_model_no_better_than_chance_says_so(run, tmp_path):
    frame = simulated_patients(600)
    frame.assign(ill=frame["ill"].sample(frac=1, random_state=0).array).to_csv("p.csv", index=False)
    run("import", "p.csv", "--study", "s", "--outcome", "ill", "--workspace", tmp_path)
    assert "little better than chance" in run("train", "s", "--workspace", tmp_path, as_json=False)
    assert "chance" not in run("train", "clinic", as_json=False)


def test_train_measures_the_risks_that_score_writes(run, scored):
    known = scored[scored["ill"].notna() & (scored["age"] >= 40)]
    found = run("train", "clinic", "--where", "age >= 40")
    assert found["auroc"] == pytest.approx(roc_auc_score(known["ill"].astype(int), known["risk"]))
    assert found["log_loss"] == pytest.approx(log_loss(known["ill"].astype(int), known["risk"]))
    # At the best-fitting line, the residuals are orthogonal to the log-odds.
    z, y = np.log(known["risk"] / (1 - known["risk"])), known["ill"].astype(float)
    lines = 1 / (
        1 + np.exp(-(np.linspace(-1, 1, 4_001)[:, None] + found["calibration_slope"] * z.to_numpy()))
    )
    best = lines[np.abs(lines.mean(axis=1) - y.mean()).argmin()]
    assert np.mean((y - best) * (z - z.mean())) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("choice", [(), ("--at", 0.2), ("--sensitivity", 0.9), ("--capacity", 10)])
def test_threshold_counts_are_those_of_the_scores(run, scored, choice):
    found = run("threshold", "clinic", *choice, "--where", "age >= 40", "--where", "sex = f")
    cohort = scored[(scored["age"] >= 40) & (scored["sex"] == "F")]
    flagged, ill = cohort["risk"] >= found["threshold"], cohort["ill"].fillna(-1)
    cells = [(side & (ill == value)).sum() for side in (flagged, ~flagged) for value in (1, 0)]
    assert [found[cell] for cell in ("tp", "fp", "fn", "tn")] == cells
    assert found["to_call"] == (flagged & (ill == -1)).sum()
    promised = {
        "--at": found["threshold"] == 0.2,
        "--sensitivity": 0.9 <= found["sensitivity"] < 0.92,
        "--capacity": found["to_call"] == 10,
    }
    assert promised[choice[0]] if choice else 0 < found["threshold"] < 0.5


def test_a_person_keeps_their_risk_in_a_reordered_file_with_other_spellings(run, scored):
    again = scored.sample(frac=0.5, random_state=0)
    messy = (
        again.drop(columns=["ill", "risk", "phone"])
        .iloc[:, ::-1]
        .assign(extra=1, sex=again["sex"].str.lower())
    )
    found, out = score_file(run, messy.rename(columns=str.upper))
    assert found["recognised"] == again["ill"].count()
    assert (out["id"].tolist(), out["risk"].tolist()) == (again["id"].tolist(), again["risk"].tolist())


def test_unseen_values_are_counted_and_scored_as_missing(run, patients):
    found, out = score_file(run, patients[:3].assign(sex=["U", "U", "F"]))
    assert found["unseen"] == {"sex": 2}
    assert out.equals(score_file(run, patients[:3].assign(sex=["", "", "F"]))[1])


def test_a_file_in_other_units_is_refused_until_confirmed(run, patients):
    patients.assign(waist=patients["waist"] / 2.54).to_csv("inches.csv", index=False)
    assert "'waist' is typically" in run("score", "clinic", "inches.csv", "--out", "out.csv", fails=True)
    assert run("score", "clinic", "inches.csv", "--out", "out.csv", "--accept-shift")["rows"] == 1_500


def test_without_ids_a_row_is_recognised_by_its_values_not_its_number(run, tmp_path):
    frame = simulated_patients(300).drop(columns="id")
    frame.to_csv("p.csv", index=False)
    frame[::-1].to_csv("reversed.csv", index=False)
    run("import", "p.csv", "--study", "s", "--outcome", "ill", "--workspace", tmp_path)
    run("score", "s", "--out", "own.csv", "--workspace", tmp_path)
    run("score", "s", "reversed.csv", "--out", "out.csv", "--workspace", tmp_path)
    assert read_csv("out.csv")["risk"].tolist() == read_csv("own.csv")["risk"][::-1].tolist()


def test_every_row_of_a_person_carries_one_risk_and_the_ineligible_none(run, tmp_path):
    latest = simulated_patients(300)
    pd.concat([latest.assign(bmi=45), latest]).to_csv("p.csv", index=False)
    run(
        "import",
        "p.csv",
        "--study",
        "s",
        "--outcome",
        "ill",
        "--eligible",
        "age < 80",
        "--workspace",
        tmp_path,
    )
    run("score", "s", "--out", "out.csv", "--workspace", tmp_path)
    risk = read_csv("out.csv")["risk"].to_numpy()
    np.testing.assert_array_equal(risk[:300], risk[300:])
    assert np.isnan(risk[300:]).tolist() == (latest["age"] >= 80).tolist()
    assert (
        run("threshold", "s", "--at", 0, "--workspace", tmp_path)["tp"]
        == latest["ill"][latest["age"] < 80].sum()
    )


def test_map_gives_anchors_on_one_circle_and_places_that_a_filter_leaves_alone(run, patients):
    found = run("map", "clinic", "--projection", "lda", "--out", "all.csv")
    run("map", "clinic", "--projection", "lda", "--out", "women.csv", "--where", "sex = F")
    assert [np.hypot(a["x"], a["y"]) for a in found["anchors"]] == pytest.approx([found["radius"]] * 8)
    assert read_csv("women.csv").equals(read_csv("all.csv")[patients["sex"] == "F"].reset_index(drop=True))
    assert 0.05 < found["cv_error"] < 0.25


def test_map_takes_factors_weights_and_a_refit(run):
    plain = run("map", "clinic", "--factors", "age,bmi,waist,sex", "--without", "sex")
    heavy = run("map", "clinic", "--factors", "age,bmi,waist", "--weight", "bmi=3")
    own = run("map", "clinic", "--where", "sex = F", "--refit")
    before, after = ({a["column"]: a["weights"][0] for a in found["anchors"]} for found in (plain, heavy))
    assert after["bmi"] / after["waist"] == pytest.approx(3 * before["bmi"] / before["waist"])
    assert (set(before), sum(plain["explained"]) > 0.9) == ({"age", "bmi", "waist"}, True)
    assert "sex" not in {anchor["column"] for anchor in own["anchors"]}


def test_patient_gives_the_listed_risk_and_what_a_scored_file_would(run, patients):
    one = patients[patients["bmi"].isna()].iloc[:1]
    new = one.assign(id="new", age=70)
    pd.concat([one, new]).to_csv("p.csv", index=False)
    run("score", "clinic", "p.csv", "--out", "out.csv")
    found, scored = run("patient", "clinic", *one["id"]), read_csv("out.csv")["risk"]
    assert (found["risk"], found["missing"]) == (pytest.approx(scored[0], rel=1e-12), ["bmi"])
    assert found["risk"] == found["listed_risk"]
    typed = [f"--set={name}={new[name].item()}" for name in ("age", "sex", "waist", "smoker", "region")]
    assert run("patient", "clinic", *typed)["risk"] == pytest.approx(scored[1], rel=1e-12)


@pytest.mark.parametrize("options", [(), ("--all-rows",)])
def test_rules_count_the_labelled_people_of_the_cohort(run, patients, options):
    known = patients[patients["ill"].notna() & (patients["age"] > 30)]
    rules = run("rules", "clinic", "--where", "age > 30", *options)["rules"]
    assert any(rule["confirmed"] for rule in rules) == (not options)
    covers = [meets(known, rule["conditions"]) for rule in rules]
    assert (
        [(r["covered"], r["hits"]) for r in rules] == [(c.sum(), known["ill"][c].sum()) for c in covers] != []
    )


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("train", "AUROC"),
        ("map", "Smoker: yes"),
        ("threshold", "you flag"),
        ("rules", "Age over"),
        ("patient 00003", "not the effect of a treatment"),
    ],
)
def test_commands_also_answer_in_words(run, command, words):
    assert words in run(command.split()[0], "clinic", *command.split()[1:], as_json=False)


def test_an_empty_cohort_has_undefined_rates_and_no_rules(run):
    assert run("threshold", "clinic", "--where", "age > 200")["ppv"] is None
    assert run("rules", "clinic", "--where", "age > 200")["rules"] == []


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train nobody", "The studies are 'clinic'"),
        ("train clinic --workspace elsewhere", "no workspace"),
        ("train clinic --where age>200", "Widen"),
        ("import absent.csv --study s --outcome ill --workspace elsewhere", "no file"),
        ("import p.csv --study clinic --outcome sick", "no column 'sick'"),
        ("threshold clinic --at 20", "--at"),
        ("threshold clinic --at nan", "--at"),
        ("threshold clinic --at 0.2 --capacity 5", "only one"),
        ("rules clinic --min-support inf", "--min-support"),
        ("score clinic p.csv --out out.csv", "lacks 'bmi'"),
        ("score clinic p.csv --out p.csv", "would destroy"),
        ("score clinic --out elsewhere/out.csv", "Cannot write"),
        ("patient clinic 00003 --set age=250", "Age from 20 to 89, so it gives no risk for 250"),
        ("patient clinic 3", "there is '00003'"),
        ("patient clinic", "Give an id"),
        ("map clinic --weight age=9", "at most 4"),
        ("cohort clinic --widen 5", "is everyone"),
        ("serve --host 0.0.0.0", "this computer only"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(run, clinic, patients, tmp_path, command, message):
    patients.drop(columns="bmi").to_csv("p.csv", index=False)
    stored = sorted((clinic.workspace.root / "studies").rglob("*"))
    assert message in run(*command.split(), fails=True)
    assert [path.name for path in tmp_path.iterdir()] == ["p.csv"]
    assert sorted((clinic.workspace.root / "studies").rglob("*")) == stored


def test_a_port_in_use_gets_a_message(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in run("serve", "--port", taken.getsockname()[1], fails=True)


def test_help_imports_nothing_heavy():
    code = "import sys, app.cli; print(sorted({'dash', 'numpy', 'pandas', 'sklearn'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
