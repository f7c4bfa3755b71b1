"""Named cohorts, a version's notes on how its file was read, and choices kept by column."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "cohort_names",
        sa.Column("study_id", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("key", sa.String, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("study_id", "name", name="pk_cohort_names"),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name="fk_cohort_names_study_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["key"], ["cohorts.key"], name="fk_cohort_names_key", ondelete="CASCADE"),
    )
    op.add_column("versions", sa.Column("notes", sa.String, nullable=False, server_default=""))

    database = op.get_bind()
    stored = database.execute(sa.text("SELECT id, choices_json FROM versions WHERE choices_json IS NOT NULL"))
    for version, text in stored.all():
        choices = json.loads(text)
        columns = {name: {"role": role} for name, role in choices.pop("roles")}
        for name, order in choices.pop("orders"):
            columns.setdefault(name, {})["order"] = order
        del choices["decimal"]
        database.execute(
            sa.text("UPDATE versions SET choices_json = :choices WHERE id = :id"),
            {"choices": json.dumps(choices | {"columns": columns}), "id": version},
        )
