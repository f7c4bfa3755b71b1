"""The person whose dot was clicked."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from app.components import Child, facts
from app.context import COHORT, SHOWN, Shown, shown_study
from core import phrasing
from core.analysis.person import Fact, Person, Reason, person
from core.data.columns import Role
from pages.risk_map.links import DRAWER, PICKED, SLIDER, THRESHOLD

HEAD, BODY, FLAG, FLAGGED_THROUGH = (f"person-{part}" for part in ("head", "body", "flag", "flagged-through"))
NEGLIGIBLE = 0.02
LEAST_FULL_BAR = 1.0
"""In log-odds, so that small pushes look small even where there are no others."""


def layout() -> Component:
    drawer = dbc.Offcanvas(
        [html.Div(id=HEAD), html.P(id=FLAG), html.Div(id=BODY)],
        id=DRAWER,
        placement="end",
        backdrop=False,
        scrollable=True,
        class_name="person",
    )
    return html.Div([dcc.Store(id=PICKED), dcc.Store(id=FLAGGED_THROUGH), drawer], className="apart")


def register(dash: Dash) -> None:
    dash.clientside_callback(
        ClientsideFunction("threshold", "flag"),
        Output(FLAG, "children"),
        Output(FLAG, "className"),
        Input(FLAGGED_THROUGH, "data"),
        Input(SLIDER, "value"),
        Input(THRESHOLD, "children"),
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
        Output(FLAGGED_THROUGH, "data"),
        Input(PICKED, "data"),
        State(SHOWN, "data"),
        prevent_initial_call=True,
    )
    def show(picked: dict[str, int], shown: Shown | None) -> tuple[Any, ...]:
        study = shown_study(shown)
        found = person(study, picked["position"])
        title = f"Person {found.id}" if study.schema.having(Role.ID) else f"Row {found.id}"
        head = [
            html.P(
                [html.Strong(phrasing.percent(found.risk), id="person-risk"), " risk"],
                className="person-risk",
            ),
            html.P(f"Of people scored like this, about {phrasing.frequency(found.risk)} are cases."),
        ]
        return True, title, head, _body(found), found.flagged_through


def _body(found: Person) -> list[Child]:
    for_screening = Fact(label="Can be called", value="Yes" if found.callable else "No, a result is known")
    known = (found.outcome, for_screening, *found.details)
    longest = max(LEAST_FULL_BAR, *(abs(reason.log_odds) for reason in found.reasons))
    return [
        facts([(fact.label, fact.value or "Not known") for fact in known]),
        html.H3("What moves their risk"),
        html.Table(html.Tbody([_reason(reason, longest) for reason in found.reasons]), className="reasons"),
        html.P(
            "Compared with an average person. This describes the model, not what a treatment would do.",
            className="hint",
        ),
    ]


def _reason(reason: Reason, longest: float) -> Component:
    way = "neither" if abs(reason.log_odds) < NEGLIGIBLE else "raises" if reason.log_odds > 0 else "lowers"
    bar = html.I(className=f"push push-{way}", style={"width": f"{50 * abs(reason.log_odds) / longest:.1f}%"})
    return html.Tr(
        [
            html.Th(reason.label, scope="row"),
            html.Td(reason.value or html.Em("missing")),
            html.Td(html.Span(bar, className="push-track")),
            html.Td("" if way == "neither" else way, className="way"),
        ]
    )
