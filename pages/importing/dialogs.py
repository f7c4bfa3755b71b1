"""The review's two forms: who is eligible, and a column made from others."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, html
from dash.development.base_component import Component

from app.components import button, closing_dialog, dialog, field, open_dialog
from app.condition_dialog import ConditionDialog
from core.analysis.review import edit_choices
from core.data import names
from core.data.columns import Column, Kind, find_name
from core.data.conditions import Criterion
from core.errors import UserError
from core.importing.constructing import construct, formula_of
from core.reading.sheet import unused_name
from core.workspace.study import check_name
from pages.importing.links import TOKEN, draft_of, edited, upload_of

CONSTRUCT = "construct"
CONSTRUCT_OPEN, OP, FIRST, SECOND, FIXED, FIXED_ROW, NAME, ADD = (
    f"{CONSTRUCT}-{part}" for part in ("open", "op", "first", "second", "fixed", "fixed-row", "name", "add")
)
FIRST_LABEL, SECOND_LABEL = f"{FIRST}-label", f"{SECOND}-label"
TYPED = " typed"
"""No column's name starts with a space."""
FORMS = {
    "bmi": ("BMI from weight and height", "Weight", "Height"),
    "age": ("Age from a birth date", "Date of birth", "On the day of"),
    "ratio": ("Ratio", "This column", "Divided by"),
    "difference": ("Difference", "This column", "Less"),
}
GUESSES = {"bmi": (r".*weight.*|wt", r".*height.*|ht"), "age": (names.BIRTH, "")}


def _columns(token: str) -> list[Column]:
    return [typed.column for typed in draft_of(token).columns.values()]


def _require(criterion: Criterion, token: str) -> None:
    edit_choices(
        upload_of(token),
        lambda choices: choices.but(eligibility=dict.fromkeys([*choices.eligibility, criterion]).keys()),
    )
    edited()


ELIGIBILITY = ConditionDialog(
    name="eligible",
    title="Who is eligible",
    lead="The study is of people whose",
    context=(State(TOKEN, "data"),),
    columns=lambda token: [column for column in _columns(token) if column.kind is not Kind.TEXT],
    cells=lambda name, token: draft_of(token).columns[name].values,
    apply=_require,
)


def layout() -> list[Component]:
    body = [
        field(
            "Work out",
            dbc.Select(id=OP, options=[{"value": op, "label": form[0]} for op, form in FORMS.items()]),
        ),
        html.Label(
            [html.Span(id=FIRST_LABEL), dbc.Select(id=FIRST, placeholder="Choose a column")],
            className="field",
        ),
        html.Label(
            [html.Span(id=SECOND_LABEL), dbc.Select(id=SECOND, placeholder="Choose a column")],
            className="field",
        ),
        html.Div(
            field("Value", dbc.Input(id=FIXED, autocomplete="off"), hidden_label=True),
            id=FIXED_ROW,
            hidden=True,
        ),
        field("Name of the new column", dbc.Input(id=NAME, autocomplete="off")),
    ]
    return [
        ELIGIBILITY.layout(),
        dialog(CONSTRUCT, "Construct a column", body, [button("Add", ADD, look="primary")]),
    ]


def register(dash: Dash) -> None:
    ELIGIBILITY.register(dash)

    @dash.callback(Output(OP, "value"), Input(CONSTRUCT_OPEN, "n_clicks"), prevent_initial_call=True)
    def start(_clicks: int) -> str:
        open_dialog(CONSTRUCT)
        return "bmi"

    @dash.callback(
        [Output(part, "children") for part in (FIRST_LABEL, SECOND_LABEL)],
        [Output(part, "options") for part in (FIRST, SECOND)],
        [Output(part, "value") for part in (FIRST, SECOND, NAME, FIXED)],
        Output(FIXED, "type"),
        Input(OP, "value"),
        State(TOKEN, "data"),
        prevent_initial_call=True,
    )
    def offer(op: str, token: str) -> tuple[Any, ...]:
        draft = draft_of(token)
        kinds = {"age": [Kind.DATE], "difference": [Kind.NUMBER, Kind.DATE]}.get(op, [Kind.NUMBER])
        usable = [
            t.column
            for t in draft.columns.values()
            if t.column.kind in kinds or (t.doubt and Kind.DATE in kinds)
        ]
        options = [{"value": column.name, "label": column.label} for column in usable]
        typed = [{"value": TYPED, "label": "A date (today, if left empty)" if op == "age" else "A number"}]
        first, second = (
            next((column.name for column in usable if pattern and names.says(column.name, pattern)), None)
            for pattern in GUESSES.get(op, ("", ""))
        )
        name = unused_name({"bmi": "BMI", "age": "Age"}.get(op, op.capitalize()), draft.columns)
        seconds = options if op == "bmi" else options + typed
        second = TYPED if op == "age" else second
        return *FORMS[op][1:], options, seconds, first, second, name, "", "date" if op == "age" else "text"

    @dash.callback(Output(FIXED_ROW, "hidden"), Input(SECOND, "value"), prevent_initial_call=True)
    def fit_form(second: str | None) -> bool:
        return second != TYPED

    @dash.callback(
        Input(ADD, "n_clicks"),
        [State(part, "value") for part in (OP, FIRST, SECOND, FIXED, NAME)],
        State(TOKEN, "data"),
        prevent_initial_call=True,
    )
    def add(
        _clicks: int, op: str, first: str | None, second: str | None, fixed: str, name: str, token: str
    ) -> None:
        draft, name = draft_of(token), name.strip()
        with closing_dialog(CONSTRUCT):
            check_name(name)
            if not first or not second:
                raise UserError("Choose both parts.")
            if find_name(name, list(draft.columns)):
                raise UserError(f"There is already a column '{name}'. Give the new one another name.")
            formula = formula_of(op, first, fixed if second == TYPED else second, list(draft.columns))
            construct(name, formula, draft.columns, draft.choices.about(name).cleaning)
            edit_choices(
                upload_of(token),
                lambda choices: choices.but(constructed={**choices.constructed, name: formula}),
            )
            edited()
