"""Studies, versions, models, cohorts and jobs."""

from datetime import datetime

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "studies",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("about", sa.String, nullable=False),
        _created(),
        sa.PrimaryKeyConstraint("id", name="pk_studies"),
        sa.UniqueConstraint("name", name="uq_studies_name"),
    )
    op.create_table(
        "versions",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("study_id", sa.String, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("content_key", sa.String, nullable=False),
        sa.Column("schema_json", sa.String, nullable=False),
        sa.Column("choices_json", sa.String),
        sa.Column("source", sa.String, nullable=False),
        sa.Column("rows", sa.Integer, nullable=False),
        _created(),
        sa.PrimaryKeyConstraint("id", name="pk_versions"),
        sa.UniqueConstraint("study_id", "number", name="uq_versions_study_id_number"),
        _owned("versions", "study_id", "studies.id"),
    )
    op.create_table(
        "models",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("version_id", sa.Integer, nullable=False),
        sa.Column("rows_limit", sa.Integer),
        _created(),
        sa.PrimaryKeyConstraint("id", name="pk_models"),
        sa.UniqueConstraint("version_id", name="uq_models_version_id"),
        _owned("models", "version_id", "versions.id"),
    )
    op.create_table(
        "cohorts",
        sa.Column("key", sa.String, nullable=False),
        sa.Column("study_id", sa.String, nullable=False),
        sa.Column("cohort_json", sa.String, nullable=False),
        _created(),
        sa.PrimaryKeyConstraint("key", name="pk_cohorts"),
        _owned("cohorts", "study_id", "studies.id"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("task", sa.String, nullable=False),
        sa.Column("version_id", sa.Integer, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("message", sa.String, nullable=False),
        _created(),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        _owned("jobs", "version_id", "versions.id"),
    )


def _created() -> sa.Column[datetime]:
    return sa.Column("created", sa.DateTime, nullable=False)


def _owned(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [owner], name=f"fk_{table}_{column}", ondelete="CASCADE")
