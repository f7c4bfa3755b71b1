"""An upload as the study that it would be, and then as that study."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from cachetools import TTLCache

from core.analysis import export_uploads
from core.analysis.framed import Framed, name_tests
from core.analysis.refresh.adding import read_extract, refresh
from core.data import names
from core.errors import Question, UserError
from core.importing.choices import Choices
from core.importing.drafting import Draft
from core.importing.extending import Extended
from core.importing.joining import join
from core.importing.roles import id_column
from core.reading.files import read_sheet
from core.reading.options import Reading
from core.reading.sheet import Sheet, unused_name
from core.workspace.scope import Scope
from core.workspace.study import MAX_NAME_LENGTH, Study
from core.workspace.uploads import File, Plan, Upload, UploadGoneError

IN_MEMORY = 2
IDLE_SECONDS = 60 * 60


@dataclass(frozen=True)
class Review:
    plan: Plan
    draft: Draft | None = None
    """Of as many of the files as could be read."""
    stuck: tuple[File, UserError] | None = None
    """The file that could not be, and why."""
    extract: Extended | None = None
    """In place of a draft, for a refresh."""


@dataclass
class _Desk:
    """One upload's work in this process. Losing it costs only time."""

    lock: Lock = field(default_factory=Lock)
    sheets: dict[object, Sheet] = field(default_factory=dict)
    framed: Framed | None = None
    last: Review | None = None


_desks: TTLCache[str, _Desk] = TTLCache(IN_MEMORY, IDLE_SECONDS)
_guard = Lock()


def start(
    scope: Scope, name: str, size: int, into: str | None, *, refresh: bool = False
) -> tuple[Upload, File]:
    """Nothing is left of a file that is refused."""
    stem = (
        re.sub(r"\.\w+(\.gz|\.zip)?$", "", " ".join(name.split()))[: MAX_NAME_LENGTH - 5].strip() or "Study"
    )
    taken = {record.name: None for record in scope.studies()}
    earlier = scope.study(into) if into and into in taken else None
    upload = scope.start_upload(
        Plan(
            name=unused_name(stem, taken),
            into=earlier.record.id if earlier else None,
            choices=earlier.choices if earlier else None,
            refresh=refresh and earlier is not None,
        )
    )
    try:
        return upload, upload.add_file(
            name, size, Reading(doubt_decimal=bool(earlier and earlier.choices.told_decimal))
        )
    except UserError:
        upload.discard()
        raise


def review(upload: Upload) -> Review:
    """Raises if the first file can never be read, and then nothing is left of the upload."""
    with _guard:
        desk = _desks[upload.token] = _desks.get(upload.token) or _Desk()
    with desk.lock:
        if desk.last is None or desk.last.plan != upload.plan:
            desk.last = _review(upload, desk)
        return desk.last


def edit_choices(upload: Upload, change: Callable[[Choices], Choices]) -> None:
    upload.edit(lambda plan: plan.but(choices=change(plan.choices or Choices())))


def save_into(upload: Upload, study: Study | None) -> None:
    """A new version takes whatever is still unsaid from the last, so that what was left out stays out."""
    found = review(upload)
    choices = found.plan.choices
    if study and found.draft:
        choices = found.draft.choices.following(study.choices, found.draft.sheet.names)
    elif study:
        choices = study.choices
    upload.edit(lambda plan: plan.but(into=study.record.id if study else None, choices=choices))


def discard(upload: Upload) -> None:
    with _guard:
        _desks.pop(upload.token, None)
    upload.discard()


