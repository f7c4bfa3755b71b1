"""An uploaded table of results, from its first look to its place in the study."""

from core.analysis.labs.adding import Addition, add, prepare
from core.errors import UserError
from core.labs.options import LabOptions, Parts
from core.labs.parts import guess_parts
from core.reading.blocks import long_table
from core.workspace.scope import Scope
from core.workspace.study import Study
from core.workspace.uploads import File, Plan, Upload, UploadGoneError


def start(scope: Scope, name: str, size: int, into: str) -> tuple[Upload, File]:
    """Nothing is left of a file that is refused."""
    upload = scope.start_upload(Plan(into=scope.study(into).record.id, results=LabOptions()))
    try:
        return upload, upload.add_file(name, size)
    except UserError:
        upload.discard()
        raise


def study_of(scope: Scope, upload: Upload) -> Study:
    return scope.by_id(str(upload.plan.into))


def options_of(upload: Upload) -> LabOptions:
    return upload.plan.results or LabOptions()


def choose(upload: Upload, options: LabOptions) -> None:
    upload.edit(lambda plan: plan.but(results=options))


def answer(upload: Upload, topic: str, given: object) -> None:
    """A question about how the file is read. The columns may be others afterwards."""
    file = _file(upload)
    upload.edit(lambda plan: plan.with_reading(file.id, file.reading.answered(topic, given)))


def columns(upload: Upload) -> tuple[list[str], Parts]:
    """The file's, and which part each is taken to be so far."""
    file = _file(upload)
    with long_table(upload.path(file), file.name, file.reading, upload.report, upload.folder) as table:
        said = {part: name for part, name in options_of(upload).parts if name in ("", *table.names)}
        return table.names, guess_parts(table, Parts(**said))


def check(scope: Scope, upload: Upload) -> Addition:
    file = _file(upload)
    with upload.workspace.lock("lab-results"):  # one at a time, since each may take a gigabyte
        study, path = study_of(scope, upload), upload.path(file)
        return prepare(study, path, file.name, file.reading, options_of(upload), upload.folder, upload.report)


def finish(scope: Scope, upload: Upload) -> Study:
    """If this fails, the upload is as it was."""
    addition = check(scope, upload)
    upload.report(0.9, "Saving the study")
    study, _ = add(scope, study_of(scope, upload), addition)
    upload.discard()
    return study


def _file(upload: Upload) -> File:
    if not (files := upload.plan.files):
        raise UploadGoneError
    if not upload.is_whole(files[0]):
        raise UserError(f"'{files[0].name}' did not arrive whole. Discard it, and choose it again.")
    return files[0]
