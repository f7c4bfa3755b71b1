"""Files on their way out. An address says what is wanted, and never holds a patient's id or name."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

import pandas as pd
from dash.dcc.express import send_file as file_for_dash
from flask import Blueprint, abort, redirect, request, send_file
from pydantic import Field, Json, ValidationError
from pydantic_core import to_json
from werkzeug import Response

from app.context import services
from app.documents.call_sheet import call_sheet
from app.documents.report import render
from app.shell.address import link, query
from core.analysis import policy, sharing
from core.analysis.calls.exporting import as_table
from core.analysis.calls.line import Line, model_numbered
from core.analysis.calls.listing import Narrowing, call_list
from core.analysis.extracts import rows_of
from core.analysis.lists import Pick, listed_table
from core.analysis.refresh.movers import MOVES, movers
from core.analysis.report import report
from core.analysis.rules.inspecting import people_in
from core.analysis.selection import describe
from core.base import Frozen
from core.data.cohort import Cohort
from core.data.conditions import Condition
from core.data.exporting import write_table
from core.errors import UserError
from core.workspace.actor import ForbiddenError
from core.workspace.audit import Action
from core.workspace.study import Study

routes = Blueprint("downloads", __name__)

What = Literal["rows", "list", "group", "calls", "moved", "movers", "report", "model"]
NAMES: dict[What, str] = {
    "rows": "",
    "calls": " call list",
    "moved": " entering and leaving",
    "movers": " changes",
}
SUFFIXES: dict[What, str] = {"report": "html", "model": "zip"}


class _Wanted(Frozen):
    study: str
    cohort: str | None = None
    what: What = "rows"
    format: Literal["csv", "xlsx", "parquet", "html"] = "csv"
    pick: Json[Pick] = Pick(among="everyone")
    rules: Json[Annotated[tuple[tuple[Condition, ...], ...], Field(min_length=1)]] = ((),)
    narrowing: Json[Narrowing] = Narrowing()
    line: Json[Line] = Line(threshold=0)
    model: int | None = None


def address(study: Study, cohort: str | None, what: What = "rows", **more: object) -> str:
    """`more` are other fields of `_Wanted`."""
    fields = {
        name: value.model_dump_json(exclude_defaults=True)
        if isinstance(value, Frozen)
        else value
        if isinstance(value, str)
        else to_json(value)
        for name, value in more.items()
    }
    return link("/download", f"{query(study.record.name, cohort)}&{urlencode({'what': what} | fields)}")


def table_download(table: pd.DataFrame, name: str, study: Study | None = None) -> Any:
    """For a `dcc.Download`."""
    (study or services().scope).audit(Action.EXPORT, name)
    with services().scope.workspace.draft() as folder:
        write_table(table, folder / name)
        return file_for_dash(folder / name)


@routes.get("/download")
def download() -> Response:
    try:
        wanted = _Wanted.model_validate(request.args.to_dict())
    except ValidationError:
        abort(400, "The request is incomplete.")
    try:
        study = services().scope.study(wanted.study)
        cohort = study.cohort(wanted.cohort)
    except UserError:
        return redirect(link("/", query(wanted.study, wanted.cohort)))  # that page says what is wrong
    try:
        if (wanted.what, wanted.format) == ("calls", "html"):
            found = call_list(study, cohort, wanted.narrowing)
            study.audit(Action.EXPORT, f"call list to print; {describe(study, cohort)}")
            return Response(
                call_sheet(found, cohort, wanted.narrowing, prints_itself=True), mimetype="text/html"
            )
        return _attachment(study, wanted, _writer(study, cohort, wanted))
    except UserError as error:
        abort(403 if isinstance(error, ForbiddenError) else 400, str(error))


def _writer(study: Study, cohort: Cohort, wanted: _Wanted) -> Callable[[Path], object]:
    match wanted.what:
        case "report":
            return lambda path: path.write_text(render(report(study, cohort)), "utf-8")
        case "model":
            return lambda path: sharing.export_model(study.using(model_numbered(study, wanted.model)), path)
        case "rows":
            table = rows_of(study, cohort)
        case "list":
            table = listed_table(study, cohort, wanted.pick)
        case "group":
            table = people_in(study, cohort, wanted.rules)
        case "calls":
            table = as_table(call_list(study, cohort, wanted.narrowing))
        case "moved":
            found = policy.preview(study, wanted.line)
            table = pd.concat(
                policy.moved(study, found.line, getattr(found, way)).assign(change=way)
                for way in ("enter", "leave")
            )
        case "movers":
            parts = movers(study, cohort).items()
            table = pd.concat(
                people.drop(columns="position").assign(change=MOVES[move]) for move, people in parts
            )
    return lambda path: write_table(table, path)


def _attachment(study: Study, wanted: _Wanted, write: Callable[[Path], object]) -> Response:
    suffix = SUFFIXES.get(wanted.what, wanted.format)
    what = NAMES.get(wanted.what, f" {wanted.what}") or " cohort" * bool(wanted.cohort)
    with ExitStack() as cleanup:
        path = cleanup.enter_context(study.workspace.draft()) / f"file.{suffix}"
        write(path)
        whom = describe(study, study.cohort(wanted.cohort))
        study.audit(
            Action.EXPORT,
            f"{what.strip() or 'rows'} as {suffix}; {whom}"
            + "".join(f"; {k} {v}" for k, v in wanted.narrowing.model_dump(exclude_defaults=True).items()),
        )
        name = f"{study.record.title}{what}.{suffix}"
        response = send_file(path, as_attachment=True, download_name=name, conditional=False)
        response.direct_passthrough = False  # or the server would never call back on closing
        response.call_on_close(cleanup.pop_all().close)
    return response
