"""The open rule's conditions, which can be changed, removed and added to."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app.components import Child, button, field, icon_button, number_box
from app.presses import Presses
from core import phrasing
from core.analysis.rules.inspecting import inspect, next_condition
from core.analysis.variables import variables
from core.data.columns import Column
from core.data.conditions import WORDS, Condition, Op
from core.errors import UserError
from core.rules.measures import Cover
from core.workspace.study import Study
from pages.rules.links import DRAFT, EDITED, OPENED, VIEWING, View, dump, edit

ROWS, COLUMNS, ADD, ON, RESET, ERROR, VARIABLE = (
    f"editor-{part}" for part in ("rows", "columns", "add", "on", "reset", "error", "variable")
)
TEST, VALUE, STEP = "editor-test", "editor-value", "editor-step"
DROP = Presses("editor-drop", ("k",))
MAX_CONDITIONS = 12
TYPING_MS = 100


def layout(study: Study) -> list[Component]:
    options = [{"value": column.name, "label": column.label} for column in variables(study.schema)]
    on = dbc.Select(id=ON, options=options, value=options[0]["value"], size="sm")
    tools = [
        button("Add a condition on", ADD, sign="plus-lg"),
        field("Variable to add", on, hidden_label=True),
        button("Undo edits", RESET, sign="arrow-counterclockwise", hidden=True),
    ]
    return [
        DROP.store(),
        html.Div(dcc.Store(id=COLUMNS), id=ROWS),
        html.P(id=ERROR, className="error", role="alert"),
        html.Div(tools, className="tools"),
    ]


def register(dash: Dash) -> None:
    @dash.callback(Output(ROWS, "children"), Input(DRAFT, "data"), *VIEWING, prevent_initial_call=True)
    def draw(draft: dict[str, Any], *viewing: Any) -> list[Component]:
        view = View.of(*viewing)
        conditions = view.conditions(draft["conditions"])
        rows = [_row(k, c, view.study.schema.column(c.column)) for k, c in enumerate(conditions)]
        start = html.Li([html.Span("Whole cohort", className="hint"), _step(-1)], className="start")
        return [
            dcc.Store(id=COLUMNS, data=[condition.column for condition in conditions]),
            html.Ol([start, *rows], className="conditions", key=draft["at"]),
        ]

    @dash.callback(
        Output({"type": STEP, "k": ALL}, "children"),
        Output(ERROR, "children"),
        Input(COLUMNS, "data"),
        Input({"type": TEST, "k": ALL}, "value"),
        Input({"type": VALUE, "k": ALL}, "value"),
        State(EDITED, "data"),
        *VIEWING,
    )
    def read(names: list[str] | None, tests: list[Op], values: list[Any], edited: Any, *viewing: Any) -> Any:
        view = View.of(*viewing)
        if (
            names is None
            or not len(names) == len(tests) == len(values)
            or not view.query.target.is_ready(view.study)
        ):
            raise PreventUpdate
        given = zip(names, tests, values, strict=True)
        try:
            rule = view.conditions([{"column": c, "op": op, "value": value} for c, op, value in given])
        except UserError as error:
            return [no_update] * (
                len(names) + 1
            ), f"{error} Until then, the figures are those of the last value."
        if f"{COLUMNS}.data" not in ctx.triggered_prop_ids and rule != view.conditions(edited["conditions"]):
            set_props(EDITED, {"data": edited | {"conditions": dump(rule)}})
        steps = inspect(view.study, view.query.cohort, view.query.target, rule).steps
        return [_step_figures(steps, k) for k in range(len(steps))], ""

    dash.clientside_callback(
        ClientsideFunction("miner", "keepFocus"),
        Input(DROP.name, "data"),
        Input(RESET, "n_clicks"),
        prevent_initial_call=True,
    )

    @dash.callback(
        Input(ADD, "n_clicks"), State(ON, "value"), State(EDITED, "data"), *VIEWING, prevent_initial_call=True
    )
    def add(_clicks: int, name: str, edited: Any, *viewing: Any) -> None:
        view = View.of(*viewing)
        rule = view.conditions(edited and edited["conditions"])
        if len(rule) >= MAX_CONDITIONS:
            raise UserError(f"A rule can be given {MAX_CONDITIONS} conditions by hand. Remove one first.")
        edit((*rule, next_condition(view.study, view.query.cohort, view.query.target, rule, name)))
        set_props(VARIABLE, {"value": name})

    @DROP.on(dash, State(EDITED, "data"), *VIEWING)
    def drop(pressed: dict[str, Any], edited: dict[str, Any], *viewing: Any) -> None:
        rule = View.of(*viewing).conditions(edited["conditions"])
        edit(rule[: pressed["k"]] + rule[pressed["k"] + 1 :])

    @dash.callback(Input(RESET, "n_clicks"), State(OPENED, "data"), *VIEWING, prevent_initial_call=True)
    def reset(_clicks: int, opened: dict[str, Any], *viewing: Any) -> None:
        edit(View.of(*viewing).conditions(opened["rule"] and opened["rule"]["conditions"]))


def _step(k: int) -> Component:
    return html.Span(id={"type": STEP, "k": k}, className="step")


def _step_figures(steps: tuple[Cover, ...], k: int) -> list[Child]:
    """The confidence once the first k conditions are met."""
    cover = steps[k]
    if (rate := cover.confidence) is None:
        return [html.Small("nobody")]
    beside, meaning = steps[k - 1].confidence if k else None, "The change in confidence"
    if cover.predicted is not None:
        beside, meaning = cover.predicted, "How far that is above the model's prediction"
    change = "" if beside is None else f"{100 * (rate - beside):+z.1f}"
    return [
        html.Span(html.I(style={"width": f"{100 * rate:.1f}%"}), className="track"),
        html.Strong(phrasing.percent(rate), title=f"{cover.hits:,} of {cover.covered:,}"),
        html.Small(change, title=f"{meaning}, in percentage points"),
    ]


def _row(k: int, condition: Condition, column: Column) -> Component:
    tests: list[Op] = [] if column.nominal else [">", ">=", "<=", "<"]
    tests += ["=", "!="]
    test = dbc.Select(
        id={"type": TEST, "k": k},
        options=[{"value": op, "label": WORDS[op]} for op in tests],
        value=condition.op,
        size="sm",
    )
    if isinstance(condition.value, float):
        value = number_box({"type": VALUE, "k": k}, condition.value, size="sm", debounce=TYPING_MS)
    else:
        levels = [{"value": level, "label": level} for level in column.levels]
        value = dbc.Select(id={"type": VALUE, "k": k}, options=levels, value=condition.value, size="sm")
    return html.Li(
        [
            html.Span(
                [html.Strong(column.label), html.Small(column.unit)], className="subject", title=column.label
            ),
            field(f"Test of {column.label}", test, hidden_label=True),
            field(f"Value of {column.label}", value, hidden_label=True),
            _step(k),
            icon_button("x-lg", f"Remove the condition on {column.label}", DROP.id(k)),
        ]
    )
