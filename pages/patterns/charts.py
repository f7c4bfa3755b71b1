"""Where the patterns come from: the residual matrix, and the spaces that it is taken apart into."""

from collections import defaultdict
from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, html
from dash.development.base_component import Component

from app.classes import swatch
from app.components import Child, card, field, graph
from app.figures.patterns import CLUSTERS, residual_figure, space_figure
from core.patterns.discovery import Members
from pages.patterns.links import JOB, SPACE, VIEWING, View

SPACE_BODY, MATRIX_BODY = "patterns-space-body", "patterns-matrix-body"
NAMED_IN_TITLE = 3
NOT_YET = "This is drawn when there are people and a finished search to draw from."


def layout() -> list[Component]:
    choice = field("Space", dbc.Select(id=SPACE, size="sm"))
    return [
        card(
            "Disentangled spaces",
            [html.Div(id=SPACE_BODY, className="awaited")],
            tools=[choice],
            name="spaces",
        ),
        card("What goes with what", [html.Div(id=MATRIX_BODY, className="awaited")]),
    ]


def register(dash: Dash) -> None:
    @dash.callback(
        Output(SPACE, "options"),
        Output(SPACE, "value"),
        Output(MATRIX_BODY, "children"),
        JOB.advanced,
        *VIEWING,
    )
    def matrix(_advanced: object, *viewing: Any) -> tuple[Any, str, list[Child]]:
        view = View.of(*viewing)
        found = view.found
        options = [
            {"value": str(k), "label": f"{k + 1}: {_about(view, k)}"} for k in range(len(found.spaces))
        ]
        if len(found.in_matrix) < 2:
            return options, "0", [html.P(NOT_YET, className="hint")]
        told = (
            "The residual matrix: how much more often, or less, two values occur together than chance would "
            f"have it, in standard deviations. Only those over {found.least:.1f} are followed up."
        )
        if len(found.in_matrix) < len(found.values):
            told += f" The {len(found.in_matrix)} with the closest ties are drawn, of {len(found.values):,}."
        figure = residual_figure(_labels(view, found.in_matrix), found.residuals, found.least)
        height = 190 + max(11 * len(found.in_matrix), min(26 * len(found.in_matrix), 560))
        return (
            options,
            "0",
            [html.P(told, className="hint"), _sized(figure, height, 330 + 13 * len(found.in_matrix))],
        )

    @dash.callback(Output(SPACE_BODY, "children"), Input(SPACE, "value"), Input(SPACE, "options"), *VIEWING)
    def space(number: str | None, _options: object, *viewing: Any) -> list[Child]:
        view = View.of(*viewing)
        if number is None or int(number) >= len(view.found.spaces):
            return [
                html.P(
                    "No values go together strongly enough." if view.found.values else NOT_YET,
                    className="hint",
                )
            ]
        chosen = view.found.spaces[int(number)]
        labels, clusters = _labels(view, chosen.members), defaultdict(list)
        for label, k in zip(labels, chosen.clusters, strict=True):
            if k is not None:
                clusters[k].append(label)
        key = [
            html.Li(
                [html.Strong(swatch(f"Cluster {k + 1}: ", CLUSTERS[k % len(CLUSTERS)][0])), "; ".join(names)]
            )
            for k, names in sorted(clusters.items())
        ]
        told = (
            "Each space is one source of association, apart from the others. Values at one end go together, "
            "and grey ones are in no cluster. On the right is what this space alone says of each pair."
        )
        if (left_out := chosen.linked - sum(map(len, clusters.values()))) > 0:
            told += f" Its clusters hold {left_out:,} more, nearer the middle."
        return [
            html.P(told, className="hint"),
            html.Ul(key, className="clusters"),
            _sized(
                space_figure(chosen, labels, view.found.least),
                60 + max(240, 19 * len(labels)),
                330 + 28 * len(labels),
            ),
        ]


def _sized(figure: dict[str, Any], height: int, least_width: int) -> Component:
    return html.Div(
        html.Div(graph(figure=figure), style={"height": height, "minWidth": least_width}, className="sized"),
        className="scrolls",
    )


def _labels(view: View, members: Members) -> list[str]:
    return [view.words((member,)) for member in members]


def _about(view: View, number: int) -> str:
    """The variables that weigh most in a space."""
    space, schema = view.found.spaces[number], view.study.schema
    ranked = sorted(
        zip(space.component, space.members, space.clusters, strict=True), key=lambda e: -abs(e[0])
    )
    names = dict.fromkeys(
        schema.column(view.found.values[m].column).label for _, m, k in ranked if k is not None
    )
    return ", ".join(list(names)[:NAMED_IN_TITLE])
