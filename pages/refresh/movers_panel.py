"""Who is new to the list, who left it and whose risk rose."""

import math
from typing import Any

from dash import Dash, Input, Output, ctx, dcc, html, set_props
from dash.development.base_component import Component

from app.components import Child, aria, button, card, icon, loading, pager, remembered, segments, state, table
from app.context import COHORT, SHOWN, Shown, shown_study
from app.downloads import address
from app.presses import Presses
from app.shell import patient
from core import phrasing
from core.analysis.calls.line import in_force
from core.analysis.refresh.movers import MOVES, Move, movers
from core.errors import UserError
from core.workspace.study import Study

WHICH, BODY, PAGE = "movers-which", "movers-body", "movers-page"
TURN = Presses("movers-turn", ("page",))
ON_A_PAGE = 8


def layout(study: Study) -> Component:
    options = [{"value": move, "label": label} for move, label in MOVES.items()]
    which = html.Div(segments(WHICH, options, "new", **remembered(study)), role="group", **aria(label="Show"))
    body = [dcc.Store(id=PAGE, data=0), TURN.store(), which, loading([html.Div(id=BODY)], {BODY: "children"})]
    return card("Changes to the list", body, name="movers")


def register(dash: Dash) -> None:
    @TURN.on(dash)
    def turn(pressed: dict[str, Any]) -> None:
        set_props(PAGE, {"data": pressed["page"]})

    @dash.callback(
        Output(BODY, "children"),
        Input(WHICH, "value"),
        Input(PAGE, "data"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
    )
    def draw(move: Move, page: int, shown: Shown | None, key: str | None) -> list[Child]:
        study, page = shown_study(shown), page if ctx.triggered_id == PAGE else 0
        try:
            found = movers(study, study.cohort(key))
        except UserError as error:
            return [html.P(str(error), className="note")]
        set_props(
            WHICH,
            {"options": [{"value": m, "label": f"{MOVES[m]} {len(own):,}"} for m, own in found.items()]},
        )
        if (people := found[move]).empty:
            return [state("people", "Nobody", html.P("This extract made no change of this kind."))]
        number = phrasing.number if in_force(study).score else phrasing.percent
        rows = [
            [
                button(name, patient.opener(position, "movers"), look="link")
                if position >= 0 and study.model
                else name,
                *("–" if math.isnan(value) else number(value) for value in (before, now)),
                why,
            ]
            for name, before, now, why, position in people[page * ON_A_PAGE :][:ON_A_PAGE].itertuples(
                index=False
            )
        ]
        download = html.A(
            [icon("download"), "CSV"], href=address(study, key, "movers"), className="btn btn-quiet"
        )
        turning = pager(TURN, page, len(people), ON_A_PAGE) or [html.Span()]
        return [
            table(("Person", "Before", "Now", "Why"), rows, "figures"),
            html.Div([*turning, download], className="tools pager"),
        ]
