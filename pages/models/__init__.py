"""Models on the same folds: how they compare, what they rely on, a tree, and corrections for rare classes."""

from dash import Dash, html
from dash.development.base_component import Component

from app.cautions import caution_line
from app.page import Page
from core.workspace.study import Study
from pages.models import leaderboard, reliance_panel, settings_form, tree_panel, variant_panel


def layout(study: Study) -> Component:
    return html.Div(
        [
            caution_line(study),
            html.Div([leaderboard.layout(), reliance_panel.layout()], className="contest"),
            tree_panel.layout(study),
            variant_panel.layout(settings_form.layout(study)),
        ],
        className="stack",
    )


def register(dash: Dash) -> None:
    for panel in (leaderboard, reliance_panel, settings_form, tree_panel, variant_panel):
        panel.register(dash)


PAGE = Page(
    path="/models", title="Models", group="Decide", icon="diagram-3", layout=layout, register=register
)
