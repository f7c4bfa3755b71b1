"""Policies, calls, refreshed versions, and models that outlive the version they were made on."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("versions", sa.Column("refreshed", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("versions", sa.Column("extracted", sa.Date))
    op.add_column("versions", sa.Column("doubts", sa.String, nullable=False, server_default=""))
    op.add_column("versions", sa.Column("confirmed_by", sa.String))

    with op.batch_alter_table("models") as models:
        models.drop_constraint("uq_models_version_id", type_="unique")
        models.add_column(sa.Column("number", sa.Integer, nullable=False, server_default="0"))
        models.add_column(sa.Column("origin", sa.String, nullable=False, server_default="trained"))
        models.add_column(sa.Column("base_id", sa.String))
        models.add_column(sa.Column("schema_json", sa.String, nullable=False, server_default=""))
    op.execute(
        """
        UPDATE models SET
          schema_json = (SELECT schema_json FROM versions WHERE id = models.version_id),
          number = (
            SELECT count(*) FROM models AS other
            JOIN versions AS theirs ON theirs.id = other.version_id
            JOIN versions AS own ON own.id = models.version_id
            WHERE theirs.study_id = own.study_id AND theirs.number <= own.number
          )
        """
    )

    op.create_table(
        "policies",
        sa.Column("study_id", sa.String, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("model_id", sa.String),
        sa.Column("score", sa.String),
        sa.Column("lower_is_riskier", sa.Boolean, nullable=False),
        sa.Column("threshold", sa.Double, nullable=False),
        sa.Column("recall_months", sa.Integer, nullable=False),
        sa.Column("reason", sa.String, nullable=False),
        sa.Column("author", sa.String, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("study_id", "number", name="pk_policies"),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name="fk_policies_study_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name="fk_policies_model_id"),
    )
    op.create_table(
        "calls",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("study_id", sa.String, nullable=False),
        sa.Column("person", sa.String, nullable=False),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("since", sa.Date),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("call_back", sa.Date),
        sa.Column("assignee", sa.String, nullable=False),
        sa.Column("note", sa.String, nullable=False),
        sa.Column("placement", sa.String, nullable=False),
        sa.Column("why", sa.String, nullable=False),
        sa.Column("risk", sa.Double),
        sa.Column("practice", sa.String),
        sa.Column("author", sa.String, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_calls"),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name="fk_calls_study_id", ondelete="CASCADE"),
    )
    op.create_index("ix_calls_study", "calls", ["study_id"])
    op.create_index("ix_calls_person", "calls", ["study_id", "person", "round"])
