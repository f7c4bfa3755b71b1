import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from app.cli import main
from core.analysis.risks import train
from core.data.columns import Role
from core.demo.public import open_demo
from core.demo.sandbox import START
from core.workspace.backup import back_up, restore
from core.workspace.folder import DATABASE, Workspace
from core.workspace.memory import forget
from core.workspace.scope import Scope
from tests.support import quiet, simulated_patients, table_of

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """No test touches the workspaces of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RISKMAP_WORKSPACE", str(tmp_path_factory.mktemp("unused") / "workspace"))
        patch.setenv("RISKMAP_DEMO_WORKSPACE", str(tmp_path_factory.mktemp("demo")))
        yield


@pytest.fixture(scope="session")
def reference():
    folder = os.environ.get("RISKMAP_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("RISKMAP_REFERENCE_DATA does not name the folder of reference data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def demo(_own_folders, tmp_path_factory):
    """What a new visitor sees, as an ordinary workspace on the demo's own files, so that commands open it."""
    shared, root = (
        open_demo(Path(os.environ["RISKMAP_DEMO_WORKSPACE"]), quiet),
        tmp_path_factory.mktemp("seen"),
    )
    shutil.copyfile(shared.root / START, root / DATABASE)
    for folder in ("studies", "locks"):
        (root / folder).symlink_to(shared.root / folder)
    return Scope(Workspace(root))


@pytest.fixture
def scope(tmp_path):
    return Scope(Workspace(tmp_path / "workspace", create=True))


@pytest.fixture(scope="session")
def patients():
    return simulated_patients(1_500)


@pytest.fixture(scope="session")
def clinic(tmp_path_factory, patients):
    """A workspace with `patients` as the trained study `clinic`."""
    scope = Scope(Workspace(tmp_path_factory.mktemp("clinic"), create=True))
    table = table_of(patients, outcome="ill", roles=(("practice", Role.PRACTICE),))
    train(scope.add_version("clinic", table, source="simulated"), quiet)
    return scope


@pytest.fixture
def own_clinic(clinic, tmp_path):
    """A copy that a test may change."""
    back_up(clinic.workspace, tmp_path / "clinic.zip")
    forget(clinic.study("clinic").record.id)
    yield Scope(restore(tmp_path / "clinic.zip", tmp_path / "clinic"))
    forget(clinic.study("clinic").record.id)


@pytest.fixture
def riskmap(monkeypatch, capsys):
    """Runs a command. It gives the JSON printed or, with `fails=True`, the message."""

    def run(*words, fails=False, as_json=True):
        monkeypatch.setattr(
            sys, "argv", ["riskmap", *map(str, words), *(["--json"] * (as_json and not fails))]
        )
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        assert bool(ended.value.code) == fails, err
        if fails:
            assert out == ""
            return err
        return json.loads(out) if as_json else out

    return run
