"""Jobs that take arguments."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("arguments", sa.String, nullable=False, server_default=""))
