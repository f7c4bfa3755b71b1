"""One version of a study, as one viewer may see it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import pandas as pd
from sqlalchemy import select
from sqlalchemy.dialects.sqlite import insert

from core.data.cohort import EVERYONE, Cohort
from core.data.columns import Kind
from core.data.schema import Schema
from core.data.table import Table
from core.errors import UserError
from core.keys import code_key, content_key
from core.workspace.folder import Workspace
from core.workspace.memory import remember
from core.workspace.records import CohortRecord, ModelRecord, StudyRecord, VersionRecord
from core.workspace.viewer import OWNER, Viewer

COHORT_KEY_LENGTH = 16

T = TypeVar("T")


@dataclass(frozen=True)
class Study:
    """Made by `Scope`. Its tables and keys are already limited to the viewer."""

    workspace: Workspace
    viewer: Viewer
    record: StudyRecord
    version: VersionRecord

    @cached_property
    def schema(self) -> Schema:
        return self.remember(
            "schema", lambda: self.viewer.sees_of(Schema.model_validate_json(self.version.schema_json))
        )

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
        with self.workspace.read() as session:
            return session.scalar(select(ModelRecord).filter_by(version_id=self.version.id))

    @property
    def model_key(self) -> str | None:
        """Belongs in the key of anything that rests on risks."""
        return model.id if (model := self.model) else None

    def versions(self) -> list[VersionRecord]:
        with self.workspace.read() as session:
            query = (
                select(VersionRecord).filter_by(study_id=self.record.id).order_by(VersionRecord.number.desc())
            )
            return list(session.scalars(query))

    def path(self, name: str) -> Path:
        return self.workspace.path(self.record.id, name)

    def key(self, *parts: object) -> str:
        """A cache key that differs whenever the code, the data or what the viewer may see does."""
        return content_key(
            code_key(), self.record.id, self.version.id, self.version.content_key, self.viewer, parts
        )

    def remember(self, what: object, compute: Callable[[], T]) -> T:
        return remember(self.key(what), compute)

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
        cohort = self.checked(cohort)
        key = content_key(self.record.id, cohort)[:COHORT_KEY_LENGTH]
        values = {"key": key, "study_id": self.record.id, "cohort_json": cohort.model_dump_json()}
        with self.workspace.write() as session:
            session.execute(insert(CohortRecord).values(values).on_conflict_do_nothing())
        return key

    def checked(self, cohort: Cohort) -> Cohort:
        conditions = tuple(condition.checked(self.schema.columns) for condition in cohort.conditions)
        return cohort.model_copy(update={"conditions": conditions})

    def _load(self) -> Table:
        frame = pd.read_parquet(self.path(table_name(self.version)))
        # Parquet keeps a category's values but promises nothing of their order, which codes depend on.
        for column in self.schema.columns:
            if column.kind is Kind.CATEGORY:
                frame[column.name] = frame[column.name].astype("category").cat.set_categories(column.levels)
        return Table.of(self.schema, frame)

    def _visible_rows(self) -> Table:
        rows = self.whole.rows
        seen = rows.take(self.viewer.sees_rows(rows))
        return Table(self.schema, seen.frame[[column.name for column in self.schema.columns]], seen.keys)


def table_name(version: VersionRecord) -> str:
    return f"version-{version.number}.parquet"
