"""The threshold workbench: one slider, what it costs, and ways to choose where it stands."""

from dash import Dash, dcc, html
from dash.development.base_component import Component

from app import confusion, people_list, slider
from app.cautions import caution_line
from app.components import aria
from app.page import Page
from app.shell.address import link, query
from core.workspace.actor import Right
from core.workspace.study import Study
from pages.threshold import choosing, counts, groups, rival


def layout(study: Study) -> Component:
    adopt = dcc.Link(
        "Adopt…",
        href=link("/policy", query(study.record.name)),
        className="btn btn-light" + " d-none" * (not study.actor.can(Right.ADOPT)),
    )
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
        html.Div([slider.reset_button(study), groups.shortcut(), adopt], className="tools"),
        slider.layout(study, most_marks=16),
    ]
    return html.Div(
        [
            caution_line(study),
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
