"""The settings of the search for patterns. A change starts a new one."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component

from app import settings_fold, variable_choice
from app.components import field, number_box, remembered, segments
from app.context import SHOWN, Shown, shown_study
from core.analysis.patterns import Query
from core.errors import UserError
from core.patterns.settings import STRENGTH, Settings
from core.workspace.study import Study
from pages.patterns.links import ASKED

OUTCOME, COLUMNS, LEAST = (f"patterns-{part}" for part in ("outcome", "columns", "least"))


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
        field(
            "Least strength, as a correlation",
            number_box(LEAST, STRENGTH, debounce=settings_fold.TYPING_MS, **kept),
        ),
    ]
    return html.Div([dcc.Store(id=ASKED), settings_fold.layout("patterns", first, more)])


def register(dash: Dash) -> None:
    @dash.callback(
        Output(ASKED, "data"),
        *(Input(control, "value") for control in (OUTCOME, COLUMNS, LEAST)),
        State(SHOWN, "data"),
    )
    def ask(outcome: str, columns: list[str] | None, strength: Any, shown: Shown | None) -> Any:
        try:
            names = variable_choice.names_of(shown_study(shown), columns)
            if not isinstance(strength, int | float) or not 0 <= strength <= 1:
                raise UserError("Give the least strength as a number from 0 to 1.")
        except UserError as error:
            settings_fold.refuse(error)
            return no_update
        settings = Settings(columns=names, strength=strength)
        settings_fold.accept(changed=settings != Settings())
        return Query(settings=settings, with_outcome=outcome == "with").model_dump(exclude={"cohort"})

    @dash.callback(Input("patterns-defaults", "n_clicks"), State(SHOWN, "data"), prevent_initial_call=True)
    def restore(_clicks: int, shown: Shown | None) -> None:
        set_props(COLUMNS, {"value": [column.name for column in shown_study(shown).schema.predictors]})
        set_props(LEAST, {"value": STRENGTH})