def open_study(scope: Scope, upload: Upload) -> Study:
    """If this fails, the upload is as it was."""
    found = review(upload)
    if found.extract and not found.stuck:
        source = ", ".join(file.name for file in found.plan.files)
        before = scope.by_id(str(found.plan.into))
        study = refresh(scope, before, found.extract, source, found.plan.extracted)
        if study.version.id == before.version.id:
            raise UserError(
                f"This is the same as version {study.version.number}, so nothing is added. "
                "Discard it, and choose a newer extract."
            )
        discard(upload)
        return study
    if found.stuck or found.draft is None:
        raise found.stuck[1] if found.stuck else UploadGoneError()
    plan, draft = found.plan, found.draft
    if plan.into is None and scope.has(plan.name):
        raise UserError(
            f"There is already a study '{plan.name}'. Change the name, or save as its new version."
        )
    study = scope.add_version(
        scope.by_id(plan.into).record.name if plan.into else plan.name,
        draft.table(),
        source=", ".join(file.name for file in plan.files),
        choices=draft.choices.but(
            told_decimal=plan.files[0].reading.decimal is not None or draft.choices.told_decimal
        ),
        notes=draft.sheet.notes,
        extracted=plan.extracted,
    )
    if plan.framing:
        name_tests(study)
    discard(upload)
    return study


def _review(upload: Upload, desk: _Desk) -> Review:
    plan = upload.plan
    try:
        sheet, stuck = _read(upload, plan, desk)
    except UserError:
        discard(upload)
        raise
    if sheet is None:
        return Review(plan, stuck=stuck)
    if plan.refresh:
        try:
            return Review(
                plan, stuck=stuck, extract=read_extract(Scope(upload.workspace).by_id(str(plan.into)), sheet)
            )
        except UserError as error:
            return Review(plan, stuck=stuck or (plan.files[0], error))
    outcomes = [name for name in sheet.names if names.says(name, names.OUTCOME)]
    said = plan.choices or Choices(outcome=outcomes[0] if len(outcomes) == 1 else None)
    if desk.framed and said.framing != desk.framed.flow.framing:
        said = desk.framed.choices(plan.choices)
    # Choices about columns that are not there wait, since a table that holds them may yet be joined.
    choices = Choices().following(said, sheet.names)
    # An edit names a column as this file spells it, and must find there what was said before.
    respelled = said.but(outcome=choices.outcome or said.outcome, columns=choices.remembering(said).columns)
    if respelled != plan.choices:
        upload.edit(lambda now: now.but(choices=respelled) if now.choices == plan.choices else now)
        plan = plan.but(choices=respelled)
    before = desk.last.draft if desk.last else None
    earlier: dict[str, Any] = before.memo if before and before.sheet is sheet else {}
    upload.report(1, "Looking at each column")
    return Review(plan, Draft(sheet, choices, earlier), stuck)


def _read(upload: Upload, plan: Plan, desk: _Desk) -> tuple[Sheet | None, tuple[File, UserError] | None]:
    held, desk.sheets = desk.sheets, {}

    def kept(key: object, make: Callable[..., Sheet], *args: Any, **options: Any) -> Sheet:
        desk.sheets[key] = held[key] if key in held else make(*args, **options)
        return desk.sheets[key]

    def of_export() -> Sheet:
        desk.framed = export_uploads.framed(upload)
        return desk.framed.sheet

    sheet = first = None
    for count, file in enumerate(plan.files, 1):
        try:
            if not upload.is_whole(file):
                raise UserError(f"'{file.name}' did not arrive whole. Choose it again.")
            if plan.framing and count == 1:
                read = kept((file, plan.framing.model_dump_json()), of_export)
            else:
                path, where = upload.path(file), {"name": file.name, "scratch": upload.folder}
                read = kept(file, read_sheet, path, file.reading, upload.report, **where)
            if sheet is None or first is None:
                sheet = first = read
            else:
                person = id_column(first, plan.choices or Choices())
                sheet = kept(
                    (plan.files[:count], person, str(plan.framing)),
                    join,
                    sheet,
                    person,
                    read,
                    file.name,
                    file.reading.join_on,
                )
        except UserError as error:
            # A question can be answered, and an answer taken back. Anything else is the file's own fault.
            answered = file.reading.answers or plan.framing
            hopeless = sheet is None and not isinstance(error, Question) and not answered
            if hopeless or isinstance(error, UploadGoneError):
                raise
            return sheet, (file, error)
    if sheet is None:
        raise UploadGoneError
    return sheet, None
