"""Commands that adopt a policy, share its model and report on it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.groups import with_options
from app.cli.options import (
    ByOption,
    JsonOption,
    StudyArgument,
    Whom,
    WorkspaceOption,
    exporting,
    finite,
    open_scope,
)
from app.cli.output import note, progress, report
from core import phrasing
from core.errors import UserError

if TYPE_CHECKING:
    from core.analysis.calls.line import Line
    from core.workspace.study import Study

ModelOption = Annotated[int | None, typer.Option(help="A model's number. Default: the one in use.")]


def policy(name: StudyArgument, workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List the study's policies and its models."""
    from core.analysis.calls.line import line_of
    from core.analysis.policy import model_words, policies
    from core.workspace.records import local

    study = open_scope(workspace).study(name)
    history = [(record, line_of(study, record)) for record in policies(study)]
    listed = [
        {
            "policy": p.number,
            **dict(line),
            "reason": p.reason,
            "by": p.author,
            "adopted": local(p.created).isoformat(),
        }
        for p, line in history
    ]
    models = study.models()
    report(
        {
            "policies": listed,
            "models": [
                {"model": m.number, "origin": m.origin, "active": m.id == study.model_key} for m in models
            ],
        },
        as_json,
        [*(model_words(study, model) for model in models), *["No policy has been adopted."] * (not history)],
        ("Policy", "Adopted", "By", "Lists", "Reason"),
        [
            (str(p.number), phrasing.day(local(p.created)), p.author, line.words, p.reason)
            for p, line in history
        ],
    )


def adopt(
    name: StudyArgument,
    reason: Annotated[str, typer.Option(help="Why. Without it, nothing is adopted.")] = "",
    at: Annotated[float | None, typer.Option(callback=finite, help="List from this risk, or score.")] = None,
    capacity: Annotated[int | None, typer.Option(min=0, help="The threshold that lists so many.")] = None,
    model: ModelOption = None,
    score: Annotated[str | None, typer.Option(help="Go by this existing score instead.")] = None,
    lower: Annotated[bool, typer.Option("--lower-is-riskier", help="Of the score.")] = False,
    recall_months: Annotated[
        int | None, typer.Option(min=1, max=120, help="Until those who declined or tested negative return.")
    ] = None,
    restore: Annotated[int | None, typer.Option(help="The number of an earlier policy.")] = None,
    accept_shift: Annotated[
        bool, typer.Option("--accept-shift", help="Although the study is unlike the model's.")
    ] = False,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show who would enter and leave the call list and, given --reason, adopt the policy."""
    from core.analysis import policy as policies
    from core.analysis.caution import caution
    from core.workspace import calls

    study = open_scope(workspace, by=by).study(name)
    if restore is not None and any(given is not None for given in (at, capacity, model, score)):
        raise UserError("--restore brings back a policy's own model and threshold. Give it alone.")
    line = (
        policies.earlier(study, restore)
        if restore is not None
        else _line(study, at, capacity, model, score, lower)
    )
    months = recall_months or (line.recall_months if restore else calls.recall_months(study))
    found = policies.preview(study, line.model_copy(update={"recall_months": months}))
    if study.model and (told := caution(study).text):
        note(told)
    adopted = (
        policies.adopt(study, found.line, reason, seen=study.policy_number, accept_shift=accept_shift)
        if reason
        else None
    )
    ending = (
        f"Adopted as policy {adopted.number}." if adopted else "Nothing is adopted until you give --reason."
    )
    enter, leave = (study.people.ids.iloc[rows].tolist() for rows in (found.enter, found.leave))
    report(
        {
            "policy": adopted and adopted.number,
            **dict(found.line),
            "to_call": found.listed,
            "enter": enter,
            "leave": leave,
            "doubts": found.doubts,
        },
        as_json,
        [
            f"With {found.line.words}: {found.sentence}",
            *(f"Check: {doubt}." for doubt in found.doubts),
            ending,
        ],
    )


def _line(
    study: "Study", at: float | None, capacity: int | None, model: int | None, score: str | None, lower: bool
) -> "Line":
    from core.analysis.calls.ledger import callable_now
    from core.analysis.calls.line import Line, at_capacity, order
    from core.analysis.thresholds import ladder

    if (at is not None and capacity is not None) or (model is not None and score is not None):
        raise UserError("Give --at or --capacity, and --model or --score; not both of either.")
    if score is None:
        using = _using(study, model)
        steps = ladder(using)
        line = Line(model=using.model and using.model.number, threshold=steps.stops[steps.start])
    elif at is None and capacity is None:
        raise UserError("Say from which score to list people, with --at or --capacity.")
    else:
        line = Line(score=score, lower_is_riskier=lower, threshold=0)
    if capacity is not None:
        return at_capacity(line, order(study, line), callable_now(study), capacity)
    return line if at is None else line.model_copy(update={"threshold": at})


def _using(study: "Study", model: int | None) -> "Study":
    from core.analysis import risks
    from core.analysis.calls.line import model_numbered

    if model is not None:
        return study.using(model_numbered(study, model))
    risks.train(study, progress)
    return study


def export_model(
    name: StudyArgument,
    out: Annotated[Path, typer.Option(help="The .zip file to write.")],
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a model for another team to import. It holds no ids and no rows."""
    from core.analysis import sharing
    from core.data.exporting import write_whole

    study = _using(open_scope(workspace).study(name), model)
    exporting(study, "model", out)
    write_whole(out, lambda draft: sharing.export_model(study, draft))
    report({"out": str(out)}, as_json, [f"Wrote the model to {out}."])


def import_model(
    name: StudyArgument,
    file: Annotated[Path, typer.Argument(help="What export-model wrote.")],
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add another team's model to a study. It is not used until it is adopted."""
    from core.analysis import sharing

    model, doubts = sharing.import_model(open_scope(workspace).study(name), file)
    for doubt in doubts:
        note(f"Check: {doubt}.")
    told = f"It is model {model.number}. To use it, run `riskmap adopt` with --model {model.number}."
    report({"model": model.number, "doubts": doubts}, as_json, [told])


@with_options(whom=Whom)
def write_report(
    whom: Whom,
    out: Annotated[Path, typer.Option(help="The .html file to write.")],
    as_json: JsonOption = False,
) -> None:
    """Write the validation report. It holds nothing about any one patient."""
    from app.documents.report import render
    from core.analysis import report as reports
    from core.data.exporting import write_whole

    if out.suffix.lower() not in (".html", ".htm"):
        raise UserError("The report is a web page. Give a name that ends in .html, and print it for a PDF.")
    study, cohort = whom.open()
    if study.policy and study.policy.score and not (study.model or study.people.enough_to_learn):
        raise UserError(
            "The report is of a model, and this study goes by a score and has too few cases for one."
        )
    text = render(reports.report(_using(study, None), cohort))
    exporting(study, "report", out)
    write_whole(out, lambda draft: draft.write_text(text, "utf-8"))
    report({"out": str(out)}, as_json, [f"Wrote the report to {out}."])
