"""Files in and out, which are too large to pass through a callback."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

import pandas as pd
from dash.dcc.express import send_file as file_for_dash
from flask import Blueprint, redirect, request, send_file
from pydantic import Field, Json, NonNegativeInt, ValidationError
from pydantic_core import to_json
from werkzeug import Response

from app.context import services
from app.shell.address import query
from core.analysis import review
from core.analysis.extracts import rows_of
from core.analysis.labs import uploads as lab_uploads
from core.analysis.lists import Pick, listed_table
from core.analysis.rules.inspecting import people_in
from core.base import Frozen
from core.data.conditions import Condition
from core.data.exporting import write_table
from core.errors import UserError
from core.workspace.study import Study

routes = Blueprint("transfers", __name__)


class _Offer(Frozen):
    name: str
    size: NonNegativeInt
    upload: str = ""
    """The upload that the file is to be joined to, if any."""
    into: str = ""
    results: bool = False
    """Whether it holds lab results for that study."""


class _Part(Frozen):
    upload: str
    file: str
    offset: NonNegativeInt = 0


class _Wanted(Frozen):
    study: str
    cohort: str | None = None
    format: Literal["csv", "parquet"] = "csv"
    pick: Json[Pick] | None = None
    rules: Json[Annotated[tuple[tuple[Condition, ...], ...], Field(min_length=1)]] | None = None


def download_address(study: str, cohort: str | None, file_format: str, pick: Pick | None = None) -> str:
    """Of the cohort's rows or, given a pick, of a list of its people."""
    more = {"format": file_format} | ({"pick": pick.model_dump_json(exclude_defaults=True)} if pick else {})
    return f"/download{query(study, cohort)}&{urlencode(more)}"


def people_address(study: str, cohort: str | None, rules: Sequence[Sequence[Condition]]) -> str:
    """Of the people of the cohort who meet any of the rules."""
    return f"/download{query(study, cohort)}&{urlencode({'rules': to_json(rules)})}"


def small_download(study: Study, table: pd.DataFrame, name: str) -> Any:
    """For a `dcc.Download`."""
    with study.workspace.draft() as folder:
        write_table(table, folder / name)
        return file_for_dash(folder / name)


@routes.errorhandler(UserError)
@routes.errorhandler(ValidationError)
def refuse(error: Exception) -> tuple[dict[str, str], int]:
    return {"message": str(error) if isinstance(error, UserError) else "The request is incomplete."}, 400


@routes.post("/upload")
def begin() -> dict[str, str]:
    offer, scope = _Offer.model_validate_json(request.get_data()), services().scope
    if offer.upload:
        upload = scope.upload(offer.upload)
        file = upload.add_file(offer.name, offer.size)
    elif offer.results:
        upload, file = lab_uploads.start(scope, offer.name, offer.size, offer.into)
    else:
        upload, file = review.start(scope, offer.name, offer.size, offer.into)
    return {"upload": upload.token, "file": file.id}


@routes.put("/upload")
def receive() -> dict[str, str]:
    part = _Part.model_validate(request.args.to_dict())
    services().scope.upload(part.upload).receive(
        part.file, part.offset, request.stream, request.content_length or 0
    )
    return {}


@routes.delete("/upload")
def give_up() -> dict[str, str]:
    part = _Part.model_validate(request.args.to_dict())
    services().scope.upload(part.upload).drop_file(part.file)
    return {}


@routes.get("/download")
def download() -> Response:
    wanted = _Wanted.model_validate(request.args.to_dict())
    try:
        study = services().scope.study(wanted.study)
        cohort = study.cohort(wanted.cohort)
        if wanted.rules:
            what, rows = " group", people_in(study, cohort, wanted.rules)
        elif wanted.pick:
            what, rows = " list", listed_table(study, cohort, wanted.pick)
        else:
            what, rows = " cohort" if wanted.cohort else "", rows_of(study, cohort)
    except UserError:
        return redirect("/" + query(wanted.study, wanted.cohort))  # that page says what is wrong
    with ExitStack() as cleanup:
        path = cleanup.enter_context(study.workspace.draft()) / f"rows.{wanted.format}"
        write_table(rows, path)
        name = f"{study.record.title}{what}.{wanted.format}"
        response = send_file(path, as_attachment=True, download_name=name, conditional=False)
        response.direct_passthrough = False  # or the server would never call back on closing
        response.call_on_close(cleanup.pop_all().close)
    return response
