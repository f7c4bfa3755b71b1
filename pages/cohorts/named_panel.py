"""The cohorts that have been given a name."""

from typing import Any
from uuid import uuid4

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, html, set_props
from dash.development.base_component import Component

from app.cache import cached
from app.components import button, card, field, icon_button, table
from app.context import COHORT, SHOWN, Shown, services, shown_study
from app.presses import Presses
from app.shell.cohort_bar import RENAMED, chooser
from core import phrasing
from core.analysis.selection import census, describe
from core.errors import UserError
from core.keys import content_key
from core.workspace.actor import Right
from core.workspace.cohorts import name_cohort, named_cohorts, unname_cohort
from core.workspace.study import Study

LIST, NAME, SAVE, ERROR = (f"named-{part}" for part in ("list", "name", "save", "error"))
FORGET = Presses("named-forget", ("cohort",))


def layout() -> Component:
    manages = services().scope.actor.can(Right.NAME)
    name = field(
        "Name for this cohort",
        dbc.Input(id=NAME, placeholder="Name for this cohort", autocomplete="off"),
        hidden_label=True,
    )
    body = [
        html.Div(id=LIST),
        FORGET.store(),
        html.Div([name, button("Save", SAVE, look="light")], className="tools save-row", hidden=not manages),
        html.P(id=ERROR, className="error", role="alert"),
        html.P("To keep a cohort, copy its link.", className="hint", hidden=manages),
    ]
    return card("Named cohorts", body)


def register(dash: Dash) -> None:
    @dash.callback(
        Output(LIST, "children"), Input(SHOWN, "data"), Input(COHORT, "data"), Input(RENAMED, "data")
    )
    def show(shown: Shown | None, key: str | None, _renamed: object) -> Component:
        study = shown_study(shown)
        rows = [
            _row(study, name, stored, current=stored == key) for name, stored in named_cohorts(study).items()
        ]
        if not rows:
            return html.P(
                "A named cohort can be chosen on every page and compared with another.", className="hint"
            )
        return table(("Name", "People", "Cases", ""), rows, "with-actions named")

    @dash.callback(
        Output(ERROR, "children"),
        Input(SAVE, "n_clicks"),
        Input(NAME, "n_submit"),
        State(NAME, "value"),
        State(SHOWN, "data"),
        State(COHORT, "data"),
        prevent_initial_call=True,
    )
    def save(_clicks: int, _submits: int, name: str | None, shown: Shown | None, key: str | None) -> str:
        study = shown_study(shown)
        try:
            name_cohort(study, (name or "").strip(), study.cohort(key))
        except UserError as error:
            return str(error)
        set_props(NAME, {"value": ""})
        set_props(RENAMED, {"data": uuid4().hex})
        return ""

    @FORGET.on(dash, State(SHOWN, "data"))
    def forget(pressed: dict[str, Any], shown: Shown | None) -> None:
        study, wanted = shown_study(shown), pressed["cohort"]
        for name in named_cohorts(study):
            if content_key(name) == wanted:
                unname_cohort(study, name)
        set_props(RENAMED, {"data": uuid4().hex})


def _row(study: Study, name: str, key: str, *, current: bool) -> tuple[Any, ...]:
    forget = icon_button("trash", f"Remove the name {name}", FORGET.id(content_key(name)))
    actions = forget if services().scope.actor.can(Right.NAME) else ""
    try:
        cohort = study.cohort(key)
        counted = cached(census, study, cohort)
    except UserError as error:
        return (
            [html.Strong(name), html.P(f"It does not fit this version. {error}", className="hint")],
            "",
            "",
            actions,
        )
    title = [
        button(name, chooser(key, content_key(name)), look="link", disabled=current),
        html.P(describe(study, cohort), className="hint"),
    ]
    rate = (
        f"{counted.cases:,} of {counted.labelled:,} ({phrasing.percent(counted.cases / counted.labelled)})"
        if counted.labelled
        else "None known"
    )
    return title, f"{counted.people:,}", rate, actions
