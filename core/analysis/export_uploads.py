"""An uploaded FHIR or OMOP export, from its first look to the table that is reviewed."""

from datetime import date, timedelta

from core.analysis.export_flow import Flow, count
from core.analysis.framed import Framed, frame, later_framing
from core.errors import UserError
from core.importing.framing import Framing
from core.keys import content_key
from core.sources import exports
from core.sources.staging import Staged
from core.workspace.records import today
from core.workspace.scope import Scope
from core.workspace.uploads import Upload, UploadGoneError

HORIZONS = (5, 2, 1)
"""In years. The longest that leaves a year of records before it and after it is suggested."""


def is_export(upload: Upload) -> bool:
    files = upload.plan.files
    return (
        bool(files)
        and upload.is_whole(file := files[0])
        and exports.is_export(upload.path(file), file.name, file.reading)
    )


def staged(upload: Upload) -> Staged:
    """The export is read once, whatever is chosen afterwards."""
    if not (files := upload.plan.files):
        raise UploadGoneError
    file = files[0]
    folder = upload.folder / content_key(file.reading)
    with upload.workspace.lock("exports"):  # one at a time, since each may take a gigabyte
        try:
            return exports.stage(upload.path(file), file.name, file.reading, folder, today(), upload.report)
        except FileNotFoundError:  # it was discarded meanwhile
            raise UploadGoneError from None


def suggested(scope: Scope, upload: Upload) -> Framing:
    """What has been chosen, or else what the study was made with, or else what the export's dates allow."""
    plan, export = upload.plan, staged(upload)
    if plan.framing:
        return plan.framing
    if plan.refresh:
        return later_framing(scope.by_id(str(plan.into)), export, None)
    if plan.choices and plan.choices.framing:
        return plan.choices.framing.model_copy(update={"columns": {}})
    first, last = export.facts.first_day, export.facts.last_day
    years = next((years for years in HORIZONS if last.year - years - 1 > first.year + 1), HORIZONS[-1])
    index = max(date(last.year - years - 1, 1, 1), first + timedelta(days=1))
    return Framing(codes=(), index=index, horizon=f"{years}y")


def check(upload: Upload, framing: Framing) -> tuple[Flow, str]:
    """And what stands in the way of a study, if anything does."""
    flow = count(staged(upload), framing)
    if not flow.people:
        return flow, "Nobody is left in the study. Choose another index date."
    return flow, "" if upload.plan.refresh else flow.obstacle


def choose(upload: Upload, framing: Framing) -> None:
    if obstacle := check(upload, framing)[1]:
        raise UserError(obstacle)
    upload.edit(lambda plan: plan.but(framing=framing, extracted=framing.index))


def framed(upload: Upload) -> Framed:
    framing = upload.plan.framing
    assert framing is not None
    return frame(staged(upload), framing, upload.report)
