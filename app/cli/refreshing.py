"""Commands that take in a later extract and measure the model on it."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import files, sources
from app.cli.calls import CapacityOption, written
from app.cli.groups import with_options
from app.cli.models import performance_json
from app.cli.options import DAY, ByOption, JsonOption, StudyArgument, Whom, WorkspaceOption, open_scope
from app.cli.output import note, progress, report
from core import phrasing
from core.errors import UserError

if TYPE_CHECKING:
    from core.analysis.refresh.external import Validation
    from core.reading.options import Reading
    from core.workspace.study import Study


@with_options(reading=files.reading_of, joins=files.Joins)
def refresh(
    name: StudyArgument,
    file: Annotated[Path | None, typer.Argument(help="The new extract. Default: the last one again.")] = None,
    out: Annotated[Path | None, typer.Option(help="Also write the call list: .csv, .xlsx or .html.")] = None,
    capacity: CapacityOption = None,
    day: Annotated[
        datetime | None,
        typer.Option(
            "--date", formats=DAY, help="When it was extracted. Default: today, or an export's index date."
        ),
    ] = None,
    accept_shift: Annotated[
        bool, typer.Option("--accept-shift", help="Confirm that an extract on hold is right as it is.")
    ] = False,
    discard: Annotated[bool, typer.Option("--discard", help="Remove an extract that is on hold.")] = False,
    index_date: sources.IndexOption = None,
    query: sources.QueryOption = None,
    database: sources.DatabaseOption = None,
    *,
    reading: "Reading",
    joins: files.Joins,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a later extract, score it with the model in use, and say what has changed."""
    from core.analysis import risks
    from core.analysis.calls.listing import Narrowing
    from core.analysis.refresh import adding
    from core.data.cohort import EVERYONE

    scope = open_scope(workspace, by=by)
    study, source = scope.study(name), sources.Source(file, query, database, workspace)
    if discard:
        if source or accept_shift:
            raise UserError("--discard removes the extract that is on hold. Give it alone.")
        adding.discard(study)
        report({"discarded": study.version.number}, as_json, [f"Discarded version {study.version.number}."])
        return
    if source or index_date or day or joins.paths:
        files.refuse_to_overwrite(out, file, *joins.paths)
        taken = source.later(study, reading, index_date, joins)
        new, extracted = adding.read_extract(study, taken.sheet), day.date() if day else taken.day
        before, study = study, adding.refresh(scope, study, new, taken.name, extracted)
        if study.version.number == before.version.number:
            note(f"This is the same as version {study.version.number}, so nothing is added.")
        else:
            note(f"Stored as version {study.version.number}.")
    if study.version.held and not accept_shift:
        raise UserError(
            f"Version {study.version.number} is on hold and no list is made: "
            f"{'; '.join(study.version.doubts.splitlines())}. Refresh with a corrected file, or add "
            "--accept-shift if it is right, or run this with --discard alone."
        )
    if study.version.held:
        adding.confirm(study)
        study = study.again()
    if study.policy is None:
        risks.train(study, progress)
    result, lines, rows = _changes(study)
    if out is not None:
        result["list"], told = written(study, EVERYONE, Narrowing(capacity=capacity), out)
        lines += told
    report(result, as_json, lines, ("Shifted", "Before", "Now", "Missing before", "Missing now"), rows)


def _changes(study: "Study") -> tuple[dict[str, Any], list[str], list[tuple[str, ...]]]:
    from core.analysis.refresh.drift import drifts
    from core.analysis.refresh.external import is_external, validation
    from core.analysis.refresh.movers import MOVES, movers
    from core.data.cohort import EVERYONE

    notes = study.version.notes.splitlines()
    result: dict[str, Any] = {"version": study.version.number, "rows": study.version.rows, "notes": notes}
    if study.before() is None:
        return result, ["This is the study's first version."], []
    found = drifts(study)
    result |= found.model_dump(include={"returning", "mean_risk", "columns"})
    lines = [f"Version {study.version.number}: {found.sentence}", *notes]
    try:
        moved = {move: len(people) for move, people in movers(study).items()}
    except UserError as error:
        lines.append(str(error))
    else:
        result |= {str(move): count for move, count in moved.items()}
        lines.append(" ".join(f"{MOVES[move]}: {count:,}." for move, count in moved.items()))
    if is_external(study):
        result["validation"], told = _validated(validation(study, EVERYONE))
        lines += told
    rows = [(d.label, d.before, d.now, *map(phrasing.percent, d.missing)) for d in found.columns if d.notable]
    return result, lines, rows


@with_options(whom=Whom)
def validate(
    whom: Whom,
    recalibrate: Annotated[
        bool, typer.Option("--recalibrate", help="Add a model that is recalibrated to this version.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Measure the model in use on the newest extract's people whom it was not trained on."""
    from core.analysis.refresh import external

    study, cohort = whom.open()
    if not external.is_external(study):
        raise UserError(
            "There is no later extract or imported model to validate. `riskmap train` measures this one."
        )
    result, lines = _validated(external.validation(study, cohort))
    if recalibrate:
        result["model"] = number = external.recalibrate(study).number
        lines.append(f"Model {number} is recalibrated. To use it, run `riskmap adopt` with --model {number}.")
    report(result, as_json, lines)


def _validated(found: "Validation") -> tuple[dict[str, Any], list[str]]:

    result = found.model_dump(include={"kept_out", "mean_risk", "withheld", "selective"})
    result |= {"rows": found.observed.total, "cases": found.observed.count}
    lines = list(filter(None, dict.fromkeys([found.sentence, found.withheld, *found.remarks])))
    if found.performance and (at := found.at_threshold):
        result |= performance_json(found.performance) | at.model_dump(
            include={"threshold", "tp", "fp", "fn", "tn"}
        )
        result["net_benefit"] = at.net_benefit
        slope = phrasing.estimate(found.performance.calibration_slope, 2)
        lines += [
            f"AUROC {phrasing.estimate(found.performance.auroc, 3)}, calibration slope {slope}.",
            f"At {phrasing.threshold(at.threshold)}, "
            f"it flags {at.tp + at.fp:,} and finds {at.tp:,} of the cases.",
        ]
    return result, lines
