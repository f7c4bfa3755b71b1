"""Widening the cohort to people who are like its own."""

from dash import Dash, Input, Output, State, html, set_props
from dash.development.base_component import Component

from app.components import button, closing_dialog, dialog, field, number_box, open_dialog
from app.context import COHORT, SHOWN, Shown, shown_study
from app.shell.cohort_bar import move_to
from core.analysis.selection import census, widened
from core.errors import UserError

NAME = "widen"
OPEN, COUNT, APPLY = (f"widen-{part}" for part in ("open", "count", "apply"))
USUAL_SHARE = 0.25
FEWEST = 10


def layout() -> list[Component]:
    """The button, and the dialog that it opens."""
    body = [
        html.P("Adds the people outside the cohort who are most like somebody in it, by all the predictors."),
        field("How many to add", number_box(COUNT, None, min=1)),
    ]
    return [
        button("Add similar people", OPEN, sign="people"),
        dialog(NAME, "Add similar people", body, [button("Add them", APPLY, look="primary")]),
    ]


def register(dash: Dash) -> None:
    viewing = State(SHOWN, "data"), State(COHORT, "data")

    dash.clientside_callback("(key) => !key", Output(OPEN, "disabled"), Input(COHORT, "data"))

    @dash.callback(Input(OPEN, "n_clicks"), *viewing, prevent_initial_call=True)
    def ask(_clicks: int, shown: Shown | None, key: str | None) -> None:
        study = shown_study(shown)
        cohort = study.cohort(key)
        widened(study, cohort, 1)  # says at once if it cannot be
        usual = max(FEWEST, int(float(f"{USUAL_SHARE * census(study, cohort).people:.1g}")))
        set_props(COUNT, {"value": usual})
        open_dialog(NAME)

    @dash.callback(
        Input(APPLY, "n_clicks"),
        Input(COUNT, "n_submit"),
        State(COUNT, "value"),
        *viewing,
        prevent_initial_call=True,
    )
    def apply(_clicks: int, _enters: int, count: float | None, shown: Shown | None, key: str | None) -> None:
        study = shown_study(shown)
        with closing_dialog(NAME):
            if count is None or count < 1 or count != int(count):
                raise UserError("Give a whole number of people, such as 100.")
            move_to(study, widened(study, study.cohort(key), int(count)))
