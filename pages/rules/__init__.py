"""Mining rules: a search, its list, one rule up close, and several together."""

from dash import Dash, html
from dash.development.base_component import Component

from app.page import Page
from core.workspace.study import Study
from pages.rules import editor, inspector, links, rule_list, search_form, together


def layout(study: Study) -> Component:
    side_by_side = html.Div([rule_list.layout(study), inspector.layout(study)], className="miner")
    return html.Div(
        [*links.stores(), search_form.layout(study), side_by_side, together.layout(study)], className="stack"
    )


def register(dash: Dash) -> None:
    for panel in (search_form, rule_list, editor, inspector, together):
        panel.register(dash)


PAGE = Page(
    path="/rules",
    title="Rules",
    group="Discover",
    icon="list-check",
    layout=layout,
    register=register,
    needs_model=False,
)
