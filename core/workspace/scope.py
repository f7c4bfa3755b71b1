"""The one door to a workspace. Every read and every cache key comes through it, as one viewer."""

import re
from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import select

from core.data.choices import Choices
from core.data.table import Table
from core.errors import UserError, listing
from core.keys import content_key, file_key
from core.workspace.folder import Workspace
from core.workspace.records import StudyRecord, VersionRecord
from core.workspace.study import Study, table_name
from core.workspace.viewer import OWNER, Viewer

MAX_NAME_LENGTH = 80


@dataclass(frozen=True)
class Scope:
    workspace: Workspace
    viewer: Viewer = OWNER

    def studies(self) -> list[StudyRecord]:
        with self.workspace.read() as session:
            records = session.scalars(select(StudyRecord).order_by(StudyRecord.created))
            return [record for record in records if self.viewer.sees_study(record.name)]

    def study(self, name: str, version: int | None = None) -> Study:
        """The newest version, unless one is named. A study that is hidden looks like one that is absent."""
        query = select(StudyRecord, VersionRecord).join(VersionRecord).where(StudyRecord.name == name)
        if version is not None:
            query = query.where(VersionRecord.number == version)
        with self.workspace.read() as session:
            found = session.execute(query.order_by(VersionRecord.number.desc()).limit(1)).first()
        if found is None or not self.viewer.sees_study(name):
            names = [record.name for record in self.studies()]
            others = f"The studies are {listing(names)}." if names else "Add one with `riskmap import`."
            raise UserError(
                f"There is no study '{name}'{f' in version {version}' if version else ''}. {others}"
            )
        return Study(self.workspace, self.viewer, found[0], found[1])

    def last_choices(self, name: str) -> Choices | None:
        """What the study's newest version was imported with, if there is such a study."""
        known = any(record.name == name for record in self.studies())
        stored = self.study(name).version.choices_json if known else None
        return Choices.model_validate_json(stored) if stored else None

    def add_version(
        self,
        name: str,
        table: Table,
        *,
        source: str,
        choices: Choices | None = None,
        title: str = "",
        about: str = "",
    ) -> Study:
        """Store the table as the study's newest version, unless it already is. Older versions stay."""
        if self.viewer != OWNER:
            raise UserError("Only the workspace's owner can import data.")
        check_name(name)
        with self.workspace.draft() as folder:
            draft = folder / "table.parquet"
            table.frame.to_parquet(draft, index=False)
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
                        rows=len(table),
                    )
                    session.add(version)
                    self.workspace.publish(draft, self.workspace.path(study.id, table_name(version)))
        return Study(self.workspace, self.viewer, study, version)


def check_name(name: str) -> None:
    if not re.fullmatch(rf"\S(.{{0,{MAX_NAME_LENGTH - 2}}}\S)?", name) or not name.isprintable():
        raise UserError(f"A study's name has 1 to {MAX_NAME_LENGTH} characters, with no space at either end.")
