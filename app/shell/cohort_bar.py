"""The cohort as removable chips, with its size, its name, undo and redo."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import MATCH, ClientsideFunction, Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from app.cache import cached
from app.components import aria, icon, icon_button
from app.condition_dialog import ConditionDialog
from app.context import COHORT, SHOWN, Shown, clicked, shown_study
from app.presses import Presses
from app.shell.address import query
from core import phrasing
from core.analysis.selection import Census, census, steps
from core.data.cohort import Cohort
from core.data.conditions import Criterion
from core.workspace.cohorts import named_cohorts, save_cohort
from core.workspace.study import Study

CHIPS, SIZE, NAMED, UNDO, REDO = (f"cohort-{part}" for part in ("chips", "size", "named", "undo", "redo"))
MOVE, TRAIL, CHOOSE = "cohort-move", "cohort-trail", "cohort-choose"
REMOVE = Presses("cohort-remove", ("step", "place"))
"""Buttons that take a step out of the cohort."""
RENAMED = "cohort-renamed"
"""The id of a store that changes when a cohort gains or loses a name."""


def _narrow(criterion: Criterion, shown: Shown | None, key: str | None) -> None:
    study = shown_study(shown)
    move_to(study, study.cohort(key).narrowed([criterion]))


FILTER = ConditionDialog(
    name="filter",
    title="Add a filter",
    lead="Keep people whose",
    context=(State(SHOWN, "data"), State(COHORT, "data")),
    columns=lambda shown, _key: shown_study(shown).schema.filterable,
    cells=lambda name, shown, _key: shown_study(shown).people.frame[str(name)],
    apply=_narrow,
)


def layout() -> list[Component]:
    return [
        dcc.Store(id=MOVE),
        REMOVE.store(),
        dcc.Store(id=RENAMED),
        dcc.Store(id=TRAIL, data={"back": [], "forward": []}, storage_type="session"),
        html.Div(
            [html.Span(id=CHIPS, className="chips"), FILTER.opener("Add filter", "bar"), html.Span(id=NAMED)],
            className="cohort",
        ),
        html.Span(id=SIZE, className="cohort-size", role="status"),
        html.Div(
            [
                icon_button("arrow-counterclockwise", "Undo", UNDO, disabled=True),
                icon_button("arrow-clockwise", "Redo", REDO, disabled=True),
            ],
            className="tools",
        ),
    ]


def move_to(study: Study, cohort: Cohort) -> None:
    """Make this the cohort of every view, from within any callback. Undo comes back."""
    set_props(MOVE, {"data": query(study.record.name, save_cohort(study, cohort))})


def register(dash: Dash) -> None:
    FILTER.register(dash)
    for name, trigger in (
        ("move", Input(MOVE, "data")),
        ("undo", Input(UNDO, "n_clicks")),
        ("redo", Input(REDO, "n_clicks")),
    ):
        dash.clientside_callback(
            ClientsideFunction("cohort", name), trigger, State(TRAIL, "data"), prevent_initial_call=True
        )
    dash.clientside_callback(
        ClientsideFunction("cohort", "deadEnds"),
        Output(UNDO, "disabled"),
        Output(REDO, "disabled"),
        Input(TRAIL, "data"),
        Input(COHORT, "data"),
        Input(SHOWN, "data"),
    )

    @dash.callback(
        Output(CHIPS, "children"),
        Output(SIZE, "children"),
        Output(NAMED, "children"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
        Input(RENAMED, "data"),
    )
    def show(shown: Shown | None, key: str | None, _renamed: object) -> tuple[Any, ...]:
        study = shown_study(shown)
        cohort = study.cohort(key)
        chips = [_chip(number, step.text) for number, step in enumerate(steps(study, cohort))]
        return (
            chips or [html.Span(study.viewer.everyone, className="chip chip-plain")],
            _size(cached(census, study, cohort)),
            _named(study, key),
        )

    @REMOVE.on(dash, State(SHOWN, "data"), State(COHORT, "data"))
    def remove(pressed: dict[str, Any], shown: Shown | None, key: str | None) -> None:
        study, number = shown_study(shown), pressed["step"]
        cohort = study.cohort(key)
        for step in steps(study, cohort)[number : number + 1]:
            move_to(study, cohort.without(step.part))

    @dash.callback(
        Input({"type": CHOOSE, "key": MATCH, "place": MATCH}, "n_clicks"),
        State(SHOWN, "data"),
        prevent_initial_call=True,
    )
    def choose(_clicks: int, shown: Shown | None) -> None:
        study = shown_study(shown)
        move_to(study, study.cohort(clicked()["key"]))


def chooser(key: str, place: str) -> dict[str, Any]:
    """The id of a button that makes a stored cohort the cohort."""
    return {"type": CHOOSE, "key": key, "place": place}


def _named(study: Study, key: str | None) -> Component | None:
    named = named_cohorts(study)
    items = [
        dbc.DropdownMenuItem(name, id=chooser(stored, f"bar-{slot}"), active=stored == key)
        for slot, (name, stored) in enumerate(named.items())
    ]
    if not items:
        return None
    menu: Component = dbc.DropdownMenu(
        items, label="Named cohorts", color="link", toggle_class_name="btn-quiet", class_name="named-menu"
    )
    return menu


def _chip(step: int, text: str) -> Component:
    return html.Button(
        [html.Span(text), icon("x-lg")],
        id=REMOVE.id(step, "bar"),
        className="chip",
        title=text,
        **aria(label=f"Remove: {text}"),
    )


def _size(counted: Census) -> list[Any]:
    size = html.Strong(phrasing.people(counted.people))
    if not counted.labelled:
        return [size, " · no known outcomes" if counted.people else ""]
    share = phrasing.percent(counted.cases / counted.labelled)
    if counted.labelled == counted.people:
        return [size, f" · {phrasing.counted(counted.cases, 'case')} ({share})"]
    return [
        size,
        f" · {phrasing.counted(counted.cases, 'case')} among {counted.labelled:,} ",
        html.Span("with a known outcome", className="wordy"),
        f" ({share})",
    ]
