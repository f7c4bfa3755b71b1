"""Accounts, their sessions, the audit trail, and who asked for a job."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("asker", sa.String, nullable=False, server_default=""))
    op.add_column("jobs", sa.Column("address", sa.String, nullable=False, server_default=""))
    op.add_column("jobs", sa.Column("interruptions", sa.Integer, nullable=False, server_default="0"))
    op.create_table(
        "accounts",
        sa.Column("name", sa.String, nullable=False),
        sa.Column("role", sa.String, nullable=False),
        sa.Column("practices", sa.JSON),
        sa.Column("password_hash", sa.String),
        sa.Column("subject", sa.String),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_accounts"),
    )
    op.create_table(
        "sessions",
        sa.Column("key", sa.String, nullable=False),
        sa.Column("account", sa.String, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("seen", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_sessions"),
        sa.ForeignKeyConstraint(
            ["account"], ["accounts.name"], name="fk_sessions_account", ondelete="CASCADE"
        ),
    )
    op.create_table(
        "attempts",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name_key", sa.String, nullable=False),
        sa.Column("address", sa.String, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_attempts"),
    )
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        *(
            sa.Column(name, sa.String, nullable=False)
            for name in ("actor", "address", "action", "study", "detail")
        ),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
    )
