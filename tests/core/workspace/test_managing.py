"""Renaming and deleting studies, naming cohorts, and uploads."""

import io
import os
import sqlite3

import pandas as pd
import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from core.analysis import review
from core.analysis.revision import revise
from core.analysis.risks import train
from core.data.cohort import EVERYONE
from core.data.columns import Formula
from core.errors import UserError
from core.workspace.actor import Actor
from core.workspace.cohorts import name_cohort, named_cohort
from core.workspace.database import MIGRATIONS
from core.workspace.folder import DATABASE, Workspace
from core.workspace.scope import Scope
from core.workspace.viewer import Viewer
from tests.support import draft_of, quiet, simulated_patients, table_of

SMALL = simulated_patients(200)


def holding(root, text):
    return [path.name for path in root.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_deleting_a_study_leaves_no_trace_of_it_and_spares_the_others(scope):
    kept = scope.add_version("kept", table_of(SMALL, outcome="ill"), source="")
    study = scope.add_version("gone", table_of(SMALL.replace({"EU": "Atlantis"}), outcome="ill"), source="")
    train(study, quiet)
    name_cohort(study, "out", EVERYONE.with_ids("excluded", ["Atlantis-1"]))
    (scope.workspace.cache_folder / "entry").write_text("Atlantis")
    assert sorted(holding(scope.workspace.root, "Atlantis")) == ["entry", "riskmap.sqlite-wal"]
    scope.delete("gone")
    assert holding(scope.workspace.root, "Atlantis") == []
    assert [path.name for path in (scope.workspace.root / "studies").iterdir()] == [kept.record.id]
    assert len(scope.study("kept").people) == 200


def test_a_model_that_finishes_after_its_study_is_deleted_is_not_stored(scope):
    study = scope.add_version("s", table_of(SMALL, outcome="ill"), source="")

    def delete_and_import_another(share, _message):
        if share == 1:
            scope.delete("s")
            scope.add_version("s", table_of(SMALL[:150], outcome="ill"), source="")

    with pytest.raises(UserError, match="was deleted"):
        train(study, delete_and_import_another)
    assert scope.study("s").model is None
    assert not list(scope.workspace.root.rglob("fold-*"))


def test_renaming_keeps_everything_and_takes_no_other_studys_name(scope):
    first, _ = (scope.add_version(name, table_of(SMALL, outcome="ill"), source="") for name in "ab")
    cohort = EVERYONE.with_ids("only", ["00001"])
    name_cohort(first, "One", cohort)
    with pytest.raises(UserError, match="already a study 'b'"):
        scope.rename("a", "b")
    scope.rename("a", "c")
    assert named_cohort(scope.study("c"), "one") == cohort
    with pytest.raises(UserError, match="Another cohort is called 'One'"):
        name_cohort(first, "One", EVERYONE.with_ids("only", ["00002"]))


def test_a_visitor_changes_nothing(clinic):
    visitor = Scope(
        clinic.workspace, Viewer(studies=("clinic",)), Actor(name="A visitor", rights=frozenset())
    )
    for attempt in (
        lambda: visitor.rename("clinic", "mine"),
        lambda: visitor.delete("clinic"),
        lambda: name_cohort(visitor.study("clinic"), "mine", EVERYONE.with_ids("only", ["1"])),
        lambda: review.start(visitor, "p.csv", 10, None),
    ):
        with pytest.raises(UserError, match="A visitor cannot"):
            attempt()


def test_a_workspace_in_format_0001_keeps_its_choices(tmp_path):
    with create_engine(f"sqlite:///{tmp_path / DATABASE}").begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0001")
    choices = (
        '{"outcome":"ill","positive":[],"roles":[["k","ignored"]],"orders":[["k",["a","b"]]],'
        '"eligibility":["age > 3"],"negatives_callable":null,"decimal":null}'
    )
    with sqlite3.connect(tmp_path / DATABASE) as connection:
        connection.execute("INSERT INTO studies VALUES ('x', 's', 's', '', '2026-01-01')")
        connection.execute(
            "INSERT INTO versions VALUES (1, 'x', 1, '', '', ?, '', 9, '2026-01-01')", [choices]
        )
    kept = Scope(Workspace(tmp_path)).last_choices("s")
    assert (kept.about("k").role, kept.about("k").order, kept.eligibility) == (
        "ignored",
        ("a", "b"),
        ("age > 3",),
    )


def uploaded(scope, content, name="p.csv", into=None):
    upload, file = review.start(scope, name, len(content), into)
    upload.receive(file.id, 0, io.BytesIO(content), len(content))
    return upload


def leftovers(scope):
    return [*scope.workspace.uploads_folder.iterdir(), *scope.workspace.drafts_folder.iterdir()]


def test_refreshing_with_the_same_file_says_so(own_clinic, patients):
    def refresh():
        content = patients[:1_200].to_csv(index=False).encode()
        upload, file = review.start(own_clinic, "p.csv", len(content), "clinic", refresh=True)
        upload.receive(file.id, 0, io.BytesIO(content), len(content))
        return review.open_study(own_clinic, upload)

    assert refresh().version.number == 2
    with pytest.raises(UserError, match="the same as version 2, so nothing is added"):
        refresh()


def test_an_upload_is_private_until_it_is_a_study_and_then_it_is_gone(scope):
    upload = uploaded(scope, SMALL.to_csv(index=False).encode(), "March.export.csv")
    with pytest.raises(UserError, match="Choose the outcome"):
        review.open_study(scope, upload)
    assert [path for path in scope.workspace.root.rglob("*") if path.stat().st_mode & 0o077] == []
    review.edit_choices(
        upload, lambda choices: choices.with_outcome("ill").with_column("waist", role="ignored")
    )
    study = review.open_study(scope, upload)
    assert (study.record.name, len(study.people), leftovers(scope)) == ("March.export", 200, [])

    again = review.open_study(
        scope, uploaded(scope, SMALL[:150].to_csv(index=False).encode(), into="March.export")
    )
    assert (again.version.number, again.schema.column("waist").role) == (2, "ignored")


def test_a_failed_import_leaves_nothing_behind(scope):
    with pytest.raises(UserError, match="over the limit"):
        review.start(scope, "p.csv", 2 * 1024**3 + 1, None)
    with pytest.raises(UserError, match="holds no table"):
        review.review(uploaded(scope, b"not a workbook", "p.xlsx"))
    assert (leftovers(scope), scope.studies()) == ([], [])


def test_a_file_that_stops_short_or_runs_over_is_never_read(scope):
    upload, file = review.start(scope, "p.csv", 20, None)
    upload.receive(file.id, 0, io.BytesIO(b"x,ill\n1,0\n2,1\n"), 14)
    for offset, length in ((0, 6), (14, 7)):
        with pytest.raises(UserError, match="broke off"):
            upload.receive(file.id, offset, io.BytesIO(b"3" * length), length)
    with pytest.raises(UserError, match="did not arrive whole"):
        review.review(upload)


def test_an_upload_left_for_a_day_is_removed(scope):
    old, new = (uploaded(scope, b"x,ill\n1,0\n") for _ in range(2))
    os.utime(old.folder, (0, 0))
    assert scope.uploads() == [new]
    assert leftovers(scope) == [new.folder]


def test_a_new_version_keeps_what_was_just_chosen_and_follows_a_renamed_study(scope):
    earlier = draft_of(SMALL, outcome="ill", roles=(("waist", "ignored"),))
    study = scope.add_version("a", earlier.table(), source="", choices=earlier.choices)
    upload = uploaded(scope, SMALL.to_csv(index=False).encode())
    review.edit_choices(upload, lambda choices: choices.with_outcome("smoker").but(eligibility=["age > 40"]))
    review.save_into(upload, study)
    scope.rename("a", "b")
    again = review.open_study(scope, upload)
    assert (again.record.name, again.version.number, again.schema.outcome.column) == ("b", 2, "smoker")
    assert (len(again.people), again.schema.column("waist").role) == ((SMALL["age"] > 40).sum(), "ignored")


@pytest.mark.parametrize("top", ["120", ">100"])
def test_a_study_reviewed_again_is_the_same_study_until_something_is_changed(scope, top):
    frame = SMALL.assign(
        waist=SMALL["waist"].astype(str).mask(SMALL["waist"] > 100, top), code=["007", "12"] * 100
    )
    made = {"heft": Formula(op="ratio", first="bmi", second="age")}
    draft = draft_of(
        frame,
        outcome="waist",
        cuts=[100],
        constructed=made,
        eligibility=["age > 30"],
        columns={"region": {"order": ["NA", "EU", "Asia"]}},
    )
    study = scope.add_version("s", draft.table(), source="", choices=draft.choices)
    upload = revise(scope, study)
    review.edit_choices(upload, lambda choices: choices.with_column("bmi", label="Body mass"))
    again = review.open_study(scope, upload)
    pd.testing.assert_frame_equal(again.people.frame, study.people.frame, check_like=True)
    assert again.people.case.tolist() == study.people.case.tolist()
    assert [c.name for c in again.schema.predictors] == [c.name for c in study.schema.predictors]
    assert (again.version.number, again.schema.column("bmi").label) == (2, "Body mass")


def test_a_column_stays_left_out_when_the_next_file_spells_it_otherwise_and_it_is_edited(scope):
    earlier = draft_of(SMALL, outcome="ill", roles=(("waist", "ignored"),))
    scope.add_version("s", earlier.table(), source="", choices=earlier.choices)
    upload = uploaded(scope, SMALL.rename(columns=str.upper).to_csv(index=False).encode(), into="s")
    review.review(upload)
    review.edit_choices(upload, lambda choices: choices.with_column("WAIST", unit="cm"))
    waist = review.open_study(scope, upload).schema.column("WAIST")
    assert (waist.role, waist.unit) == ("ignored", "cm")
    assert list(scope.study("s").choices.columns) == ["WAIST"]
