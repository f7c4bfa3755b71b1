"""The list itself, a page at a time."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, ctx, dcc, html, set_props
from dash.development.base_component import Component

from app.components import (
    Child,
    aria,
    button,
    field,
    icon,
    loading,
    pager,
    remembered,
    segments,
    state,
    table,
)
from app.downloads import address
from app.presses import Presses
from core.analysis.calls.listing import UNASSIGNED, VIEWS, CallList, assignees, practices
from core.analysis.calls.rows import Row, ranked_by, rows_of
from core.analysis.selection import members
from core.data.columns import Role
from core.errors import UserError
from core.workspace.actor import Right
from core.workspace.study import Study
from pages.calls import dialogs
from pages.calls.links import ANY, ASSIGNEE, CHANGED, DUE, OPEN, PRACTICE, SEARCH, VIEW, WATCHED, Looking

BODY, OUT, PAGE = "calls-body", "calls-out", "calls-page"
TURN = Presses("calls-turn", ("page",))
ON_A_PAGE = 25
EMPTY = {
    "to-call": "Everyone over the threshold has been dealt with, or none of these people is over it.",
    "booked": "Those who book a test wait here for their result.",
    "done": "Those who declined or were tested rest here until their recall.",
    "excluded": "Those who opted out, moved, died or are in palliative care stay here, in every extract.",
}


def layout(study: Study) -> Component:
    kept, named = remembered(study), practices(study)
    found_by = "Name, phone or id" if study.schema.having(Role.CONTACT) else "Id"
    views = [{"value": view, "label": label} for view, label in VIEWS.items()]
    edits = html.Div(dialogs.openers(), className="apart", hidden=not study.actor.can(Right.CALL))
    head = [
        html.Div(segments(VIEW, views, "to-call", **kept), role="group", **aria(label="Show")),
        edits,
        html.Div(id=OUT, className="apart"),
    ]
    filters = [
        html.Div(
            field(
                "Practice",
                dbc.Select(_options("All practices", named), ANY, id=PRACTICE, **kept),
                hidden_label=True,
            ),
            hidden=len(named) < 2,
        ),
        field("Assignee", dbc.Select(_assignees(study), ANY, id=ASSIGNEE, **kept), hidden_label=True),
        field(
            "Find a person",
            dbc.Input(id=SEARCH, type="search", placeholder=found_by, debounce=300, autocomplete="off"),
            hidden_label=True,
        ),
        dbc.Checkbox(id=DUE, label="Hide later call-backs", value=False, **kept),
    ]
    body = [
        html.Header(head, className="tools calls-head"),
        html.Div(filters, className="tools calls-filters"),
        dcc.Store(id=PAGE, data=0),
        TURN.store(),
        loading([html.Div(id=BODY)], {BODY: "children"}),
    ]
    return html.Section(body, className="panel", **aria(label="People"))


def register(dash: Dash) -> None:
    @TURN.on(dash)
    def turn(pressed: dict[str, Any]) -> None:
        set_props(PAGE, {"data": pressed["page"]})

    @dash.callback(
        output=[Output(BODY, "children"), Output(PAGE, "data")],
        inputs={
            "given": WATCHED,
            "_changed": Input(CHANGED, "data"),
            "page": Input(PAGE, "data"),
            "offered": State(ASSIGNEE, "options"),
        },
    )
    def draw(given: dict[str, Any], _changed: str, page: int, offered: object) -> tuple[list[Child], int]:
        looking = Looking.at(given)
        try:
            found = looking.listed()
        except UserError:
            set_props(OUT, {"children": None})
            return [state("pause-circle", "There is no list")], 0  # the summary says why
        counts = [{"value": v, "label": f"{VIEWS[v]} {int(own.sum()):,}"} for v, own in found.views.items()]
        set_props(VIEW, {"options": counts})
        set_props(OUT, {"children": _ways_out(looking)})
        if (names := _assignees(looking.study, looking.narrowing.assignee)) != offered:
            set_props(ASSIGNEE, {"options": names})
        last = max(0, len(found.rows) - 1) // ON_A_PAGE
        page = min(page, last) if ctx.triggered_id in (PAGE, CHANGED) else 0
        return _page(found, looking, page), page


def _page(found: CallList, looking: Looking, page: int) -> list[Child]:
    narrowing = looking.narrowing
    if not len(found.rows):
        elsewhere = [VIEWS[view] for view, own in found.views.items() if own.any()]
        if looking.search.strip():
            where = f"Look under {' or '.join(elsewhere)}." if elsewhere else "To call them anyway, add them."
            return [state("search", "Nobody here matches", html.P(where))]
        if not members(found.study, looking.cohort).any():
            return [state("funnel", "Nobody matches", html.P("Remove a filter, or undo."))]
        filtered = narrowing.assignee or narrowing.due
        return [
            state(
                "check2-circle", "Nobody", html.P("Clear the filters." if filtered else EMPTY[narrowing.view])
            )
        ]
    schema = found.study.schema
    shown = {
        "Person" if schema.having(Role.ID) else "Row": True,
        "Contact": bool(schema.having(Role.CONTACT)),
        ranked_by(found): True,
        "Main reasons": found.line.score is None,
        "Status": True,
    }
    rows = [
        [cell for cell, kept in zip(_cells(row), shown.values(), strict=True) if kept]
        for row in rows_of(found, found.rows[page * ON_A_PAGE :][:ON_A_PAGE])
    ]
    turning = pager(TURN, page, len(found.rows), ON_A_PAGE)
    listed = table([title for title, kept in shown.items() if kept], rows, "call-table")
    return [html.Div(listed, className="scrolls"), html.Div(turning, className="tools pager")]


def _cells(row: Row) -> list[Any]:
    return [
        [button(row.id, OPEN.id(row.position), look="link"), html.Small(row.practice)],
        [html.Span(detail) for detail in row.contact],
        html.Strong(row.rank),
        [html.Span(reason) for reason in row.reasons] or "No one value stands out",
        [html.B(row.status, className=f"status status-{row.entry.status}"), *map(html.Small, row.remarks)],
    ]


def _ways_out(looking: Looking) -> list[Component]:
    def of(file_format: str) -> str:
        return address(looking.study, looking.key, "calls", format=file_format, narrowing=looking.narrowing)

    kinds = [
        dbc.DropdownMenuItem(name, href=of(suffix), external_link=True)
        for suffix, name in (("xlsx", "Excel"), ("csv", "CSV"))
    ]
    return [
        html.A([icon("printer"), "Print"], href=of("html"), target="_blank", className="btn btn-quiet"),
        dbc.DropdownMenu(kinds, label="Export", color="link", toggle_class_name="btn-quiet", align_end=True),
    ]


def _options(everyone: str, names: list[str]) -> list[dict[str, str]]:
    return [{"value": ANY, "label": everyone}, *({"value": f"={name}", "label": name} for name in names)]


def _assignees(study: Study, chosen: str | None = None) -> list[dict[str, str]]:
    names = dict.fromkeys([*assignees(study), *([chosen] if chosen and chosen != UNASSIGNED else [])])
    return [*_options("Any assignee", list(names)), {"value": f"={UNASSIGNED}", "label": "Unassigned"}]
