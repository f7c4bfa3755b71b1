"""The tables of a workspace's database. Every change here needs a migration."""

from datetime import UTC, datetime

from sqlalchemy import ForeignKey, MetaData, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

REVISION = "0004"
"""The newest migration. Knowing it here spares every start the cost of importing Alembic."""


def now() -> datetime:
    """UTC without a zone, as SQLite keeps it."""
    return datetime.now(UTC).replace(tzinfo=None)


class Record(DeclarativeBase):
    # SQLite alters a table by copying it, which needs every constraint to have a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )


class StudyRecord(Record):
    __tablename__ = "studies"

    id: Mapped[str] = mapped_column(primary_key=True)
    """Random. It names the study's folder and salts its keys."""
    name: Mapped[str] = mapped_column(unique=True)
    title: Mapped[str]
    about: Mapped[str]
    created: Mapped[datetime] = mapped_column(default=now)


class VersionRecord(Record):
    """One extract. Neither the record nor its file ever changes."""

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("study_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    number: Mapped[int]
    content_key: Mapped[str]
    schema_json: Mapped[str]
    choices_json: Mapped[str | None]
    """What the user said on import, for the next version to follow."""
    source: Mapped[str]
    notes: Mapped[str] = mapped_column(server_default="")
    """What was passed over or left out in reading the source, a line for each."""
    rows: Mapped[int]
    created: Mapped[datetime] = mapped_column(default=now)


class ModelRecord(Record):
    """The default model trained on a version."""

    __tablename__ = "models"

    id: Mapped[str] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id", ondelete="CASCADE"), unique=True)
    rows_limit: Mapped[int | None]
    """How many rows each fold learned from, where that was a sample."""
    created: Mapped[datetime] = mapped_column(default=now)


class CohortRecord(Record):
    __tablename__ = "cohorts"

    key: Mapped[str] = mapped_column(primary_key=True)
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    cohort_json: Mapped[str]
    created: Mapped[datetime] = mapped_column(default=now)


class CohortNameRecord(Record):
    __tablename__ = "cohort_names"

    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(ForeignKey("cohorts.key", ondelete="CASCADE"))
    created: Mapped[datetime] = mapped_column(default=now)


class LabTestRecord(Record):
    """It outlives a version, and changing it needs no new one."""

    __tablename__ = "lab_tests"

    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True)
    column: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    unit: Mapped[str]
    category: Mapped[str]
    used: Mapped[bool]
    summarised: Mapped[str]
    """The key of the values that a long table gave the column. While it has them, the next may replace it."""


class JobRecord(Record):
    __tablename__ = "jobs"

    id: Mapped[int] = mapped_column(primary_key=True)
    task: Mapped[str]
    arguments: Mapped[str] = mapped_column(server_default="")
    """JSON, for a task that takes any."""
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id", ondelete="CASCADE"))
    state: Mapped[str]
    progress: Mapped[float] = mapped_column(default=0.0)
    message: Mapped[str] = mapped_column(default="")
    created: Mapped[datetime] = mapped_column(default=now)
