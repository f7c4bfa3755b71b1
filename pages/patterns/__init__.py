"""Patterns: values that go together, the spaces that they come from, and one person's evidence."""

from dash import Dash, html
from dash.development.base_component import Component

from app.page import Page
from core.workspace.study import Study
from pages.patterns import charts, pattern_list, person_panel, search_form


def layout(study: Study) -> Component:
    return html.Div(
        [
            search_form.layout(study),
            html.Div([pattern_list.layout(), person_panel.layout(study)], className="pattern-columns"),
            *charts.layout(),
        ],
        className="stack",
    )


def register(dash: Dash) -> None:
    for panel in (search_form, pattern_list, person_panel, charts):
        panel.register(dash)


PAGE = Page(
    path="/patterns",
    title="Patterns",
    group="Discover",
    icon="grid-3x3-gap",
    layout=layout,
    register=register,
    needs_model=False,
)
