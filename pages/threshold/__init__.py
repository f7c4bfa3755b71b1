"""The threshold workbench: one slider, what it costs, and ways to choose where it stands."""

from dash import Dash, html
from dash.development.base_component import Component

from app import confusion, people_list, slider
from app.cache import cached
from app.components import aria
from app.page import Page
from core.analysis.validation import model_performance
from core.data.cohort import EVERYONE
from core.workspace.study import Study
from pages.threshold import choosing, counts, groups, rival


def layout(study: Study) -> Component:
    caution = cached(model_performance, study, EVERYONE).caution
    head = [
        html.Div(
            [
                confusion.sentence(),
                html.P(
                    [html.Span(id=slider.slot("calls")), " ", html.Strong(id=slider.slot("why"))],
                    className="hint",
                ),
            ]
        ),
        slider.reset_button(study),
        slider.layout(study, most_marks=16),
    ]
    return html.Div(
        [
            html.P(caution, className="alert alert-warning", hidden=not caution),
            html.Section(head, className="panel control", **aria(label="Threshold")),
            html.Div(
                [counts.matrix_card(study), counts.thousand_card(), choosing.layout(study)],
                className="thirds",
            ),
            counts.charts_layout(),
            html.Div([rival.layout(study), groups.layout(study)], className="comparisons"),
            people_list.layout(),
        ],
        className="stack workbench",
    )


def register(dash: Dash) -> None:
    for part in (choosing, counts, groups, rival):
        part.register(dash)


PAGE = Page(
    path="/threshold", title="Threshold", group="Decide", icon="sliders", layout=layout, register=register
)
