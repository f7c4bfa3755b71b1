"""The cohort step by step, with how many people each step removes."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Dash, Input, Output, State, html, set_props
from dash.development.base_component import Component

from app import widen_dialog
from app.cache import cached
from app.components import (
    button,
    card,
    closing_dialog,
    dialog,
    field,
    icon,
    icon_button,
    loading,
    open_dialog,
)
from app.context import COHORT, SHOWN, Shown, services, shown_study
from app.downloads import address
from app.shell.address import go_to, query
from app.shell.cohort_bar import FILTER, REMOVE, move_to
from core import phrasing
from core.analysis.extracts import study_of_cohort
from core.analysis.id_lists import read_id_list
from core.analysis.selection import Census, flow
from core.data.cohort import IdUse
from core.data.columns import Role
from core.workspace.cohorts import named_cohorts
from core.workspace.study import Study

FLOW, SENTENCE, EXPORT, LINK, COPIED, UNKNOWN = (
    f"flow-{part}" for part in ("steps", "sentence", "export", "link", "copied", "unknown")
)
IDS, IDS_OPEN, IDS_USE, IDS_TEXT, IDS_APPLY = (
    "ids",
    *(f"ids-{part}" for part in ("open", "use", "text", "apply")),
)
OWN, OWN_OPEN, OWN_NAME, OWN_MAKE = "own", *(f"own-{part}" for part in ("open", "name", "make"))
USES: dict[IdUse, str] = {
    "excluded": "Leave these people out",
    "only": "Keep only these people",
    "included": "Add these people, whatever the filters say",
}


def layout(study: Study) -> Component:
    tools = [FILTER.opener("Add a filter", "page"), button("Add a list of ids", IDS_OPEN, sign="list-check")]
    actions = [
        *widen_dialog.layout(),
        button("Copy the link", LINK, sign="link-45deg"),
        html.A([icon("download"), "Export"], id=EXPORT, className="btn btn-quiet"),
        button("Model it on its own", OWN_OPEN, sign="diagram-2", hidden=not services().scope.manages),
    ]
    actions.append(html.Span(id=COPIED, className="hint", role="status"))
    what = "Ids" if study.schema.having(Role.ID) else "Row numbers (this study has no ids)"
    ids = [
        dbc.RadioItems(
            id=IDS_USE,
            options=[{"value": use, "label": text} for use, text in USES.items()],
            value="excluded",
        ),
        field(
            f"{what}, one to a line",
            dbc.Textarea(id=IDS_TEXT, rows=8, placeholder="Paste a column from a spreadsheet"),
        ),
    ]
    own = [
        html.P("These people are copied to a new study, which gets its own model, map and rules."),
        field("Name of the new study", dbc.Input(id=OWN_NAME, autocomplete="off")),
    ]
    body = [
        loading(
            [html.P(id=SENTENCE, className="lead-in"), html.Ol(id=FLOW, className="flow")], {FLOW: "children"}
        ),
        dbc.Alert(id=UNKNOWN, is_open=False, dismissable=True, color="warning"),
        html.Div(actions, className="tools"),
        dialog(IDS, "Add a list of ids", ids, [button("Apply", IDS_APPLY, look="primary")]),
        dialog(
            OWN, "Model this cohort on its own", own, [button("Make the study", OWN_MAKE, look="primary")]
        ),
    ]
    return card("This cohort", body, tools=tools)


def register(dash: Dash) -> None:
    viewing = (State(SHOWN, "data"), State(COHORT, "data"))

    @dash.callback(
        Output(FLOW, "children"),
        Output(SENTENCE, "children"),
        Output(EXPORT, "href"),
        Output(OWN_OPEN, "disabled"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
    )
    def show(shown: Shown | None, key: str | None) -> tuple[Any, ...]:
        study = shown_study(shown)
        cohort = study.cohort(key)
        if not (cohort.only or cohort.included or cohort.excluded):
            set_props(UNKNOWN, {"is_open": False})
        found = cached(flow, study, cohort)
        total, end = found.everyone.people, found.end
        stages = [_stage(study.viewer.everyone, "", found.everyone, total, html.Span())]
        stages += [
            _stage(
                stage.text,
                _change(stage.removed),
                stage.left,
                total,
                icon_button("x-lg", f"Remove step: {stage.text}", REMOVE.id(k, "flow")),
            )
            for k, stage in enumerate(found.stages)
        ]
        if not found.stages:
            sentence = "Everyone. Narrow them down with a filter, a list of ids or a suggested part."
        elif not end.people:
            sentence = "Nobody is left. Remove a step, or undo."
        else:
            share = phrasing.percent(end.people / total)
            sentence = f"{phrasing.people(end.people)}, {share} of the study. Every page now shows them."
        return (
            stages,
            sentence,
            address(study, key),
            not (key and end.people),
        )

    dash.clientside_callback(
        ClientsideFunction("cohort", "copyLink"),
        Output(COPIED, "children"),
        Input(LINK, "n_clicks"),
        Input(COHORT, "data"),
        prevent_initial_call=True,
    )

    @dash.callback(Input(IDS_OPEN, "n_clicks"), prevent_initial_call=True)
    def ask_for_ids(_clicks: int) -> None:
        set_props(IDS_TEXT, {"value": ""})
        open_dialog(IDS)

    @dash.callback(
        Input(IDS_APPLY, "n_clicks"),
        State(IDS_USE, "value"),
        State(IDS_TEXT, "value"),
        *viewing,
        prevent_initial_call=True,
    )
    def apply_ids(_clicks: int, use: IdUse, text: str | None, shown: Shown | None, key: str | None) -> None:
        study = shown_study(shown)
        with closing_dialog(IDS):
            listed = read_id_list(study, text or "")
            move_to(study, study.cohort(key).with_ids(use, listed.ids))
            set_props(
                UNKNOWN,
                {"children": f"The list is applied. {listed.warning}", "is_open": bool(listed.unknown)},
            )

    @dash.callback(Input(OWN_OPEN, "n_clicks"), *viewing, prevent_initial_call=True)
    def ask_for_name(_clicks: int, shown: Shown | None, key: str | None) -> None:
        study = shown_study(shown)
        name = next((name for name, stored in named_cohorts(study).items() if stored == key), "cohort")
        set_props(OWN_NAME, {"value": f"{study.record.title}: {name}"})
        open_dialog(OWN)

    @dash.callback(Input(OWN_MAKE, "n_clicks"), State(OWN_NAME, "value"), *viewing, prevent_initial_call=True)
    def make_study(_clicks: int, name: str, shown: Shown | None, key: str | None) -> None:
        study = shown_study(shown)
        with closing_dialog(OWN):
            made = study_of_cohort(services().scope, study, study.cohort(key), name.strip())
            go_to("/", query(made.record.name))


def _change(removed: int) -> str:
    return f"{'removes' if removed > 0 else 'adds'} {abs(removed):,}" if removed else "changes nothing"


def _stage(text: str, change: str, left: Census, total: int, remove: Component) -> Component:
    cases = f"{phrasing.counted(left.cases, 'case')} among {left.labelled:,} with a known outcome"
    bar = html.I(style={"width": f"{100 * left.people / max(1, total):.1f}%"})
    return html.Li(
        [
            html.P([html.Strong(text), html.Span(change, className="change")]),
            html.Strong(f"{left.people:,}", className="left"),
            remove,
            html.Span(bar, className="track"),
            html.Span(cases, className="hint"),
        ]
    )
