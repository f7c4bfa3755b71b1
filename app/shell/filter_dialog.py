"""Adds one condition to the cohort."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, html, no_update
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app.cache import cached
from app.context import COHORT, SHOWN, Shown, shown_study
from app.shell.cohort_bar import ADD, move_to
from core import phrasing
from core.analysis.overview import overview
from core.data.columns import Kind, Role
from core.data.conditions import WORDS, Condition, Op
from core.errors import UserError

DIALOG, COLUMN, TEST, VALUE, LEVELS, HINT, ERROR, APPLY = (
    f"filter-{part}" for part in ("dialog", "column", "test", "value", "levels", "hint", "error", "apply")
)
VALUE_ROW, LEVELS_ROW = "filter-value-row", "filter-levels-row"

COMPARISONS: tuple[Op, ...] = (">=", ">", "<=", "<", "=", "!=")
PRESENCE: tuple[Op, ...] = ("missing", "known")


def layout() -> Component:
    body = [
        html.Div([dbc.Label("Keep people whose", html_for=COLUMN), dbc.Select(id=COLUMN)]),
        html.Div([dbc.Label("Test", html_for=TEST, class_name="visually-hidden"), dbc.Select(id=TEST)]),
        html.Div(
            [
                dbc.Label("Value", html_for=VALUE, class_name="visually-hidden"),
                dbc.Input(id=VALUE, autocomplete="off"),
            ],
            id=VALUE_ROW,
        ),
        html.Div(dbc.Checklist(id=LEVELS, value=[]), id=LEVELS_ROW, className="levels", hidden=True),
        html.P(id=HINT, className="hint"),
        html.P(id=ERROR, className="error", role="alert"),
    ]
    dialog: Component = dbc.Modal(
        [
            dbc.ModalHeader(dbc.ModalTitle("Add a filter", id="filter-title")),
            dbc.ModalBody(body, class_name="filter-form"),
            dbc.ModalFooter(dbc.Button("Apply", id=APPLY)),
        ],
        id=DIALOG,
        labelledby="filter-title",
        fade=False,
    )
    return dialog


def register(dash: Dash) -> None:
    @dash.callback(
        Output(DIALOG, "is_open"),
        Output(COLUMN, "options"),
        Output(COLUMN, "value"),
        Input(ADD, "n_clicks"),
        State(SHOWN, "data"),
        prevent_initial_call=True,
    )
    def open_dialog(_clicks: int, shown: Shown | None) -> tuple[bool, list[dict[str, str]], str]:
        schema = shown_study(shown).schema
        columns = [
            *schema.predictors,
            *schema.having(Role.PRACTICE, Role.INDEX_DATE, Role.IGNORED, Role.OUTCOME),
        ]
        options = [{"label": c.label, "value": c.name} for c in columns if c.kind is not Kind.TEXT]
        return True, options, options[0]["value"]

    @dash.callback(
        Output(TEST, "options"),
        Output(TEST, "value"),
        Output(LEVELS, "options"),
        Output(LEVELS, "value"),
        Output(VALUE, "value"),
        Output(VALUE, "type"),
        Output(HINT, "children"),
        Output(ERROR, "children"),
        Input(COLUMN, "value"),
        State(SHOWN, "data"),
        prevent_initial_call=True,
    )
    def offer(name: str, shown: Shown | None) -> tuple[Any, ...]:
        entry = next((e for e in cached(overview, shown_study(shown)).columns if e.column.name == name), None)
        if entry is None:
            raise PreventUpdate
        column = entry.column
        tests: tuple[Op, ...] = (
            ("in", *PRESENCE) if column.kind is Kind.CATEGORY else (*COMPARISONS, *PRESENCE)
        )
        options = [{"label": "is " + WORDS[op].removeprefix("is").strip(), "value": op} for op in tests]
        span = (
            f"From {phrasing.number(entry.span[0])} to {column.show(entry.span[1])}. " if entry.span else ""
        )
        hint = span + (f"Missing in {phrasing.counted(entry.missing, 'row')}." if entry.missing else "")
        return (
            options,
            tests[0],
            list(column.levels),
            [],
            "",
            "date" if column.kind is Kind.DATE else "text",
            hint,
            "",
        )

    @dash.callback(
        Output(VALUE_ROW, "hidden"),
        Output(LEVELS_ROW, "hidden"),
        Input(TEST, "value"),
        prevent_initial_call=True,
    )
    def fit_form(op: Op) -> tuple[bool, bool]:
        return op not in COMPARISONS, op != "in"

    @dash.callback(
        Output(DIALOG, "is_open", allow_duplicate=True),
        Output(ERROR, "children", allow_duplicate=True),
        Input(APPLY, "n_clicks"),
        Input(VALUE, "n_submit"),
        State(COLUMN, "value"),
        State(TEST, "value"),
        State(VALUE, "value"),
        State(LEVELS, "value"),
        State(SHOWN, "data"),
        State(COHORT, "data"),
        prevent_initial_call=True,
    )
    def apply(
        _clicks: int,
        _submits: int,
        name: str,
        op: Op,
        value: str,
        levels: list[str],
        shown: Shown | None,
        key: str | None,
    ) -> tuple[Any, str]:
        study = shown_study(shown)
        try:
            condition = Condition(column=name, op=op, value=tuple(levels) if op == "in" else value)
            move_to(study, study.cohort(key).narrowed([condition.checked(study.schema.columns)]))
        except UserError as error:
            return no_update, str(error)
        return False, ""
