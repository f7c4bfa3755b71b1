"""The tables of a workspace's database. Every change here needs a migration."""

from datetime import UTC, date, datetime
from enum import StrEnum

from sqlalchemy import JSON, Double, ForeignKey, Index, MetaData, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

REVISION = "0006"
"""The newest migration. Knowing it here spares every start the cost of importing Alembic."""


def now() -> datetime:
    """UTC without a zone, as SQLite keeps it."""
    return datetime.now(UTC).replace(tzinfo=None)


def local(moment: datetime) -> datetime:
    """A stored moment on the server's clock."""
    return moment.replace(tzinfo=UTC).astimezone()


def today() -> date:
    return local(now()).date()


class Origin(StrEnum):
    TRAINED = "trained"
    RECALIBRATED = "recalibrated"
    IMPORTED = "imported"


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
    """One extract. Its file never changes, nor does its record but to be confirmed."""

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
    refreshed: Mapped[bool] = mapped_column(server_default="0")
    """Whether it was read under the schema of the version before, whose model it then keeps."""
    extracted: Mapped[date | None]
    """When it left the records system, if that was said."""
    doubts: Mapped[str] = mapped_column(server_default="")
    """A line for each column that seems to have changed its units or words."""
    confirmed_by: Mapped[str | None]
    created: Mapped[datetime] = mapped_column(default=now)

    @property
    def day(self) -> date:
        return self.extracted or local(self.created).date()

    @property
    def held(self) -> bool:
        """No risk is given and no list made, until someone confirms that it is right."""
        return bool(self.doubts) and self.confirmed_by is None


class ModelRecord(Record):
    """It never changes. Its version is the one that it was trained on, recalibrated to or imported into."""

    __tablename__ = "models"

    id: Mapped[str] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id", ondelete="CASCADE"))
    number: Mapped[int] = mapped_column(server_default="0")
    """Within its study."""
    origin: Mapped[str] = mapped_column(server_default="trained")
    base_id: Mapped[str | None]
    """The model that it recalibrates."""
    schema_json: Mapped[str] = mapped_column(server_default="", deferred=True)
    """Of what it learned from."""
    rows_limit: Mapped[int | None]
    """How many rows each fold learned from, where that was a sample."""
    created: Mapped[datetime] = mapped_column(default=now)


class PolicyRecord(Record):
    """The newest is in force. It has a model, or else the column of an existing score."""

    __tablename__ = "policies"

    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    model_id: Mapped[str | None] = mapped_column(ForeignKey("models.id"))
    score: Mapped[str | None]
    lower_is_riskier: Mapped[bool]
    threshold: Mapped[float] = mapped_column(Double)
    recall_months: Mapped[int]
    reason: Mapped[str]
    author: Mapped[str]
    created: Mapped[datetime] = mapped_column(default=now)


class CallRecord(Record):
    """A person's entry after one change. See core/screening/entries.py."""

    __tablename__ = "calls"
    __table_args__ = (
        Index("ix_calls_study", "study_id"),
        Index("ix_calls_person", "study_id", "person", "round"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    person: Mapped[str]
    """Their id or, where there are none, their row in one version."""
    round: Mapped[int]
    status: Mapped[str]
    since: Mapped[date | None]
    attempts: Mapped[int]
    call_back: Mapped[date | None]
    assignee: Mapped[str]
    note: Mapped[str]
    placement: Mapped[str]
    why: Mapped[str]
    risk: Mapped[float | None] = mapped_column(Double)
    practice: Mapped[str | None]
    author: Mapped[str]
    created: Mapped[datetime]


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
    asker: Mapped[str] = mapped_column(server_default="")
    address: Mapped[str] = mapped_column(server_default="")
    interruptions: Mapped[int] = mapped_column(server_default="0")
    created: Mapped[datetime] = mapped_column(default=now)


class AccountRecord(Record):
    __tablename__ = "accounts"

    name: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[str]
    practices: Mapped[list[str] | None] = mapped_column(JSON)
    """None for all of them."""
    password_hash: Mapped[str | None]
    """None for single sign-on."""
    subject: Mapped[str | None]
    """Who the provider said it was, at the first sign-in."""
    created: Mapped[datetime] = mapped_column(default=now)


class SessionRecord(Record):
    __tablename__ = "sessions"

    key: Mapped[str] = mapped_column(primary_key=True)
    account: Mapped[str] = mapped_column(ForeignKey("accounts.name", ondelete="CASCADE"))
    created: Mapped[datetime] = mapped_column(default=now)
    seen: Mapped[datetime] = mapped_column(default=now)


class AttemptRecord(Record):
    """A recent sign-in that has not succeeded."""

    __tablename__ = "attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    name_key: Mapped[str]
    address: Mapped[str]
    created: Mapped[datetime] = mapped_column(default=now)


class AuditRecord(Record):
    __tablename__ = "audit"

    id: Mapped[int] = mapped_column(primary_key=True)
    created: Mapped[datetime] = mapped_column(default=now)
    actor: Mapped[str]
    address: Mapped[str]
    action: Mapped[str]
    study: Mapped[str]
    detail: Mapped[str]
