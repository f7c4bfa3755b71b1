"""One version of a study, as one viewer may see it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from sqlalchemy import delete, select
from sqlalchemy.dialects.sqlite import insert

from core.data.cohort import EVERYONE, MAX_DEPTH, Cohort
from core.data.columns import Kind, Role, find_name
from core.data.schema import Schema
from core.data.table import Table
from core.errors import UserError, listing
from core.importing.choices import Choices
from core.keys import code_key, content_key
from core.workspace.folder import Workspace
from core.workspace.memory import remember
from core.workspace.records import CohortNameRecord, CohortRecord, ModelRecord, StudyRecord, VersionRecord
from core.workspace.viewer import OWNER, Viewer

COHORT_KEY_LENGTH = 16
CELLS_AT_ONCE = 1_000_000
MAX_NAME_LENGTH = 80

T = TypeVar("T")


@dataclass(frozen=True)
class Study:
    """Made by `Scope`. Its tables and keys are already limited to the viewer."""

    workspace: Workspace
    viewer: Viewer
    record: StudyRecord
    version: VersionRecord
    _models: list[ModelRecord] = field(default_factory=list, init=False, compare=False)
    """The active model once it has been read, so that one request has one model."""

    @cached_property
    def schema(self) -> Schema:
        return self.remember(
            "schema", lambda: self.viewer.sees_of(Schema.model_validate_json(self.version.schema_json))
        )

    @property
    def choices(self) -> Choices:
        """What the user said on import."""
        return Choices.model_validate_json(self.version.choices_json or "{}")

    @cached_property
    def rows(self) -> Table:
        """The extract, with its earlier rows and its ineligible people."""
        return self.remember("rows", self._load if self.viewer == OWNER else self._visible_rows)

    @cached_property
    def people(self) -> Table:
        return self.remember("people", lambda: self.rows.people())

    @property
    def whole(self) -> "Study":
        """Without the viewer's limits, for fitting only: a risk or a place must not depend on who looks."""
        return self if self.viewer == OWNER else Study(self.workspace, OWNER, self.record, self.version)

    @property
    def model(self) -> ModelRecord | None:
        """The active model, once there is one."""
        if not self._models:
            with self.workspace.read() as session:
                self._models.extend(
                    session.scalars(select(ModelRecord).filter_by(version_id=self.version.id))
                )
        return self._models[0] if self._models else None

    @property
    def model_key(self) -> str | None:
        """Belongs in the key of anything that rests on risks."""
        return model.id if (model := self.model) else None

    @property
    def exists(self) -> bool:
        """False once it has been deleted, after which nothing of it may be written."""
        with self.workspace.read() as session:
            return session.get(StudyRecord, self.record.id) is not None

    def versions(self) -> list[VersionRecord]:
        with self.workspace.read() as session:
            query = (
                select(VersionRecord).filter_by(study_id=self.record.id).order_by(VersionRecord.number.desc())
            )
            return list(session.scalars(query))

    def at_version(self, number: int) -> "Study":
        return Study(self.workspace, self.viewer, self.record, {v.number: v for v in self.versions()}[number])

    def path(self, name: str) -> Path:
        return self.workspace.path(self.record.id, name)

    def key(self, *parts: object) -> str:
        """A cache key that differs whenever the code, the data or what the viewer may see does."""
        return content_key(
            code_key(), self.record.id, self.version.id, self.version.content_key, self.viewer, parts
        )

    def remember(self, what: object, compute: Callable[[], T]) -> T:
        return remember(self.record.id, self.key(what), compute)

    def cohort(self, key: str | None) -> Cohort:
        if not key:
            return EVERYONE
        with self.workspace.read() as session:
            record = session.get(CohortRecord, key)
        if record is None or record.study_id != self.record.id:
            raise UserError("This link's selection is not in this study.")
        return self.checked(Cohort.model_validate_json(record.cohort_json))

    def save_cohort(self, cohort: Cohort) -> str | None:
        """Its opaque key, or None for everyone. Equal cohorts share a key, and so their cached results."""
        if cohort == EVERYONE:
            return None
        if cohort.depth > MAX_DEPTH:
            raise UserError(
                f"A cohort can be widened, or lassoed on a refitted map, {MAX_DEPTH - 1} times. "
                "To go further, model it on its own from the Cohorts page."
            )
        cohort = self.checked(cohort)
        key = content_key(self.record.id, cohort)[:COHORT_KEY_LENGTH]
        values = {"key": key, "study_id": self.record.id, "cohort_json": cohort.model_dump_json()}
        with self.workspace.write() as session:
            session.execute(insert(CohortRecord).values(values).on_conflict_do_nothing())
        return key

    def named_cohorts(self) -> dict[str, str]:
        """From each name to its cohort's key, oldest first."""
        query = select(CohortNameRecord).filter_by(study_id=self.record.id).order_by(CohortNameRecord.created)
        with self.workspace.read() as session:
            return {record.name: record.key for record in session.scalars(query)}

    def named_cohort(self, name: str) -> Cohort:
        return self.cohort(self.named_cohorts()[self._cohort_name(name)])

    def name_cohort(self, name: str, cohort: Cohort) -> None:
        self.viewer.require_owner("name a cohort")
        check_name(name)
        if (key := self.save_cohort(cohort)) is None:
            raise UserError("This cohort is everyone. Add a filter first.")
        with self.workspace.write() as session:
            held = session.get(CohortNameRecord, (self.record.id, name))
            if held is None:
                session.add(CohortNameRecord(study_id=self.record.id, name=name, key=key))
            elif held.key != key:
                raise UserError(f"Another cohort is called '{name}'. Remove that name, or choose a new one.")

    def unname_cohort(self, name: str) -> None:
        """Links to the cohort keep working."""
        self.viewer.require_owner("remove a cohort's name")
        name = self._cohort_name(name)
        with self.workspace.write() as session:
            session.execute(delete(CohortNameRecord).filter_by(study_id=self.record.id, name=name))

    def _cohort_name(self, name: str) -> str:
        named = list(self.named_cohorts())
        if (found := find_name(name, named)) is None:
            others = f" The named cohorts are {listing(named)}." if named else ""
            raise UserError(f"'{self.record.name}' has no cohort called '{name}'.{others}")
        return found

    def checked(self, cohort: Cohort) -> Cohort:
        conditions = tuple(condition.checked(self.schema.columns) for condition in cohort.conditions)
        suggested = tuple(condition.checked(self.schema.columns) for condition in cohort.suggested)
        if cohort.widened:
            self.checked(cohort.widened.cohort)
        drawn_on = (cohort.region and cohort.region.version) or self.version.number
        if drawn_on != self.version.number and not all(
            study.schema.having(Role.ID) for study in (self, self.at_version(drawn_on))
        ):
            raise UserError(
                f"This cohort's lasso was drawn on version {drawn_on}, and with no ids its people cannot be "
                f"found in version {self.version.number}. Draw it again."
            )
        return cohort.model_copy(update={"conditions": conditions, "suggested": suggested})

    def _load(self) -> Table:
        values: dict[str, pd.Series] = {}
        names = [column.name for column in self.schema.columns]
        # Some columns at a time, since the whole table would be held twice.
        step = 1 + CELLS_AT_ONCE // self.version.rows
        with pa.parquet.ParquetFile(self.path(table_name(self.version))) as file:
            for start in range(0, len(names), step):
                values |= file.read(names[start : start + step], use_threads=False).to_pandas().items()
        frame = pd.DataFrame({name: values[name] for name in names}, copy=False)
        # Parquet keeps a category's values but promises nothing of their order, which codes depend on.
        for column in self.schema.columns:
            if column.kind is Kind.CATEGORY:
                frame[column.name] = frame[column.name].astype("category").cat.set_categories(column.levels)
        return Table.of(self.schema, frame)

    def _visible_rows(self) -> Table:
        rows = self.whole.rows
        seen = rows.take(self.viewer.sees_rows(rows))
        return Table(self.schema, seen.frame[[column.name for column in self.schema.columns]], rows)


def check_name(name: str) -> None:
    if not re.fullmatch(rf"\S(.{{0,{MAX_NAME_LENGTH - 2}}}\S)?", name) or not name.isprintable():
        raise UserError(f"A name has 1 to {MAX_NAME_LENGTH} characters, with no space at either end.")


def table_name(version: VersionRecord) -> str:
    return f"version-{version.number}.parquet"
