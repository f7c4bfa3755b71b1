"""Finding a person: by their id, or among those at the highest risk."""

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, html, set_props
from dash.development.base_component import Component

from app.cache import cached
from app.components import Child, button, card, field, state, table
from app.context import SHOWN, Shown, shown_study
from app.shell import patient
from core import phrasing
from core.analysis.lists import Pick, listing
from core.analysis.patient.person import person
from core.analysis.patient.subject import Subject
from core.data.cohort import Cohort
from core.data.columns import Role
from core.errors import UserError
from core.workspace.study import Study

BOX, FIND, ERROR = "find-id", "find-go", "find-error"
OFFERED = 12


def layout(study: Study) -> Component:
    what = "an id" if study.schema.having(Role.ID) else "a row number"
    box = dbc.Input(id=BOX, size="sm", placeholder=f"Type {what}", autocomplete="off")
    tools = [
        field(f"Find {what}", box, hidden_label=True),
        button("Find", FIND, sign="search", look="light"),
        button("Highest risks", patient.opener(patient.NOBODY, "finder"), sign="list-ol"),
        button("Type in a new person", patient.opener(patient.NEW, "finder"), sign="person-plus"),
        html.P(id=ERROR, className="error", role="alert"),
    ]
    return html.Div(tools, className="tools finder unprinted", role="search")


def highest(study: Study, cohort: Cohort) -> Component:
    schema, found = study.schema, cached(listing, study, cohort, Pick(among="callable"), 0)
    whom = "who can be called"
    if not found.total:
        found, whom = (
            cached(listing, study, cohort, Pick(among="everyone"), 0),
            "here, none of whom can be called",
        )
    rows = [
        [
            button(entry.id, patient.opener(entry.position, "highest"), look="link"),
            phrasing.percent(entry.risk),
            schema.class_name(entry.outcome),
            person(Subject.at(study, entry.position)).raised_by or "No single value",
        ]
        for entry in found.entries[:OFFERED]
    ]
    header = ("Person" if schema.having(Role.ID) else "Row", "Risk", "Outcome", "Raised most by")
    body: list[Child] = [
        html.P(f"The highest risks among the {phrasing.people(found.total)} {whom}.", className="lead-in"),
        table(header, rows),
    ]
    if not rows:
        body = [state("funnel", "Nobody matches", html.P("Remove a filter, or find somebody by their id."))]
    return card("Choose a person", body)


def register(dash: Dash) -> None:
    @dash.callback(
        Output(ERROR, "children"),
        Input(FIND, "n_clicks"),
        Input(BOX, "n_submit"),
        State(BOX, "value"),
        State(SHOWN, "data"),
        prevent_initial_call=True,
    )
    def find(_clicks: int, _enters: int, text: str | None, shown: Shown | None) -> str:
        if not (text or "").strip():
            return ""
        study = shown_study(shown)
        try:
            patient.choose(study, Subject.named(study, text or "").position)
        except UserError as error:
            # Whoever was on the page must not pass for the person who was asked for.
            patient.choose(study, patient.NOBODY)
            return str(error)
        set_props(BOX, {"value": ""})
        return ""
