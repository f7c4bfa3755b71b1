"""Changes to many entries at once: a list of ids to exclude or add, and handing people to a caller."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, State, html, set_props
from dash.development.base_component import Component

from app.components import button, closing_dialog, dialog, field, number_box, open_dialog
from app.context import SHOWN, Shown, shown_study
from core.analysis.calls import working
from core.analysis.id_lists import read_id_list
from core.data.columns import Role
from core.errors import UserError
from core.screening.entries import MAX_NAME, MAX_NOTE, Placement
from core.workspace.study import Study
from pages.calls.entry_form import NAMES, PLACEMENTS
from pages.calls.links import READ, Looking, changed

PLACE, IDS, HOW, WHY, DONE = (f"place-{part}" for part in ("people", "ids", "how", "why", "done"))
ASSIGN, COUNT, TO = (f"assign-{part}" for part in ("people", "count", "to"))
MOST_ASSIGNED = 5_000


def openers() -> list[Component]:
    return [
        button("Assign", f"{ASSIGN}-open", sign="person-check"),
        button("Exclude or add", f"{PLACE}-open", sign="person-slash"),
    ]


def layout(study: Study) -> list[Component]:
    options = [{"value": placement, "label": label} for placement, label in PLACEMENTS.items()]
    what = "Ids" if study.schema.having(Role.ID) else "Row numbers"
    place = [
        field(f"{what}, one to a line", dbc.Textarea(id=IDS, rows=5, spellcheck="false")),
        field("They are", dbc.Select(options, Placement.OPTED_OUT, id=HOW)),
        field("Reason", dbc.Input(id=WHY, maxlength=MAX_NOTE, autocomplete="off")),
        html.P(id=DONE, className="note", role="status"),
    ]
    assign = [
        field("This many, from the top of the list as it is filtered", number_box(COUNT, 40)),
        field("To (empty for nobody)", dbc.Input(id=TO, list=NAMES, maxlength=MAX_NAME, autocomplete="off")),
        html.P("Giving a name passes over those who already have an assignee.", className="hint"),
    ]
    return [
        dialog(PLACE, "Exclude or add people", place, [button("Apply", PLACE, look="primary")]),
        dialog(ASSIGN, "Assign people", assign, [button("Assign them", ASSIGN, look="primary")]),
    ]


def register(dash: Dash) -> None:
    @dash.callback(Input(f"{PLACE}-open", "n_clicks"), prevent_initial_call=True)
    def ask_ids(_clicks: int) -> None:
        set_props(DONE, {"children": ""})
        open_dialog(PLACE)

    @dash.callback(Input(f"{ASSIGN}-open", "n_clicks"), prevent_initial_call=True)
    def ask_name(_clicks: int) -> None:
        open_dialog(ASSIGN)

    @dash.callback(
        Input(PLACE, "n_clicks"),
        *(State(box, "value") for box in (IDS, HOW, WHY)),
        State(SHOWN, "data"),
        prevent_initial_call=True,
    )
    def place(_clicks: int, text: str | None, how: str, why: str | None, shown: Shown | None) -> None:
        study = shown_study(shown)
        set_props(DONE, {"children": ""})
        with closing_dialog(PLACE, stays_open=True):
            told = working.place_all(study, read_id_list(study, text or ""), Placement(how), why or "")
            for part, props in (
                (DONE, {"children": told}),
                (f"{PLACE}-error", {"children": ""}),
                (IDS, {"value": ""}),
            ):
                set_props(part, props)
            changed(study)

    @dash.callback(
        inputs={
            "_clicks": Input(ASSIGN, "n_clicks"),
            "count": State(COUNT, "value"),
            "name": State(TO, "value"),
            "given": READ,
        },
        prevent_initial_call=True,
    )
    def assign(_clicks: int, count: float | None, name: str | None, given: dict[str, Any]) -> None:
        looking = Looking.at(given)
        with closing_dialog(ASSIGN):
            if not count or count != int(count) or not 0 < count <= MOST_ASSIGNED:
                raise UserError(f"Give a whole number from 1 to {MOST_ASSIGNED:,}.")
            working.assign(looking.study, looking.listed().rows, int(count), name or "")
            changed(looking.study)
