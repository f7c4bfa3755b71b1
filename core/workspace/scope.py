"""The one door to a workspace. Every read and every cache key comes through it, as one viewer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from uuid import uuid4

from sqlalchemy import delete, select, update

from core.data.columns import Role, find_name
from core.data.table import Table
from core.errors import UserError, listing
from core.importing.choices import Choices
from core.importing.shifts import respelled_ids, shifts
from core.keys import content_key, file_key
from core.workspace import audit
from core.workspace.actor import Actor, Right, local_user
from core.workspace.folder import Workspace
from core.workspace.records import StudyRecord, VersionRecord
from core.workspace.study import Study, check_name, table_name
from core.workspace.tables import save_table
from core.workspace.uploads import Plan, Upload, waiting
from core.workspace.viewer import OWNER, Viewer


@dataclass(frozen=True)
class Scope:
    workspace: Workspace
    viewer: Viewer = OWNER
    actor: Actor = field(default_factory=local_user)

    @property
    def manages(self) -> bool:
        """Whether the viewer may add, change and remove studies."""
        return self.actor.can(Right.MANAGE)

    def require(self, right: Right) -> None:
        self.actor.require(right)

    def audit(self, action: audit.Action, detail: str) -> None:
        audit.record(self.workspace, self.actor, action, detail)

    def has(self, name: str) -> bool:
        return any(record.name == name for record in self.studies())

    def studies(self) -> list[StudyRecord]:
        with self.workspace.read() as session:
            records = session.scalars(select(StudyRecord).order_by(StudyRecord.created))
            return [record for record in records if self.viewer.sees_study(record.name)]

    def by_id(self, study_id: str) -> Study:
        """For what must survive a change of name."""
        for record in self.studies():
            if record.id == study_id:
                return self.study(record.name)
        raise UserError("That study has been deleted. Reload the page.")

    def study(self, name: str, version: int | None = None) -> Study:
        """The newest version, unless one is named. A study that is hidden looks like one that is absent."""
        query = select(StudyRecord, VersionRecord).join(VersionRecord).where(StudyRecord.name == name)
        if version is not None:
            query = query.where(VersionRecord.number == version)
        with self.workspace.read() as session:
            found = session.execute(query.order_by(VersionRecord.number.desc()).limit(1)).first()
        if found is None or not self.viewer.sees_study(name):
            names = [record.name for record in self.studies()]
            others = f"The studies are {listing(names)}." if names else "Import one first."
            if name in names:
                raise UserError(f"'{name}' has no version {version}. Reload the page.")
            raise UserError(f"There is no study '{name}'; it may have been renamed or deleted. {others}")
        return Study(self.workspace, self.viewer, found[0], found[1], self.actor)

    def last_choices(self, name: str) -> Choices | None:
        """What the study's newest version was imported with, if there is such a study."""
        return self.study(name).choices if self.has(name) else None

    def add_version(
        self,
        name: str,
        table: Table,
        *,
        source: str,
        choices: Choices | None = None,
        notes: Sequence[str] = (),
        title: str = "",
        about: str = "",
        refreshed: bool = False,
        extracted: date | None = None,
    ) -> Study:
        """Store the table as the study's newest version, unless it already is. Older versions stay."""
        self.require(Right.MANAGE)
        check_name(name)
        doubts: list[str] = []
        if self.has(name):
            before = self.study(name)
            trusted = before.before() if before.version.held else before
            if trusted and (refreshed or before.policy or before.has_calls):
                doubts = respelled_ids(table, trusted.rows)
                if extracted and extracted < trusted.version.day and trusted.version.extracted:
                    doubts.append(
                        f"It is of {extracted}, which is before the last extract, of {trusted.version.day}"
                    )
            # Otherwise it gets a model of its own, which learns whatever units it has.
            if trusted and (refreshed or before.policy):
                doubts += shifts(table, trusted.rows, trusted.relied_on)
            if trusted and before.has_calls and _loses_entries(trusted.rows, table):
                doubts.append(
                    "With no ids to follow, statuses, notes and opt-outs are lost, "
                    "and those people would be listed again"
                )
            choices = choices and choices.remembering(before.choices)
            names = [column.name for column in table.schema.columns]
            if lost := [c.name for c in before.schema.predictors if not find_name(c.name, names)]:
                notes = [
                    *notes,
                    f"It lacks {listing(lost)}, which version {before.version.number} predicted from.",
                ]
        with self.workspace.draft() as folder:
            draft = folder / "table.parquet"
            save_table(table, draft)
            key = content_key(file_key(draft), table.schema)
            with self.workspace.write() as session:
                study = session.scalar(select(StudyRecord).filter_by(name=name))
                if study is None:
                    study = StudyRecord(id=uuid4().hex, name=name, title=title or name, about=about)
                    session.add(study)
                version = session.scalar(
                    select(VersionRecord).filter_by(study_id=study.id).order_by(VersionRecord.number.desc())
                )
                if version is None or version.content_key != key:
                    version = VersionRecord(
                        study_id=study.id,
                        number=version.number + 1 if version else 1,
                        content_key=key,
                        schema_json=table.schema.model_dump_json(),
                        choices_json=choices and choices.model_dump_json(),
                        source=source,
                        notes="\n".join(notes),
                        rows=len(table),
                        refreshed=refreshed,
                        extracted=extracted,
                        doubts="\n".join(doubts),
                    )
                    session.add(version)
                    told = f"version {version.number}, {len(table):,} rows, from {source}"
                    audit.add(session, self.actor, audit.Action.IMPORT, told, name)
                    self.workspace.publish(draft, self.workspace.path(study.id, table_name(version)))
        return Study(self.workspace, self.viewer, study, version, self.actor)

    def rename(self, name: str, new_name: str) -> None:
        self.require(Right.MANAGE)
        check_name(new_name)
        study_id = self.study(name).record.id
        with self.workspace.write() as session:
            if session.scalar(select(StudyRecord.id).filter_by(name=new_name)) not in (None, study_id):
                raise UserError(f"There is already a study '{new_name}'. Choose another name.")
            session.execute(update(StudyRecord).filter_by(id=study_id).values(name=new_name, title=new_name))
            audit.add(session, self.actor, audit.Action.STUDY, f"renamed to {new_name}", name)

    def delete(self, name: str) -> None:
        """With every version, model, policy, call, cohort and cached result."""
        self.require(Right.MANAGE)
        study_id = self.study(name).record.id
        with self.workspace.write() as session:
            session.execute(delete(StudyRecord).filter_by(id=study_id))
            audit.add(session, self.actor, audit.Action.STUDY, "deleted", name)
        self.workspace.purge(study_id)

    def start_upload(self, plan: Plan) -> Upload:
        self.require(Right.MANAGE)
        return Upload.start(self.workspace, plan)

    def upload(self, token: str) -> Upload:
        self.require(Right.MANAGE)
        return Upload(self.workspace, token)

    def uploads(self) -> list[Upload]:
        return waiting(self.workspace) if self.manages else []


def _loses_entries(before: Table, now: Table) -> bool:
    """Without ids, the call list's entries belong to one very table."""
    with_ids = [bool(table.schema.having(Role.ID)) for table in (before, now)]
    return not all(with_ids) and (any(with_ids) or not now.frame.equals(before.frame))
