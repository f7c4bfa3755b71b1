"""The second step's frame, drawn again from the upload's plan after every edit; and the third step."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component

from app.components import aria, button, field, icon, loading, segments, state
from app.context import services
from app.shell.address import go_to, link, query
from core import phrasing
from core.analysis import review
from core.analysis.review import Review
from core.errors import UserError
from core.workspace.records import today
from core.workspace.uploads import UploadGoneError
from pages.importing import cards, dialogs, panels
from pages.importing.links import (
    DO,
    EDITED,
    PATH,
    TOKEN,
    choice,
    doer,
    receiving,
    review_of,
    steps,
    text_box,
    upload_of,
)

WAIT, POLL, BAR, MESSAGE, BODY, SAVE_AS, SUMMARY, PROBLEMS, OPEN, OPENING, CANCEL, STOP = (
    f"import-{part}"
    for part in (
        "wait",
        "poll",
        "bar",
        "message",
        "body",
        "save-as",
        "summary",
        "problems",
        "open",
        "opening",
        "cancel",
        "stop",
    )
)
FILES, OUTCOME, PEOPLE, COLUMNS, SHOW, SEARCH, CLEAN, CARDS, PAGER = (
    f"import-{part}"
    for part in ("files", "outcome", "people", "columns", "show", "search", "clean", "cards", "pager")
)
POLL_MS = 400
CARDS_ON_A_PAGE = 24


def layout(token: str) -> Component:
    waiting = [
        dcc.Interval(id=POLL, interval=POLL_MS),
        icon("hourglass-split"),
        html.H2("Reading the file"),
        html.P(id=MESSAGE, role="status"),
        html.Progress(id=BAR, max="1", value="0", **aria(label="Share read")),
        button("Cancel", STOP, look="light"),
    ]
    bar = [
        steps(1),
        html.P(id=SUMMARY, className="summary", role="status"),
        html.Div(id=SAVE_AS, className="tools"),
        button("Discard", CANCEL),
        button("Open the study", OPEN, look="primary"),
    ]
    tools = [
        html.H2("Columns"),
        segments(SHOW, [], "all"),
        field(
            "Find a column",
            dbc.Input(id=SEARCH, type="search", placeholder="Find a column", debounce=300),
            hidden_label=True,
        ),
        html.Span(id=CLEAN),
        button("Construct a column", dialogs.CONSTRUCT_OPEN, sign="calculator"),
    ]
    columns = [
        html.Header(tools, className="columns-head"),
        html.Div(id=CARDS, className="cards"),
        dbc.Pagination(id=PAGER, max_value=1, active_page=1, fully_expanded=False, previous_next=True),
    ]
    design = [panels.files_frame(FILES), html.Div(id=OUTCOME), html.Div(id=PEOPLE)]
    content = [
        html.Div(id=PROBLEMS, className="problems"),
        html.Div(design, className="design"),
        html.Section(columns, id=COLUMNS),
    ]
    body = [html.Header(bar, className="import-bar"), loading(content, {PROBLEMS: "children"})]
    return receiving(
        [
            dcc.Store(id=TOKEN, data=token),
            dcc.Store(id=EDITED),
            dcc.Store(id=OPENING),
            DO.store(),
            html.Div(html.Div(waiting, className="state"), id=WAIT),
            html.Div(body, id=BODY, hidden=True),
            *dialogs.layout(),
        ],
        "import-review",
        upload=token,
    )


def register(dash: Dash) -> None:
    @dash.callback(
        Output(BAR, "value"), Output(MESSAGE, "children"), Input(POLL, "n_intervals"), State(TOKEN, "data")
    )
    def watch(_polls: int, token: str) -> tuple[str, str]:
        try:
            share, message = upload_of(token).progress
        except UserError:
            return "0", ""
        return str(share), message

    @dash.callback(
        Output(PROBLEMS, "children"),
        Input(EDITED, "data"),
        Input(SHOW, "value"),
        Input(SEARCH, "value"),
        Input(PAGER, "active_page"),
        State(TOKEN, "data"),
    )
    def draw(_edited: object, show: str, search: str | None, page: int, token: str) -> Any:
        set_props(POLL, {"disabled": True})
        try:
            found = review_of(token)
        except UserError as error:
            again = dcc.Link("Choose another file", href=link(PATH), className="btn btn-primary")
            if isinstance(error, UploadGoneError):
                failed = state(
                    "check2-circle",
                    "Nothing to review",
                    html.P(str(error)),
                    again,
                    dcc.Link("See the studies", href=link("/studies")),
                )
            else:
                kept = html.P("Nothing of it was kept.")
                failed = state(
                    "file-earmark-x", "This file cannot be imported", html.P(str(error)), kept, again
                )
            set_props(WAIT, {"children": failed, "hidden": False})
            set_props(BODY, {"hidden": True})
            return no_update
        for part, props in _drawn(found, token, show, search or "", page).items():
            set_props(part, props)
        return panels.problems(found)

    dash.clientside_callback(
        ClientsideFunction("upload", "afterEdits"),
        Output(OPENING, "data"),
        Input(OPEN, "n_clicks"),
        Input(EDITED, "data"),
        prevent_initial_call=True,
    )

    @dash.callback(
        Input(OPENING, "data"),
        State(TOKEN, "data"),
        running=[
            (Output(OPEN, "disabled"), True, False),
            (Output(OPEN, "children"), "Saving…", "Open the study"),
        ],
        prevent_initial_call=True,
    )
    def open_study(_clicks: int, token: str) -> None:
        draft = review_of(token).draft
        study = review.open_study(services().scope, upload_of(token))
        compared = draft is None or (study.policy and study.before())
        go_to(
            "/refresh" if compared else "/" if draft and draft.headcount.enough_to_learn else "/data",
            query(study.record.name),
        )

    @dash.callback(
        Input(CANCEL, "n_clicks"),
        Input(STOP, "n_clicks", allow_optional=True),
        State(TOKEN, "data"),
        prevent_initial_call=True,
    )
    def discard(cancels: int | None, stops: int | None, token: str) -> None:
        if cancels or stops:
            review.discard(upload_of(token))
            go_to(PATH)


def _drawn(found: Review, token: str, show: str, search: str, page: int) -> dict[str, dict[str, Any]]:
    draft = found.draft
    ready = (found.extract or (draft and not draft.problems)) and not found.stuck
    drawn: dict[str, dict[str, Any]] = {
        WAIT: {"hidden": True},
        BODY: {"hidden": False},
        OPEN: {"disabled": not ready},
        SUMMARY: {"children": _summary(found)},
        SAVE_AS: {"children": _save_as(found)},
        FILES: {"children": panels.files(found, token)},
        OUTCOME: {
            "children": panels.extract(found.extract) if found.extract else draft and panels.outcome(draft)
        },
        PEOPLE: {"children": draft and panels.people(draft)},
        COLUMNS: {"hidden": draft is None},
    }
    if draft is None:
        return drawn
    views = cards.views(draft)
    slots = cards.matching(draft, views[show][1], search)
    pages = max(1, -(-len(slots) // CARDS_ON_A_PAGE))
    start = (min(page, pages) - 1) * CARDS_ON_A_PAGE
    shown = [cards.card(draft, slot) for slot in slots[start : start + CARDS_ON_A_PAGE]]
    suspects = any(suspect.plain for typed in draft.columns.values() for suspect in typed.suspects)
    clean = button("Make all suspect values missing", doer("clean"), sign="eraser")
    return drawn | {
        SHOW: {
            "options": [
                {"value": key, "label": f"{label} {len(held):,}"} for key, (label, held) in views.items()
            ]
        },
        CLEAN: {"children": clean if suspects else None},
        CARDS: {"children": shown or html.P("No column is like that.", className="hint")},
        PAGER: {"max_value": pages, "class_name": "" if pages > 1 else "d-none"}
        | ({"active_page": pages} if page > pages else {}),
    }


def _summary(found: Review) -> str:
    draft = found.draft
    if found.extract and not found.stuck:
        return f"The next extract of {services().scope.by_id(str(found.plan.into)).record.title}."
    if found.stuck or draft is None:
        return "The file needs an answer from you."
    if draft.rows is None:
        return (
            "Choose the outcome to go on."
            if draft.choices.outcome is None
            else "Settle what is marked below to go on."
        )
    count, predictors = draft.headcount, len(draft.rows.schema.predictors)
    counts = (phrasing.counted(count.cases, "case"), phrasing.counted(predictors, "predictor"))
    looks = len(cards.views(draft)["look"][1])
    look = f" {phrasing.counted(looks, 'column needs', 'columns need')} a look." if looks else ""
    return f"{', '.join([phrasing.people(count.people), *counts])}.{look}"


def _save_as(found: Review) -> list[Component]:
    plan, records = found.plan, services().scope.studies()
    if plan.refresh:
        day = text_box("extracted", 0, str(plan.extracted or today()), type="date")
        return [html.Div(field("Extracted on", day), className="study-name")]
    targets = {"new": "New study"} | {r.id: f"New version of {r.title}" for r in records}
    target = choice("into", 0, targets, plan.into or "new")
    name = text_box("name", 0, plan.name, placeholder="Name of the study")
    return [
        html.Div(field("Save as", target, hidden_label=True), hidden=not (records or plan.into)),
        html.Div(field("Name", name), hidden=plan.into is not None, className="study-name"),
    ]
