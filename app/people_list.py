"""A drawer that lists the people behind a number, and opens any one of them."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from app.components import button, icon, icon_button, state, table
from app.context import COHORT, SHOWN, Shown, shown_study
from app.downloads import address
from app.person import details_of, name_of, risk_of
from app.presses import Presses
from app.slider import SETTLED
from core import phrasing
from core.analysis.lists import PAGE, Among, Flagging, Pick, listing
from core.analysis.patient.person import person
from core.analysis.patient.subject import Subject
from core.data.columns import Role
from core.data.conditions import Condition
from core.workspace.study import Study

DRAWER, VIEW, BODY = "list", "list-view", "list-body"
OPEN = Presses("list-open", ("title", "pick"))
CELL = Presses("list-cell", ("cell",))
TURN = Presses("list-turn", ("page", "person"))
NOBODY = -1
AT_THRESHOLD: dict[str, tuple[str, Among, bool]] = {
    "tp": ("Cases found", "cases", True),
    "fn": ("Cases missed", "cases", False),
    "fp": ("False alarms", "others", True),
    "tn": ("Rightly left alone", "others", False),
    "calls": ("To call", "callable", True),
}


def opener(title: str, pick: Pick) -> dict[str, Any]:
    """The id of a button that lists these people."""
    return OPEN.id(title, pick.model_dump_json(exclude_defaults=True))


def at_threshold(name: str) -> dict[str, Any]:
    """The id of a button that lists people by where the slider stands when it is pressed."""
    return CELL.id(name)


def show_cell(study: Study, key: str | None, cell: str, at: float, rule: tuple[Condition, ...] = ()) -> None:
    """From within any callback."""
    title, among, flagged = AT_THRESHOLD[cell]
    pick = Pick.model_validate(
        {"among": among, "rule": rule, "flagged_by" if flagged else "not_flagged_by": Flagging(at=at)}
    )
    _show(study, key, f"{title} at {phrasing.threshold(at)}" + ", in this group" * bool(rule), pick)


def layout() -> Component:
    drawer = dbc.Offcanvas(html.Div(id=BODY), id=DRAWER, placement="end", class_name="person")
    return html.Div([dcc.Store(id=VIEW), OPEN.store(), CELL.store(), TURN.store(), drawer], className="apart")


def register(dash: Dash) -> None:
    viewing = State(SHOWN, "data"), State(COHORT, "data")

    @OPEN.on(dash, *viewing)
    def open_list(pressed: dict[str, Any], shown: Shown | None, key: str | None) -> None:
        _show(shown_study(shown), key, pressed["title"], Pick.model_validate_json(pressed["pick"]))

    @CELL.on(dash, State(SETTLED, "data"), *viewing)
    def open_cell(pressed: dict[str, Any], at: float, shown: Shown | None, key: str | None) -> None:
        show_cell(shown_study(shown), key, pressed["cell"], at)

    @TURN.on(dash, State(VIEW, "data"), *viewing)
    def turn(pressed: dict[str, Any], view: dict[str, Any], shown: Shown | None, key: str | None) -> None:
        study, page = shown_study(shown), pressed["page"]
        if pressed["person"] == NOBODY:
            _show(study, key, view["title"], Pick.model_validate(view["pick"]), page)
            return
        found = person(Subject.at(study, pressed["person"]))
        back = button("Back to the list", TURN.id(page, NOBODY), sign="arrow-left")
        set_props(DRAWER, {"title": name_of(found.id, study.schema)})
        risk = html.Div(risk_of(found), className="prose")
        set_props(BODY, {"children": [back, risk, *details_of(found, "list")]})

    # A list belongs to the cohort that it was opened in.
    dash.clientside_callback("() => false", Output(DRAWER, "is_open"), Input(COHORT, "data"))


def _show(study: Study, key: str | None, title: str, pick: Pick, page: int = 0) -> None:
    set_props(VIEW, {"data": {"title": title, "pick": pick.model_dump()}})
    set_props(BODY, {"children": _list(study, key, pick, page)})
    set_props(DRAWER, {"title": title, "is_open": True})


def _list(study: Study, key: str | None, pick: Pick, page: int) -> list[Component]:
    found, schema = listing(study, study.cohort(key), pick, page), study.schema
    if not found.total:
        return [state("people", "Nobody")]
    first, last = page * PAGE + 1, page * PAGE + len(found.entries)
    download = html.A(
        [icon("download"), "CSV"],
        href=address(study, key, "list", pick=pick),
        className="btn btn-quiet",
    )
    tools = [
        html.Span([html.Strong(phrasing.people(found.total)), f", highest risk first: {first:,}–{last:,}"]),
        icon_button("chevron-left", "Previous page", TURN.id(page - 1, NOBODY), disabled=not page),
        icon_button("chevron-right", "Next page", TURN.id(page + 1, NOBODY), disabled=last == found.total),
        download,
    ]
    practice = [column.label for column in schema.having(Role.PRACTICE)]
    header = ["Person" if schema.having(Role.ID) else "Row", "Risk", schema.outcome_column.label, *practice]
    rows = [
        [
            button(entry.id, TURN.id(page, entry.position), look="link"),
            phrasing.percent(entry.risk),
            schema.class_name(entry.outcome),
            entry.practice,
        ][: len(header)]
        for entry in found.entries
    ]
    return [html.Div(tools, className="tools pager"), table(header, rows)]
