"""Commands that write the call list and change its entries."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from app.cli.groups import with_options
from app.cli.options import (
    DAY,
    ByOption,
    JsonOption,
    StudyArgument,
    Whom,
    WorkspaceOption,
    exporting,
    open_scope,
)
from app.cli.output import note, progress, report
from core import phrasing
from core.errors import UserError

if TYPE_CHECKING:
    from core.analysis.calls.listing import Narrowing
    from core.data.cohort import Cohort
    from core.workspace.study import Study

CapacityOption = Annotated[
    int | None, typer.Option(min=0, help="List at most this many, whatever the threshold.")
]
Statuses = Literal["to-call", "no-answer", "wrong-number", "booked", "declined", "negative", "positive"]
Placements = Literal["opted-out", "moved", "died", "palliative", "removed", "added", "by-risk"]


@with_options(whom=Whom)
def calls(
    whom: Whom,
    out: Annotated[Path, typer.Option(help="The file to write: .csv, .xlsx, or .html to print.")],
    capacity: CapacityOption = None,
    practice: Annotated[str | None, typer.Option(help="Only this practice's people.")] = None,
    view: Annotated[
        Literal["to-call", "booked", "done", "excluded"], typer.Option(help="Whom to list.")
    ] = "to-call",
    assignee: Annotated[str | None, typer.Option(help="Only those assigned to this name.")] = None,
    due: Annotated[bool, typer.Option("--due", help="Leave out call-backs that are still to come.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Write the call list, highest risk first."""
    from core.analysis.calls.listing import Narrowing

    study, cohort = whom.open()
    narrowing = Narrowing(view=view, practice=practice, assignee=assignee, due=due, capacity=capacity)
    result, lines = written(study, cohort, narrowing, out)
    report(result, as_json, lines)


def written(
    study: "Study", cohort: "Cohort", narrowing: "Narrowing", out: Path
) -> tuple[dict[str, Any], list[str]]:
    from app.documents.call_sheet import write_list
    from core.analysis import risks
    from core.analysis.calls.ledger import NO_IDS
    from core.analysis.calls.listing import call_list
    from core.analysis.calls.progress import yield_of
    from core.analysis.calls.rows import basis
    from core.data.columns import Role

    if study.policy is None:
        risks.train(study, progress)
    found, done = call_list(study, cohort, narrowing), yield_of(study, cohort, narrowing.practice)
    exporting(study, "call list", out)
    write_list(found, cohort, narrowing, out)
    if not study.schema.having(Role.ID):
        note(NO_IDS)
    result = {
        "rows": len(found.rows),
        "out": str(out),
        "policy": study.policy_number,
        **found.line.model_dump(include={"model", "score", "threshold"}),
        "extract_date": study.version.day.isoformat(),
        **done.model_dump(exclude={"variance"}),
    }
    told = basis(found, by_capacity=narrowing.capacity is not None)
    return result, [f"Wrote {phrasing.people(len(found.rows))} to {out}.", told, done.sentence]


def mark(
    name: StudyArgument,
    person_id: Annotated[
        str, typer.Argument(metavar="ID", help="Their id, or their row where there are none.")
    ],
    status: Annotated[
        Statuses | None, typer.Option(help="What happened. The last two are test results.")
    ] = None,
    attempts: Annotated[int | None, typer.Option(help="Default: each call adds one.")] = None,
    call_back: Annotated[datetime | None, typer.Option(formats=DAY, help="When to call again.")] = None,
    assignee: Annotated[str | None, typer.Option(help="Who is to call them.")] = None,
    text: Annotated[str | None, typer.Option("--note", help="It replaces the last note.")] = None,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record a call or a result, and show the person's entry."""
    from core.analysis.calls import working
    from core.analysis.calls.rows import remarks
    from core.analysis.patient.subject import Subject
    from core.screening.entries import Edit

    study = open_scope(workspace, by=by).study(name)
    subject = Subject.named(study, person_id)
    given = {
        "status": status,
        "attempts": attempts,
        "call_back": call_back and call_back.date(),
        "assignee": assignee,
        "note": text,
    }
    working.record(
        subject, Edit.model_validate({k: value for k, value in given.items() if value is not None})
    )
    entry = working.entry_of(subject)
    told = [f"{entry.status.words}, {phrasing.counted(entry.attempts, 'attempt')}."]
    report(
        entry.model_dump(mode="json", exclude={"id"}),
        as_json,
        told + remarks(study, subject.index or 0, entry),
    )


def place(
    name: StudyArgument,
    placement: Annotated[Placements, typer.Argument(help="by-risk undoes any of the others.")],
    ids: Annotated[list[str] | None, typer.Argument(help="The people's ids.")] = None,
    file: Annotated[Path | None, typer.Option(help="A text file of ids.")] = None,
    reason: Annotated[str, typer.Option(help="Needed to add or remove someone.")] = "",
    by: ByOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Keep people off the call list in every extract, or add them to it."""
    from core.analysis.calls.working import place_all
    from core.analysis.id_lists import read_id_list, text_of
    from core.screening.entries import Placement

    if not (ids or file):
        raise UserError("Give some ids, or --file.")
    study = open_scope(workspace, by=by).study(name)
    listed = read_id_list(study, "\n".join([text_of(file) if file else "", *(ids or ())]))
    told = place_all(study, listed, Placement(placement), reason)
    report({"ids": len(listed.ids), "unknown": listed.unknown}, as_json, [told])
