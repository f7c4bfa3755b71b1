"""From a file to a study in three steps: upload, review, open."""

from collections.abc import Mapping
from contextlib import suppress

from dash import Dash
from dash.development.base_component import Component

from app.page import WorkspacePage
from core.analysis.export_uploads import is_export
from core.workspace.actor import Right
from core.workspace.scope import Scope
from core.workspace.uploads import UploadGoneError
from pages.importing import dialogs, edits, export, results, review, start
from pages.importing.links import PATH


def layout(scope: Scope, given: Mapping[str, str]) -> Component:
    if "upload" not in given:
        return start.layout(
            scope, given.get("into", ""), next((kind for kind in ("results", "refresh") if kind in given), "")
        )
    with suppress(UploadGoneError):  # the review says so
        if (upload := scope.upload(given["upload"])).plan.results:
            return results.layout(upload)
        if is_export(upload) and ("outcome" in given or upload.plan.framing is None):
            return export.layout(upload)
    return review.layout(given["upload"])


def register(dash: Dash) -> None:
    for part in (start, review, edits, dialogs, results, export):
        part.register(dash)


PAGE = WorkspacePage(
    path=PATH,
    title="Import",
    group="Set up",
    icon="upload",
    layout=layout,
    register=register,
    right=Right.MANAGE,
)
