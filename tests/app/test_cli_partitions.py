"""A folder of Parquet files gives what one file of the same rows does."""

import numpy as np
import pandas as pd
import pytest

from tests.support import read_csv, simulated_patients


@pytest.fixture
def run(riskmap, own_clinic, monkeypatch, tmp_path):
    monkeypatch.setenv("RISKMAP_WORKSPACE", str(own_clinic.workspace.root))
    monkeypatch.chdir(tmp_path)
    return riskmap


def write_parts(frame, folder, count):
    folder.mkdir()
    (folder / "_SUCCESS").touch()
    for k, rows in enumerate(np.array_split(np.arange(len(frame)), count)):
        frame.iloc[rows].to_parquet(folder / f"part.{k}.parquet")


@pytest.mark.parametrize("ids", [True, False])
def test_people_in_several_files_have_one_risk_and_keep_their_fold(run, patients, tmp_path, ids):
    known = patients if ids else patients.drop(columns=["id", "phone"])
    known.to_csv("known.csv", index=False)
    run("import", "known.csv", "--study", "s", "--outcome", "ill", "--eligible", "age >= 25")
    later = pd.concat([known[:900], known[:50], known[100:200].assign(age=88, region="Mars")])
    later.to_csv("later.csv", index=False)
    write_parts(later, tmp_path / "later", 12)

    whole, parted = (
        run("score", "s", source, "--out", f"{k}.csv", "--where", "sex = F", "--accept-shift")
        for k, source in enumerate(["later.csv", "later"])
    )
    assert parted | {"out": ""} == whole | {"out": ""}
    assert parted["unseen"] == {"region": 100}
    assert parted["recognised"] > 300
    pd.testing.assert_frame_equal(read_csv("1.csv"), read_csv("0.csv"), check_exact=True)


def test_the_names_of_folders_are_columns(run, patients):
    frame = patients.assign(practice=patients["practice"].map({"North": "007", "South": "a/b c"}))
    frame.to_parquet("parts", partition_cols=["practice", "region"])
    run("import", "parts", "--study", "s", "--outcome", "ill")
    run("export", "s", "--out", "back.parquet")
    back = pd.read_parquet("back.parquet").set_index("id").loc[frame["id"]]
    for name in ("practice", "region", "age"):
        assert back[name].astype(object).fillna("").tolist() == frame[name].fillna("").tolist()


def test_a_faulty_folder_is_refused_by_name(run, tmp_path):
    frame, score = simulated_patients(600, seed=5), ("score", "clinic", "later", "--out", "risks.csv")
    write_parts(frame, tmp_path / "later", 3)
    assert "spoil" in run(*score[:-1], "later/risks.csv", fails=True)
    frame.drop(columns="waist").to_parquet("later/odd.parquet")
    assert "has 'waist'" in run(*score, fails=True)
    frame.assign(waist=frame["waist"] / 2.54).to_parquet("later/odd.parquet")
    assert "'waist' is " in run(*score, fails=True)
    (tmp_path / "later/odd.parquet").write_bytes(b"PAR1 cut short")
    assert "odd.parquet' is not a whole Parquet file" in run(*score, fails=True)
    assert not (tmp_path / "risks.csv").exists()
