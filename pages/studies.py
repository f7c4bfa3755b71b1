"""The workspace's studies: open, add to, rename, export or delete each."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import dash_bootstrap_components as dbc
from dash import MATCH, Dash, Input, State, dcc, html, set_props
from dash.development.base_component import Component

from app.components import button, card, closing_dialog, dialog, field, icon, open_dialog, state, table
from app.context import clicked, services
from app.downloads import address
from app.page import WorkspacePage
from app.shell.address import link, query, reopen
from core import phrasing
from core.workspace.scope import Scope
from core.workspace.study import Study

RENAME, DELETE = "rename", "delete"
ASK, CHOSEN, NEW_NAME, WARNING = "study-ask", "study-chosen", "rename-name", "delete-warning"


def layout(scope: Scope, _given: Mapping[str, str]) -> Component:
    add = dcc.Link([icon("upload"), "Import a file"], href=link("/import"), className="btn btn-primary")
    studies = [scope.study(record.name) for record in scope.studies()]
    if not studies:
        return state(
            "folder2-open",
            "There is no study yet",
            html.P("A study is a table of patients with an outcome."),
            add,
        )
    header = (
        "Study",
        "Outcome",
        "Rows",
        "Version",
        "From",
        html.Span("Actions", className="visually-hidden"),
    )
    listed = table(header, [_row(study, manages=scope.manages) for study in studies], "with-actions studies")
    rename = [
        field("New name", dbc.Input(id=NEW_NAME, autocomplete="off")),
        html.P("Links and scripts that use the old name will need the new one.", className="hint"),
    ]
    return html.Div(
        [
            card("Studies", [listed], tools=[add] if scope.manages else []),
            dcc.Store(id=CHOSEN),
            dialog(RENAME, "Rename the study", rename, [button("Rename", RENAME, look="primary")]),
            dialog(
                DELETE,
                "Delete the study",
                [html.P(id=WARNING)],
                [button("Delete for good", DELETE, look="danger")],
            ),
        ]
    )


def _row(study: Study, *, manages: bool) -> tuple[Any, ...]:
    record, version = study.record, study.version
    formats = [
        dbc.DropdownMenuItem(label, href=address(study, None, format=suffix), external_link=True)
        for suffix, label in (("xlsx", "Excel"), ("csv", "CSV"), ("parquet", "Parquet, exactly as stored"))
    ]
    actions = [dbc.DropdownMenu(formats, label="Export", color="link", toggle_class_name="btn-quiet")]
    if manages:
        actions = [
            dcc.Link(
                "New version",
                href=link(f"/import?{urlencode({'into': record.name})}"),
                className="btn btn-quiet",
            ),
            *actions,
            *(
                button(what.capitalize(), {"type": ASK, "what": what, "study": record.id})
                for what in (RENAME, DELETE)
            ),
        ]
    return (
        dcc.Link(record.title, href=link("/", query(record.name))),
        study.schema.outcome_column.label,
        f"{version.rows:,}",
        f"{version.number}, of {phrasing.day(version.day)}",
        version.source,
        html.Div(actions, className="tools"),
    )


def register(dash: Dash) -> None:
    @dash.callback(Input({"type": ASK, "what": MATCH, "study": MATCH}, "n_clicks"), prevent_initial_call=True)
    def ask(_clicks: int) -> None:
        control = clicked()
        study = services().scope.by_id(control["study"])
        set_props(CHOSEN, {"data": study.record.id})
        set_props(NEW_NAME, {"value": study.record.title})
        versions = phrasing.counted(len(study.versions()), "version")
        warning = (
            f" and its {versions}, models, policies, calls, "
            "cohorts and cached results will be removed. This cannot be undone."
        )
        set_props(WARNING, {"children": [html.Strong(study.record.title), warning]})
        open_dialog(control["what"])

    @dash.callback(
        Input(RENAME, "n_clicks"),
        Input(NEW_NAME, "n_submit"),
        State(NEW_NAME, "value"),
        State(CHOSEN, "data"),
        prevent_initial_call=True,
    )
    def rename(_clicks: int, _submits: int, name: str, study_id: str) -> None:
        with closing_dialog(RENAME):
            services().scope.rename(services().scope.by_id(study_id).record.name, name.strip())
            reopen()

    @dash.callback(Input(DELETE, "n_clicks"), State(CHOSEN, "data"), prevent_initial_call=True)
    def delete(_clicks: int, study_id: str) -> None:
        with closing_dialog(DELETE):
            services().scope.delete(services().scope.by_id(study_id).record.name)
            reopen()


PAGE = WorkspacePage(
    path="/studies", title="Studies", group="Set up", icon="collection", layout=layout, register=register
)
