"""A slider for each chosen test, over the population's results."""

from typing import Any
from uuid import uuid4

import dash_bootstrap_components as dbc
from dash import MATCH, ClientsideFunction, Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from app.components import Child, card, field, number_box
from app.figures import sketches
from app.figures.decision_paths import colour_of
from core import phrasing
from core.analysis.labs.patient import own_results
from core.analysis.labs.scales import scale
from core.analysis.labs.tests import LabTest
from core.analysis.patient.subject import Subject
from pages.labs import person_panel
from pages.labs.links import HELD, VALUE, VIEWING, View

ROWS, SLIDER, STEADY = "labs-controls", "labs-slider", "labs-steady"
IN_VIEW = 8
DRAWN = "labs-drawn"
"""A store that changes when the sliders are drawn, even if there are none."""


def layout(finder: Component) -> Component:
    return card(
        "Results",
        [dcc.Store(id=DRAWN), person_panel.status(), html.Div(id=ROWS, className="lab-controls awaited")],
        tools=[finder],
        name="lab-results",
    )


def register(dash: Dash) -> None:
    slider, box = ({"type": kind, "slot": MATCH} for kind in (SLIDER, VALUE))
    dash.clientside_callback(
        ClientsideFunction("labs", "agree"),
        Output(slider, "value"),
        Output(box, "value"),
        Input(slider, "value"),
        Input(box, "value"),
        prevent_initial_call=True,
    )

    @dash.callback(Output(ROWS, "children"), Output(DRAWN, "data"), VIEWING[0], *HELD[1:])
    def draw(*viewing: Any) -> tuple[list[Child], str]:
        view = View.of(*viewing)
        own = {} if view.person is None else own_results(Subject.at(view.study, view.person), view.query)
        rows: list[Child] = [_row(view, test, k, own.get(test.column)) for k, test in enumerate(view.chosen)]
        if len(rows) > IN_VIEW:
            rows.insert(0, html.P(f"{len(rows)} tests are chosen. Scroll for the rest.", className="hint"))
        return rows or [html.P("Choose tests on the left, or a group below.", className="hint")], uuid4().hex


def _row(view: View, test: LabTest, place: int, own: float | None) -> Component:
    along, schema = scale(view.study, test.column), view.study.schema
    slot, colour = schema.columns.index(schema.column(test.column)), colour_of(place)
    value = next(given for given in (view.values[test.column], own, along.median) if given is not None)
    slider = dbc.Input(
        id={"type": SLIDER, "slot": slot},
        type="range",
        min=along.low,
        max=along.high,
        step=along.step,
        value=value,
    )
    name = html.Span(
        [
            html.I(className="swatch", style={"background": colour}),
            html.Strong(test.name),
            " ",
            html.Small(test.unit),
        ]
    )
    ends = [
        html.Span(phrasing.number(along.low)),
        html.Span(phrasing.number(along.high)),
    ]
    return html.Div(
        [
            html.Label([name, number_box({"type": VALUE, "slot": slot}, value, size="sm")]),
            html.Img(
                src=sketches.bars(along.bars, [colour] * len(along.bars)), alt=f"How {test.name} is spread"
            ),
            field(f"Slider for {test.name}", slider, hidden_label=True),
            html.P(ends, className="ends-of"),
            html.P(id={"type": STEADY, "slot": slot}, className="steady"),
        ],
        key=f"{slot}-{value}",
    )
