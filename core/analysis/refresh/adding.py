"""A later extract as the study's next version, and confirming or discarding one that is in doubt."""

from dataclasses import replace
from datetime import date

import pandas as pd
from sqlalchemy import delete, update

from core.analysis.labs.adding import KEPT
from core.analysis.labs.tests import from_long_tables
from core.data.columns import Role, find_name
from core.errors import UserError, listing
from core.importing.extending import Extended, extend
from core.importing.values import as_ids
from core.reading.sheet import Field, Sheet
from core.workspace import audit
from core.workspace.actor import Right
from core.workspace.records import VersionRecord, today
from core.workspace.scope import Scope
from core.workspace.study import Study, table_name


def read_extract(study: Study, sheet: Sheet) -> Extended:
    """Under the schema of the last version that is not in doubt."""
    study = trusted(study)
    sheet, carried = _with_lab_results(study, sheet)
    new = extend(sheet, study.schema, study.choices, [column.name for column in study.relied_on])
    return replace(new, notes=new.notes + [f"{KEPT} {listing(carried)}."] * bool(carried))


def trusted(study: Study) -> Study:
    return (study.version.held and study.before()) or study


def refresh(scope: Scope, study: Study, new: Extended, source: str, extracted: date | None = None) -> Study:
    if extracted and extracted > today():
        raise UserError(f"The extract's date, {extracted}, is in the future.")
    return scope.add_version(
        study.record.name,
        new.table,
        source=source,
        choices=trusted(study).choices,
        notes=new.notes,
        refreshed=True,
        extracted=extracted,
    )


def confirm(study: Study) -> None:
    """That its values are right as they are, and that the model should score them."""
    study.actor.require(Right.MANAGE)
    with study.workspace.write() as session:
        held = update(VersionRecord).filter_by(id=study.version.id, confirmed_by=None)
        session.execute(held.where(VersionRecord.doubts != "").values(confirmed_by=study.actor.name))
        audit.add(
            session,
            study.actor,
            audit.Action.STUDY,
            f"confirmed version {study.version.number}",
            study.record.name,
        )


def discard(study: Study) -> None:
    """Only a version on hold can go, since nothing can have been decided on it."""
    study.actor.require(Right.MANAGE)
    if any(model.version_id == study.version.id for model in study.models()):
        raise UserError(
            "A model was imported into this version, so it must stay. Refresh with a corrected file."
        )
    with study.workspace.write() as session:
        version = session.get(VersionRecord, study.version.id)
        if version is None or not version.held:
            raise UserError(f"Version {study.version.number} is not on hold, so it cannot be discarded.")
        session.execute(delete(VersionRecord).filter_by(id=version.id))
        audit.add(
            session, study.actor, audit.Action.STUDY, f"discarded version {version.number}", study.record.name
        )
    with study.workspace.write():  # under the lock, or it could be the file of a version that took its number
        if all(other.number != version.number for other in study.versions()):
            study.path(table_name(version)).unlink(missing_ok=True)


def _with_lab_results(study: Study, sheet: Sheet) -> tuple[Sheet, list[str]]:
    """Columns from a long table are in no extract. People keep theirs until newer ones are added."""
    carried = [name for name in from_long_tables(study) if not find_name(name, sheet.names)]
    person = find_name(study.schema.name_of(Role.ID) or "", sheet.names)
    if not (carried and person):
        return sheet, []
    rows = study.rows.take(study.rows.latest == study.rows.positions)
    theirs = rows.frame[carried].set_axis(pd.Index(rows.ids)).reindex(as_ids(sheet.fields[person]).values)
    fields = {name: Field(name, theirs[name].to_numpy()) for name in carried}
    return replace(sheet, fields={**sheet.fields, **fields}), carried
