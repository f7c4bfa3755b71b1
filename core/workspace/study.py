"""One version of a study, as one viewer may see it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import select

from core.data.cohort import EVERYONE, Cohort
from core.data.columns import Column, Role
from core.data.fit import misfit, scored_by
from core.data.schema import Schema
from core.data.table import Table
from core.errors import UserError
from core.importing.choices import Choices
from core.importing.outcome import with_median_fixed
from core.keys import code_key, content_key
from core.workspace import audit
from core.workspace.actor import Actor, local_user
from core.workspace.folder import Workspace
from core.workspace.memory import remember
from core.workspace.records import (
    CallRecord,
    CohortRecord,
    ModelRecord,
    Origin,
    PolicyRecord,
    StudyRecord,
    VersionRecord,
    today,
)
from core.workspace.tables import load_table
from core.workspace.viewer import OWNER, Viewer

MAX_NAME_LENGTH = 80

T = TypeVar("T")


@dataclass(frozen=True)
class Study:
    """Made by `Scope`. Its tables and keys are already limited to the viewer."""

    workspace: Workspace
    viewer: Viewer
    record: StudyRecord
    version: VersionRecord
    actor: Actor = field(default_factory=local_user)
    chosen: ModelRecord | None = None
    """Stands in for the active model."""
    _read: dict[str, Any] = field(default_factory=dict, compare=False)
    """What has been read of the models and the policy, so that one request has one of each."""

    @cached_property
    def schema(self) -> Schema:
        return self.remember(
            "schema", lambda: self.viewer.sees_of(Schema.model_validate_json(self.version.schema_json))
        )

    @property
    def notes(self) -> list[str]:
        """On how the file was read. They may quote anybody's cells."""
        sees_all = self.viewer.contact_details and self.viewer.practices is None
        return self.version.notes.splitlines() if sees_all else []

    def audit(self, action: audit.Action, detail: str) -> None:
        audit.record(self.workspace, self.actor, action, detail, self.record.name)

    def viewed(self, ids: Iterable[str]) -> None:
        """Whoever shows people one by one says so."""
        if named := ", ".join(ids):
            self.audit(
                audit.Action.VIEW,
                named if self.schema.having(Role.ID) else f"rows of version {self.version.number}: {named}",
            )

    @property
    def choices(self) -> Choices:
        """What the user said on import."""
        said = Choices.model_validate_json(self.version.choices_json or "{}")
        return with_median_fixed(said, self.whole.rows) if "median" in said.cuts else said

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
        return self if self.viewer == OWNER else replace(self, viewer=OWNER)

    @property
    def policy(self) -> PolicyRecord | None:
        if "policy" not in self._read:
            query = select(PolicyRecord).filter_by(study_id=self.record.id)
            with self.workspace.read() as session:
                self._read["policy"] = session.scalar(query.order_by(PolicyRecord.number.desc()).limit(1))
        found: PolicyRecord | None = self._read["policy"]
        return found

    @property
    def policy_number(self) -> int | None:
        return self.policy.number if self.policy else None

    @property
    def model(self) -> ModelRecord | None:
        """The adopted one, else this version's own, else that of the version which it refreshes."""
        if self.chosen is None and self._read.get("model") is None:
            models, adopted = self.models(), self.policy and self.policy.model_id
            trained = sorted((m for m in models if m.origin == Origin.TRAINED), key=lambda m: -m.version_id)
            offered = [m for m in models if m.id == adopted]
            offered += [m for m in trained if m.version_id == self.version.id]
            offered += [m for m in trained if m.version_id < self.version.id and self.version.refreshed]
            self._read["model"] = next((m for m in offered if not self.misfit(m)), None)
        return self.chosen or self._read["model"]

    def models(self) -> list[ModelRecord]:
        """Of every version, newest first."""
        query = select(ModelRecord).join(VersionRecord).filter_by(study_id=self.record.id)
        with self.workspace.read() as session:
            return list(session.scalars(query.order_by(ModelRecord.number.desc())))

    def own_model(self) -> ModelRecord | None:
        """The one that was trained on this version."""
        own = (m for m in self.models() if (m.version_id, m.origin) == (self.version.id, Origin.TRAINED))
        return next(own, None)

    def using(self, model: ModelRecord) -> "Study":
        if why := self.misfit(model):
            raise UserError(f"Model {model.number} cannot score version {self.version.number}: it {why}.")
        return replace(self, chosen=model)

    def misfit(self, model: ModelRecord) -> str:
        """Why the model cannot score this version, if it cannot."""
        if model.version_id == self.version.id:
            return ""

        def compute() -> str:
            imported = self.root_of(model).origin == Origin.IMPORTED
            return misfit(self.schema_of(model), self.whole.schema, imported=imported)

        return self.whole.remember(("misfit", model.id), compute)

    def root_of(self, model: ModelRecord) -> ModelRecord:
        """The model itself, or the one that it recalibrates."""
        return next(m for m in self.models() if m.id == model.base_id) if model.base_id else model

    def schema_of(self, model: ModelRecord) -> Schema:
        with self.workspace.read() as session:
            return Schema.model_validate_json(session.get_one(ModelRecord, model.id).schema_json)

    @property
    def scored(self) -> Schema:
        """The schema whose predictors are the columns that the active model uses."""
        if (model := self.model) is None:
            return self.schema
        return self.remember(("scored", model.id), lambda: scored_by(self.schema_of(model), self.schema))

    @property
    def relied_on(self) -> tuple[Column, ...]:
        """The columns whose values decide who is listed."""
        named = {name for criterion in self.schema.eligibility for name in criterion.columns}
        named |= {self.policy.score} if self.policy and self.policy.score else set()
        return tuple(c for c in self.scored.columns if c.role is Role.PREDICTOR or c.name in named)

    @property
    def home(self) -> "Study":
        """The version that the active model was made on, as the model sees it."""
        if (model := self.model) is None or model.version_id == self.version.id:
            return self
        return self._at(next(v for v in self.versions() if v.id == model.version_id)).using(model)

    def require_confirmed(self) -> None:
        if self.version.held:
            raise UserError(
                f"Version {self.version.number} of '{self.record.name}' is on hold, "
                "since its units, words or ids "
                "may have changed. Confirm or discard it on the Refresh page, or with `riskmap refresh`."
            )

    @cached_property
    def calls_key(self) -> tuple[object, ...]:
        """Changes with any entry of the call list, with the policy, and with the day, as people are recalled.

        It has times, since another sandbox or a restored workspace has the same numbers for other things.
        """
        last = select(CallRecord.id, CallRecord.created).filter_by(study_id=self.record.id)
        with self.workspace.read() as session:
            found = session.execute(last.order_by(CallRecord.id.desc()).limit(1)).first()
        return found and tuple(found), today(), self.policy and self.policy.created

    @property
    def has_calls(self) -> bool:
        return self.calls_key[0] is not None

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
        return self._at({v.number: v for v in self.versions()}[number])

    def before(self) -> "Study | None":
        """The last version before this one that is not on hold."""
        earlier = (v for v in self.versions() if v.number < self.version.number and not v.held)
        return next(map(self._at, earlier), None)

    def again(self) -> "Study":
        """With whatever has been decided since it was opened."""
        return self.at_version(self.version.number)

    def _at(self, version: VersionRecord) -> "Study":
        return Study(self.workspace, self.viewer, self.record, version, self.actor)

    def path(self, name: str) -> Path:
        return self.workspace.path(self.record.id, name)

    def key(self, *parts: object) -> str:
        """A cache key that differs whenever the code, the data or what the viewer may see does."""
        return content_key(
            code_key(), self.record.id, self.version.id, self.version.content_key, self.viewer, parts
        )

    def remember(self, what: object, compute: Callable[[], T]) -> T:
        return remember(self.record.id, self.key(what), compute)

    def remember_latest(self, what: object, stamp: object, compute: Callable[[], T]) -> T:
        """For what changes often. A new stamp puts out the last result, and not some table."""
        slot: list[tuple[object, T]] = self.remember(what, list)
        if not (held := [value for stamped, value in slot[:] if stamped == stamp]):
            held = [compute()]
            slot[:] = [(stamp, held[0])]
        return held[0]

    def cohort(self, key: str | None) -> Cohort:
        if not key:
            return EVERYONE
        for workspace in dict.fromkeys([self.workspace.shared, self.workspace]):
            with workspace.read() as session:
                record = session.get(CohortRecord, key)
            if record is not None and record.study_id == self.record.id:
                return self.checked(Cohort.model_validate_json(record.cohort_json))
        raise UserError("This link's selection is not in this study.")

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
        return load_table(self.path(table_name(self.version)), self.schema)

    def _visible_rows(self) -> Table:
        rows = self.whole.rows
        seen = rows.take(self.viewer.sees_rows(rows))
        return Table(self.schema, seen.frame[[column.name for column in self.schema.columns]], rows)


def check_name(name: str) -> None:
    if not re.fullmatch(rf"\S(.{{0,{MAX_NAME_LENGTH - 2}}}\S)?", name) or not name.isprintable():
        raise UserError(f"A name has 1 to {MAX_NAME_LENGTH} characters, with no space at either end.")


def table_name(version: VersionRecord) -> str:
    return f"version-{version.number}.parquet"
