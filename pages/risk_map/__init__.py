"""The landing page: the map, the threshold and the rules, three views of one cohort."""

from dash import Dash, html
from dash.development.base_component import Component

from app.page import Page
from core.workspace.study import Study
from pages.risk_map import map_panel, person_panel, rule_panel, threshold_panel


def layout(study: Study) -> Component:
    return html.Div(
        [map_panel.layout(), threshold_panel.layout(study), rule_panel.layout(), person_panel.layout()],
        className="landing",
    )


def register(dash: Dash) -> None:
    for panel in (map_panel, threshold_panel, rule_panel, person_panel):
        panel.register(dash)


PAGE = Page(path="/", title="Risk map", group="Screen", icon="bullseye", layout=layout, register=register)
