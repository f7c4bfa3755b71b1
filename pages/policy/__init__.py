"""The policy that makes the call list: what it is, adopting another, and the models that it can use."""

from dash import Dash, html
from dash.development.base_component import Component

from app.cautions import caution_line
from app.page import Page
from core.workspace.study import Study
from pages.policy import adopting, history, model_panel


def layout(study: Study) -> Component:
    records = html.Div([history.layout(study), model_panel.layout(study)], className="two-columns")
    return html.Div(
        [caution_line(study), history.in_force(study), adopting.layout(study), records],
        className="stack policy",
    )


def register(dash: Dash) -> None:
    for part in (adopting, model_panel):
        part.register(dash)


PAGE = Page(
    path="/policy",
    title="Policy",
    group="Decide",
    icon="shield-check",
    layout=layout,
    register=register,
    needs_model=False,
)
