"""Builds a condition, or a group of which any will do. Cohorts and eligibility both use it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import dash_bootstrap_components as dbc
import pandas as pd
from dash import MATCH, Dash, Input, Output, State, ctx, dcc, html, set_props
from dash.development.base_component import Component

from app.components import button, closing_dialog, dialog, field, open_dialog
from app.context import clicked
from core import phrasing
from core.analysis.overview import summary
from core.data.columns import Column, Kind, find_column
from core.data.conditions import SETS, Condition, Op, any_of, words_for
from core.errors import UserError

COMPARISONS: tuple[Op, ...] = (">=", ">", "<=", "<", "between", "=", "!=")
PRESENCE: tuple[Op, ...] = ("missing", "known")
MOST_TICKED = 15
"""A category with more values gets a list that can be searched."""


@dataclass(frozen=True)
class ConditionDialog:
    """The three functions are also given the values of `context`, after their own arguments."""

    name: str
    title: str
    lead: str
    context: tuple[State, ...]
    columns: Callable[..., Sequence[Column]]
    cells: Callable[..., pd.Series]
    """Of the column with a name."""
    apply: Callable[..., None]
    """Takes the criterion, or raises a UserError."""

    def id(self, part: str) -> str:
        return f"{self.name}-{part}"

    def opener(self, text: str, place: str, look: str = "quiet") -> Component:
        return button(text, {"type": self.id("open"), "place": place}, sign="funnel", look=look)

    def layout(self) -> Component:
        def value(part: str, label: str) -> Component:
            return field(label, dbc.Input(id=self.id(part), autocomplete="off"), hidden_label=True)

        upper = html.Div(
            [html.Span("and"), value("upper", "Upper end")], id=self.id("upper-row"), hidden=True
        )
        body = [
            dcc.Store(id=self.id("others"), data=[]),
            html.Div(id=self.id("others-shown"), className="alternatives"),
            field(self.lead, dbc.Select(id=self.id("column"))),
            field("Test", dbc.Select(id=self.id("test")), hidden_label=True),
            html.Div([value("value", "Value"), upper], id=self.id("value-row"), className="ends"),
            html.Div(self._levels(()), id=self.id("levels-row"), hidden=True),
            html.P(id=self.id("hint"), className="hint"),
        ]
        more = button(
            "Or…", self.id("or"), sign="plus-lg", title="Add another condition; meeting any one will do"
        )
        return dialog(self.name, self.title, body, [more, button("Apply", self.id("apply"), look="primary")])

    def register(self, dash: Dash) -> None:
        @dash.callback(
            Input({"type": self.id("open"), "place": MATCH}, "n_clicks"),
            *self.context,
            prevent_initial_call=True,
        )
        def start(_clicks: int, *context: Any) -> None:
            clicked()
            options = [{"label": column.label, "value": column.name} for column in self.columns(*context)]
            if not options:
                raise UserError("There is no column to test.")
            set_props(self.id("column"), {"options": options, "value": options[0]["value"]})
            self._offer(options[0]["value"], context)
            self._hold([], ())
            open_dialog(self.name)

        @dash.callback(Input(self.id("column"), "value"), *self.context, prevent_initial_call=True)
        def offer(name: str, *context: Any) -> None:
            self._offer(name, context)

        @dash.callback(
            Output(self.id("value-row"), "hidden"),
            Output(self.id("upper-row"), "hidden"),
            Output(self.id("levels-row"), "hidden"),
            Input(self.id("test"), "value"),
            prevent_initial_call=True,
        )
        def fit_form(op: Op) -> tuple[bool, bool, bool]:
            return op not in COMPARISONS, op != "between", op not in SETS

        @dash.callback(
            [Input(self.id(part), "n_clicks") for part in ("apply", "or")],
            [Input(self.id(part), "n_submit") for part in ("value", "upper")],
            [State(self.id(part), "value") for part in ("column", "test", "value", "upper", "levels")],
            State(self.id("others"), "data"),
            *self.context,
            prevent_initial_call=True,
        )
        def apply(*given: Any) -> None:
            name, op, value, upper, levels, held, *context = given[4:]
            columns, found = self.columns(*context), [Condition.model_validate(other) for other in held]
            chosen = (
                tuple(levels or ())
                if op in SETS
                else (value or "", upper or "")
                if op == "between"
                else value
            )
            more = ctx.triggered_id == self.id("or")
            with closing_dialog(self.name, stays_open=more):
                # After "Or…", a form that is left empty adds nothing.
                if not found or op in PRESENCE or value or upper or levels:
                    found.append(Condition(column=name, op=op, value=chosen).checked(columns))
                if more:
                    self._hold(found, columns)
                    self._offer(name, context)
                else:
                    self.apply(any_of(found), *context)

    def _hold(self, conditions: Sequence[Condition], columns: Sequence[Column]) -> None:
        set_props(self.id("others"), {"data": [condition.model_dump() for condition in conditions]})
        shown = [html.P([html.Span(c.describe(columns), className="chip"), "or"]) for c in conditions]
        set_props(self.id("others-shown"), {"children": shown})

    def _offer(self, name: str, context: Sequence[Any]) -> None:
        column = find_column(name, self.columns(*context))
        held = summary(column, self.cells(name, *context))
        tests = (*(SETS if column.kind is Kind.CATEGORY else COMPARISONS), *PRESENCE)
        options = [
            {"label": f"is {words_for(column)[op].removeprefix('is').strip()}".strip(), "value": op}
            for op in tests
        ]
        span = f"From {phrasing.number(held.span[0])} to {column.show(held.span[1])}. " if held.span else ""
        missing = f"Missing for {held.missing:,}, who meet no test but “is missing”." if held.missing else ""
        set_props(self.id("test"), {"options": options, "value": tests[0]})
        set_props(self.id("levels-row"), {"children": self._levels(column.levels)})
        for part in ("value", "upper"):
            set_props(self.id(part), {"value": "", "type": "date" if column.kind is Kind.DATE else "text"})
        set_props(self.id("hint"), {"children": span + missing})
        set_props(self.id("error"), {"children": ""})

    def _levels(self, levels: Sequence[str]) -> Component:
        if len(levels) > MOST_TICKED:
            return dcc.Dropdown(
                list(levels), [], id=self.id("levels"), multi=True, maxHeight=320, placeholder="Choose values"
            )
        ticks: Component = dbc.Checklist(list(levels), [], id=self.id("levels"))
        return ticks
