"""Small pieces that pages share."""

from collections.abc import Sequence
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from app.figures.theme import BRAND, blank_figure

Child = Component | str

LOADING_DELAY_MS = 400


def aria(**attributes: str) -> dict[str, Any]:
    """`aria(label="Close")` as the keyword arguments that Dash wants."""
    return {f"aria-{name}": value for name, value in attributes.items()}


def icon(name: str) -> Component:
    return html.I(className=f"bi bi-{name}", **aria(hidden="true"))


def card(title: str, body: Sequence[Child], *, tools: Sequence[Child] = (), name: str = "") -> Component:
    head = html.Header([html.H2(title), *tools], className="panel-head")
    return html.Section([head, *body], className=f"panel {name}", **aria(label=title))


def state(icon_name: str, title: str, *body: Child) -> Component:
    """What stands in for a view that is empty, waiting or failed."""
    return html.Div([icon(icon_name), html.H2(title), *body], className="state")


def facts(pairs: Sequence[tuple[str, str]]) -> Component:
    return html.Dl([html.Div([html.Dt(label), html.Dd(value)]) for label, value in pairs], className="facts")


def loading(children: Sequence[Child], waits_for: dict[str, str]) -> Component:
    """Dims its children while the server works on one of `waits_for`, given as id: property."""
    return dcc.Loading(
        list(children),
        target_components=waits_for,  # type: ignore[arg-type]
        delay_show=LOADING_DELAY_MS,
        overlay_style={"visibility": "visible", "opacity": 0.4},
        type="circle",
        color=BRAND,
        parent_className="loadable",
    )


def graph(graph_id: str) -> Component:
    """Every chart is made here, because Plotly's default toolbar can upload one to its cloud."""
    config: Any = {"displayModeBar": False, "showSendToCloud": False, "displaylogo": False, "showTips": False}
    return dcc.Graph(id=graph_id, figure=blank_figure(), config=config, responsive=True, className="chart")
