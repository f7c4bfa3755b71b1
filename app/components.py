"""Small pieces that pages share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import dash_bootstrap_components as dbc
import orjson
from dash import dcc, html, set_props
from dash.development.base_component import Component

from app.figures.theme import BRAND, Figure, blank_figure
from app.presses import Presses
from core.errors import UserError
from core.keys import content_key
from core.workspace.study import Study

Child = Component | str

LOADING_DELAY_MS = 400


def aria(**attributes: str) -> dict[str, Any]:
    """`aria(label="Close")` as the keyword arguments that Dash wants."""
    return {f"aria-{name}": value for name, value in attributes.items()}


def as_data(children: Sequence[Child]) -> Any:
    """One component in a response sends all the rest of it through Plotly's slow conversion to JSON."""
    return orjson.loads(orjson.dumps(children, default=Component.to_plotly_json))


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


def table(header: Sequence[Child], rows: Sequence[Sequence[Any]], name: str = "") -> Component:
    return html.Table(
        [
            html.Thead(
                html.Tr([html.Td() if title == "" else html.Th(title, scope="col") for title in header])
            ),
            html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows]),
        ],
        className=f"plain-table {name}",
    )


def figure_with(value: str, interval: str) -> Component:
    """A number over its 95% interval."""
    return html.Span([html.Strong(value), html.Small(interval, title="95% interval")], className="estimate")


def number_box(box_id: Any, value: float | None, **more: Any) -> Component:
    """The browser reads the number, in the user's own way of writing one. Anything else arrives as None."""
    box: Component = dbc.Input(id=box_id, type="number", step="any", value=value, class_name="number", **more)
    return box


def tab_key(study: Study) -> str:
    """What a browser's tab keeps, it keeps apart for each version of each study, and each viewer."""
    return f"{study.record.id}-{study.version.number}-{content_key(study.viewer)[:6]}"


def remembered(study: Study) -> dict[str, Any]:
    """Makes a control keep its value for the browser's tab."""
    return {"persistence": tab_key(study), "persistence_type": "session"}


def button(text: str, button_id: Any, *, sign: str = "", look: str = "quiet", **more: Any) -> Component:
    return html.Button(
        [icon(sign), text] if sign else text, id=button_id, className=f"btn btn-{look}", **more
    )


def icon_button(sign: str, label: str, button_id: Any, **more: Any) -> Component:
    return html.Button(
        icon(sign), id=button_id, className="btn btn-quiet btn-icon", title=label, **aria(label=label), **more
    )


def pager(turn: Presses, page: int, count: int, on_a_page: int) -> list[Component]:
    """Nothing, where one page holds them all."""
    first, last = page * on_a_page + 1, min(count, (page + 1) * on_a_page)
    parts = [
        html.Span(f"{first:,}–{last:,} of {count:,}"),
        icon_button("chevron-left", "Previous page", turn.id(page - 1), disabled=not page),
        icon_button("chevron-right", "Next page", turn.id(page + 1), disabled=last == count),
    ]
    return parts if count > on_a_page else []


def field(label: str, control: Component, *, hidden_label: bool = False) -> Component:
    """A control inside its label, which ties the two together without an id."""
    return html.Label(
        [html.Span(label, className="visually-hidden" if hidden_label else ""), control], className="field"
    )


def segments(control_id: Any, options: Any, value: Any, **more: Any) -> Component:
    choice: Component = dbc.RadioItems(
        id=control_id,
        options=options,
        value=value,
        class_name="segments",
        input_class_name="btn-check",
        label_class_name="segment",
        **more,
    )
    return choice


def dialog(name: str, title: Child, body: Sequence[Child], actions: Sequence[Child]) -> Component:
    """Its id is `<name>-dialog`, and `<name>-error` is a line beneath its body."""
    modal: Component = dbc.Modal(
        [
            dbc.ModalHeader(dbc.ModalTitle(title, id=f"{name}-title")),
            dbc.ModalBody(
                [*body, html.P(id=f"{name}-error", className="error", role="alert")], class_name="form"
            ),
            dbc.ModalFooter(list(actions)),
        ],
        id=f"{name}-dialog",
        labelledby=f"{name}-title",
        fade=False,
    )
    return modal


@contextmanager
def closing_dialog(name: str, *, stays_open: bool = False) -> Iterator[None]:
    """Closes the dialog after the work, or else shows in it why the work could not be done."""
    try:
        yield
    except UserError as error:
        set_props(f"{name}-error", {"children": str(error)})
    else:
        set_props(f"{name}-dialog", {"is_open": stays_open})


def open_dialog(name: str) -> None:
    set_props(f"{name}-error", {"children": ""})
    set_props(f"{name}-dialog", {"is_open": True})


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


def graph(graph_id: str | None = None, figure: Figure | None = None) -> Component:
    """Every chart is made here, because Plotly's default toolbar can upload one to its cloud."""
    config: Any = {"displayModeBar": False, "showSendToCloud": False, "displaylogo": False, "showTips": False}
    named: Any = {"id": graph_id} if graph_id else {}
    return dcc.Graph(
        **named, figure=figure or blank_figure(), config=config, responsive=True, className="chart"
    )
