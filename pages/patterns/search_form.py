"""The settings of the search for patterns. A change starts a new one."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from app import variable_choice
from app.components import aria, field, number_box, remembered, segments
from app.context import SHOWN, Shown, shown_study
from core.analysis.patterns import Query
from core.errors import UserError
from core.patterns.settings import STRENGTH, Settings
from core.workspace.study import Study
from pages.patterns.links import ASKED

OUTCOME, COLUMNS, LEAST, ERROR = (f"patterns-{part}" for part in ("outcome", "columns", "least", "error"))
TYPING_MS = 500


def layout(study: Study) -> Component:
    kept = remembered(study)
    ways = [{"value": "with", "label": "With the outcome"}, {"value": "without", "label": "Without it"}]
    first = [
        segments(OUTCOME, ways, "with", **kept),
        html.P(
            "A pattern is a set of values that occur together far more often than chance.", className="hint"
        ),
    ]
    more = [
        variable_choice.layout(study, COLUMNS),
        field("Least strength, as a correlation", number_box(LEAST, STRENGTH, debounce=TYPING_MS, **kept)),
    ]
    body = [
        dcc.Store(id=ASKED),
        html.Div(first, className="search-aim"),
        html.Details([html.Summary("Settings"), html.Div(more, className="boxes narrow")]),
        html.P(id=ERROR, className="error", role="alert"),
    ]
    return html.Section(body, className="panel search", **aria(label="Search"))


def register(dash: Dash) -> None:
    @dash.callback(
        Output(ASKED, "data"),
        Output(ERROR, "children"),
        *(Input(control, "value") for control in (OUTCOME, COLUMNS, LEAST)),
        State(SHOWN, "data"),
    )
    def ask(outcome: str, columns: list[str] | None, strength: Any, shown: Shown | None) -> tuple[Any, str]:
        try:
            names = variable_choice.names_of(shown_study(shown), columns)
            if not isinstance(strength, int | float) or not 0 <= strength <= 1:
                raise UserError("Give the least strength as a number from 0 to 1.")
        except UserError as error:
            return no_update, f"{error} Until then, the patterns are those of the last settings."
        query = Query(settings=Settings(columns=names, strength=strength), with_outcome=outcome == "with")
        return query.model_dump(exclude={"cohort"}), ""
