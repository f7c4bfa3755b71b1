"""The person whose dot was clicked."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from app.context import COHORT, SHOWN, Shown, shown_study
from app.person import details_of, name_of, risk_of
from app.slider import STOP
from core.analysis.patient.person import person
from core.analysis.patient.subject import Subject
from pages.risk_map.links import DRAWER, PICKED

HEAD, BODY, FLAG, RISK = (f"person-{part}" for part in ("head", "body", "flag", "exact-risk"))


def layout() -> Component:
    drawer = dbc.Offcanvas(
        [html.Div(id=HEAD), html.P(id=FLAG), html.Div(id=BODY)],
        id=DRAWER,
        placement="end",
        backdrop=False,
        scrollable=True,
        class_name="person",
    )
    return html.Div([dcc.Store(id=PICKED), dcc.Store(id=RISK), drawer], className="apart")


def register(dash: Dash) -> None:
    dash.clientside_callback(
        ClientsideFunction("riskMap", "flag"),
        Output(FLAG, "children"),
        Output(FLAG, "className"),
        Input(RISK, "data"),
        Input(STOP, "data"),
    )

    dash.clientside_callback(
        ClientsideFunction("riskMap", "closePerson"),
        Input(COHORT, "data"),
        State(DRAWER, "is_open", allow_optional=True),
    )

    @dash.callback(
        Output(DRAWER, "is_open"),
        Output(DRAWER, "title"),
        Output(HEAD, "children"),
        Output(BODY, "children"),
        Output(RISK, "data"),
        Input(PICKED, "data"),
        State(SHOWN, "data"),
        prevent_initial_call=True,
    )
    def show(picked: dict[str, int], shown: Shown | None) -> tuple[Any, ...]:
        study = shown_study(shown)
        found = person(Subject.at(study, picked["position"]))
        return True, name_of(found.id, study.schema), risk_of(found), details_of(found, "map"), found.risk
