"""Building a cohort: its steps, its name, and suggestions for parting it."""

from dash import Dash, html
from dash.development.base_component import Component

from app.page import Page
from core.workspace.study import Study
from pages.cohorts import flow_panel, named_panel, partition_panel


def layout(study: Study) -> Component:
    left = html.Div([flow_panel.layout(study), named_panel.layout()], className="stack")
    return html.Div([left, partition_panel.layout(study)], className="two-columns")


def register(dash: Dash) -> None:
    for panel in (flow_panel, named_panel, partition_panel):
        panel.register(dash)


PAGE = Page(
    path="/cohorts",
    title="Cohorts",
    group="Discover",
    icon="people",
    layout=layout,
    register=register,
    needs_model=False,
)
