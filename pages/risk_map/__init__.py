"""The landing page: the map, the threshold and the rules, three views of one cohort."""

from dash import Dash, html
from dash.development.base_component import Component

from app import people_list
from app.cautions import caution_line
from app.page import Page
from core.workspace.study import Study
from pages.risk_map import (
    factor_panel,
    map_panel,
    person_panel,
    portrait_panel,
    quality_panel,
    rule_panel,
    threshold_panel,
)


def layout(study: Study) -> Component:
    return html.Div(
        [
            caution_line(study),
            map_panel.layout(study),
            threshold_panel.layout(study),
            portrait_panel.layout(),
            rule_panel.layout(),
            factor_panel.layout(study),
            people_list.layout(),
            person_panel.layout(),
        ],
        className="landing",
    )


def register(dash: Dash) -> None:
    for panel in (
        map_panel,
        threshold_panel,
        portrait_panel,
        rule_panel,
        person_panel,
        factor_panel,
        quality_panel,
    ):
        panel.register(dash)


PAGE = Page(path="/", title="Risk map", group="Screen", icon="bullseye", layout=layout, register=register)
