"""What has been said of a study's lab tests."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "lab_tests",
        sa.Column("study_id", sa.String, nullable=False),
        sa.Column("column", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("unit", sa.String, nullable=False),
        sa.Column("category", sa.String, nullable=False),
        sa.Column("used", sa.Boolean, nullable=False),
        sa.Column("summarised", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("study_id", "column", name="pk_lab_tests"),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name="fk_lab_tests_study_id", ondelete="CASCADE"
        ),
    )
