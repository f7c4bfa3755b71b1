"""Stored workspaces open, backups restore, and a killed process loses nothing that it acknowledged."""

import sqlite3
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from core.analysis import policy
from core.analysis.calls import working
from core.analysis.calls.line import Line
from core.analysis.patient.subject import Subject
from core.analysis.risks import active_model, risks, train
from core.errors import UserError
from core.screening.entries import Edit, Status
from core.workspace.backup import back_up, restore
from core.workspace.cohorts import named_cohort
from core.workspace.folder import DATABASE, Workspace
from core.workspace.records import REVISION
from core.workspace.scope import Scope
from tests.support import quiet, read_csv, table_of

STORED = Path(__file__).parents[2] / "workspaces"


@pytest.mark.parametrize("revision", sorted({path.stem for path in STORED.glob("*.zip")} | {REVISION}))
def test_a_stored_workspace_of_each_format_opens_whole(revision, tmp_path):
    study = Scope(restore(STORED / f"{revision}.zip", tmp_path / "w")).study("clinic")
    then = read_csv(STORED / f"{revision}.csv")
    assert [version.rows for version in study.versions()] == [320, 300]
    assert study.people.ids.tolist() == then["id"].tolist()
    assert risks(study) == pytest.approx(then["risk"].to_numpy())
    assert active_model(study).row_risks(study.rows) == pytest.approx(then["risk"].to_numpy(), rel=1e-5)
    assert [model.number for model in study.models()] == [2, 1]
    assert named_cohort(study, "Older").conditions[0].value == 60
    if revision > "0004":
        assert (study.policy.reason, study.model.number) == ("To start", 1)
        assert working.entry_of(Subject.named(study, "00007")).note == "Evenings"


def test_a_backup_restores_everything_privately_and_overwrites_nothing(own_clinic, tmp_path):
    study = own_clinic.study("clinic")
    policy.adopt(study, Line(model=1, threshold=0.2), "Kept", seen=None)
    working.record(Subject(study, 3), Edit(status=Status.BOOKED))
    back_up(study.workspace, file := tmp_path / "backup.zip")
    copy = Scope(restore(file, tmp_path / "new")).study("clinic")
    assert (copy.policy.reason, working.entry_of(Subject(copy, 3)).status) == ("Kept", Status.BOOKED)
    assert np.array_equal(active_model(copy).row_risks(copy.rows), risks(study))
    assert not [path for path in (file, *(tmp_path / "new").rglob("*")) if path.stat().st_mode & 0o077]
    with pytest.raises(UserError, match="not empty"):
        restore(file, study.workspace.root)

    with zipfile.ZipFile(file) as whole, zipfile.ZipFile(tmp_path / "part.zip", "w") as part:
        part.writestr(DATABASE, whole.read(DATABASE))
    damaged = bytearray(file.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    file.write_bytes(damaged)
    for name in ("part.zip", "backup.zip"):
        with pytest.raises(UserError, match="damaged"):
            restore(tmp_path / name, tmp_path / "other")
    assert not (tmp_path / "other").exists()


# Killed at the worst moment: with its file in place, and the record that points to it not yet committed.
KILLED_ON_PUBLISHING = """
import os, signal
from app.cli import main
from core.workspace.folder import Workspace

publish = Workspace.publish
Workspace.publish = lambda *given: (publish(*given), os.kill(os.getpid(), signal.SIGKILL))
main()
"""
MARKING = """
import itertools, sys
from pathlib import Path
from core.analysis.calls import working
from core.analysis.patient.subject import Subject
from core.screening.entries import Edit
from core.workspace.folder import Workspace
from core.workspace.scope import Scope

study = Scope(Workspace(Path(sys.argv[1]))).study("clinic")
for k in itertools.count():
    working.record(Subject(study, k), Edit(status="booked", note=str(k)))
    print(k, flush=True)
"""


def whole(root):
    with sqlite3.connect(root / DATABASE) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return Scope(Workspace(root))


def test_killing_an_import_or_a_training_leaves_the_workspace_whole(own_clinic, patients, tmp_path):
    root = own_clinic.workspace.root

    def killed(*words):
        command = [sys.executable, "-c", KILLED_ON_PUBLISHING, *words, "--workspace", root]
        assert subprocess.run(command, capture_output=True).returncode == -9
        return whole(root).study("clinic")

    patients[:400].to_csv(tmp_path / "next.csv", index=False)
    assert len(killed("import", tmp_path / "next.csv", "--study", "clinic", "--outcome", "ill").rows) == len(
        patients
    )
    own_clinic.add_version("clinic", table_of(patients[:300], outcome="ill"), source="")
    study = killed("train", "clinic")
    assert (len(study.rows), study.model) == (300, None)
    train(study, quiet)
    assert (study.model.number, len(risks(study))) == (2, 300)


def test_every_acknowledged_status_is_there_after_a_kill(own_clinic):
    root = own_clinic.workspace.root
    with subprocess.Popen([sys.executable, "-c", MARKING, root], stdout=subprocess.PIPE) as process:
        acknowledged = [int(process.stdout.readline()) for _ in range(40)]
        process.kill()
        acknowledged += map(int, process.stdout.read().split())
    study = whole(root).study("clinic")
    entries = [working.entry_of(Subject(study, k)) for k in acknowledged]
    assert [(e.status, e.attempts, e.note) for e in entries] == [("booked", 1, str(k)) for k in acknowledged]
