import sqlite3

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from core.analysis.risks import train
from core.data.cohort import EVERYONE, Cohort
from core.data.conditions import Condition
from core.errors import UserError
from core.workspace.cohorts import save_cohort
from core.workspace.database import MIGRATIONS
from core.workspace.folder import DATABASE, Workspace
from core.workspace.records import REVISION, Record
from core.workspace.scope import Scope
from tests.support import simulated_patients, table_of


def test_the_migrations_build_the_tables_that_the_code_expects(scope):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == REVISION
    with scope.workspace.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Record.metadata) == []


def test_a_workspace_from_a_later_release_is_left_alone(scope):
    with sqlite3.connect(scope.workspace.root / DATABASE) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer Riskmap"):
        Workspace(scope.workspace.root)


def test_a_damaged_database_gets_a_message(tmp_path):
    (tmp_path / DATABASE).write_text("not a database at all")
    with pytest.raises(UserError, match="Cannot open the workspace"):
        Workspace(tmp_path)


def test_everything_is_private_to_its_owner(clinic):
    paths = [path for path in clinic.workspace.root.rglob("*") if path.stat().st_mode & 0o077]
    assert paths == []
    assert list(clinic.workspace.root.rglob("fold-4.ubj"))


def test_a_new_table_is_a_new_version_and_the_old_one_stays(scope, patients):
    first, second = (table_of(frame, outcome="ill") for frame in (patients, patients[:100]))
    numbers = [
        scope.add_version("s", table, source="x.csv").version.number for table in (first, first, second)
    ]
    assert numbers == [1, 1, 2]
    reopened = Scope(Workspace(scope.workspace.root))
    assert len(reopened.study("s").rows) == 100
    assert reopened.study("s", 1).rows.frame.equals(first.frame)


def test_training_that_is_stopped_leaves_nothing_behind(scope):
    study = scope.add_version("s", table_of(simulated_patients(200), outcome="ill"), source="")

    def stop_at_the_end(share, _message):
        if share == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(study, stop_at_the_end)
    assert study.model is None
    assert not list(scope.workspace.root.rglob("fold-*"))


def test_a_cohort_is_kept_under_an_opaque_key_of_its_own_study(scope, patients):
    one, other = (scope.add_version(name, table_of(patients, outcome="ill"), source="") for name in "ab")
    cohort = Cohort(conditions=(Condition(column="age", op=">", value=40),), excluded=("00007",))
    key = save_cohort(one, cohort)
    assert one.cohort(key) == cohort
    assert save_cohort(one, cohort) == key != save_cohort(other, cohort)
    assert one.cohort(save_cohort(one, EVERYONE)) == EVERYONE
    with pytest.raises(UserError, match="not in this study"):
        other.cohort(key)
