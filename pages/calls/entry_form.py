"""One person's entry: what to tell them, what happened, and every change so far."""

from datetime import date
from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
from dash import Dash, Input, Output, State, ctx, dcc, html, set_props
from dash.development.base_component import Component

from app.components import Child, button, field, number_box
from app.context import SHOWN, Shown, shown_study
from app.person import expectation, name_of
from app.shell import patient
from app.shell.address import reopen
from core import phrasing
from core.analysis.calls import working
from core.analysis.calls.line import in_force
from core.analysis.calls.listing import CallList, assignees
from core.analysis.calls.rows import ranked_by, rows_of
from core.analysis.patient.subject import Subject
from core.analysis.risks import risks
from core.errors import UserError
from core.screening.entries import MAX_NAME, MAX_NOTE, Edit, Placement, Status
from core.workspace.actor import Right
from core.workspace.calls import ChangedMeanwhileError, Saved
from core.workspace.records import local
from core.workspace.study import Study
from pages.calls.links import DRAWER, OPEN, READ, Looking, changed

OPENED, ABOUT, HISTORY, ERROR, SAVE, NEXT, NAMES, MORE = (
    f"entry-{part}" for part in ("opened", "about", "history", "error", "save", "next", "names", "more")
)
BOXES = {name: f"entry-{name}" for name in Edit.model_fields}
HISTORY_SHOWN = 30
PLACEMENTS = {Placement.BY_RISK: "By their risk", Placement.ADDED: "Added, whatever their risk"} | {
    placement: f"Excluded: {'another reason' if placement is Placement.REMOVED else placement.words.lower()}"
    for placement in tuple(Placement)[2:]
}


def layout(study: Study) -> Component:
    statuses = [
        {"value": s, "label": "Back to call" if s is Status.TO_CALL else s.words}
        for s in (*tuple(Status)[1:], Status.TO_CALL)
    ]
    happened = dbc.RadioItems(
        statuses,
        id=BOXES["status"],
        class_name="outcomes",
        input_class_name="btn-check",
        label_class_name="outcome",
    )
    placements = [{"value": placement, "label": label} for placement, label in PLACEMENTS.items()]
    more = [
        field("Listed", dbc.Select(placements, id=BOXES["placement"])),
        field("Reason", dbc.Input(id=BOXES["why"], maxlength=MAX_NOTE, autocomplete="off")),
        field("Attempts (each call adds one)", number_box(BOXES["attempts"], 0)),
    ]
    form = [
        html.Fieldset([html.Legend("What happened?"), happened]),
        html.Div(
            [
                field("Call back on", dbc.Input(id=BOXES["call_back"], type="date")),
                field(
                    "Assignee",
                    dbc.Input(id=BOXES["assignee"], list=NAMES, maxlength=MAX_NAME, autocomplete="off"),
                ),
            ],
            className="boxes",
        ),
        field("Note", dbc.Textarea(id=BOXES["note"], rows=2, maxlength=MAX_NOTE)),
        html.Details(
            [html.Summary("Exclude, add, or correct the attempts"), html.Div(more, className="form")], id=MORE
        ),
        html.P(id=ERROR, className="error", role="alert"),
        html.Div(
            [button("Save and next", NEXT, look="primary"), button("Save", SAVE, look="light")],
            className="tools",
        ),
    ]
    body = [
        html.Div(id=ABOUT),
        html.Div(form, className="form", hidden=not study.actor.can(Right.CALL)),
        html.Div(id=HISTORY),
    ]
    drawer = dbc.Offcanvas(body, id=DRAWER, placement="end", class_name="person entry", backdrop="static")
    return html.Div([dcc.Store(id=OPENED), html.Datalist(id=NAMES), drawer], className="apart")


def register(dash: Dash) -> None:
    @OPEN.on(dash, State(SHOWN, "data"))
    def open_entry(pressed: dict[str, Any], shown: Shown | None) -> None:
        _open(Subject.at(shown_study(shown), pressed["position"]))

    @dash.callback(
        inputs={
            "_clicks": [Input(SAVE, "n_clicks"), Input(NEXT, "n_clicks")],
            "given": READ,
            "opened": State(OPENED, "data"),
            "typed": {name: State(box, "value") for name, box in BOXES.items()},
        },
        running=[(Output(name, "disabled"), True, False) for name in (SAVE, NEXT)],
        prevent_initial_call=True,
    )
    def save(_clicks: object, given: dict[str, Any], opened: dict[str, Any], typed: dict[str, Any]) -> None:
        looking = Looking.at(given)
        subject, rows = Subject.at(looking.study, opened["position"]), looking.listed().rows
        try:
            if (edit := _edit(typed, opened["typed"])).model_fields_set:
                working.record(subject, edit, opened["seen"])
        except ChangedMeanwhileError as error:
            _about(subject)
            _reconcile(error, edit, opened)
        except UserError as error:
            _say(str(error))
        else:
            after = rows[np.flatnonzero(rows == subject.index)[0] + 1 :] if subject.index in rows else rows
            if looking.study.versions()[0].number != looking.study.version.number:
                reopen()  # the next person may not be in the newer extract
            elif ctx.triggered_id == NEXT and len(after):
                _open(Subject(looking.study.again(), int(after[0])))
            else:
                set_props(DRAWER, {"is_open": False})
        changed(looking.study)


def _say(message: str) -> None:
    set_props(ERROR, {"children": message})


def _reconcile(error: ChangedMeanwhileError, mine: Edit, opened: dict[str, Any]) -> None:
    """The form gets both changes. Where they clash, theirs stands unless it is chosen against."""
    theirs, before = _typed(error.theirs), opened["typed"]
    moved = [name for name in BOXES if theirs[name] != before[name]]
    for name in moved:
        both = (
            name == "note" and mine.note and f"{theirs[name]}\n{mine.note.removeprefix(before[name]).strip()}"
        )
        set_props(BOXES[name], {"value": both or theirs[name]})
    clash = bool(mine.status) and error.theirs.status != opened["status"]
    if clash:
        set_props(BOXES["status"], {"value": None})
    set_props(
        OPENED, {"data": opened | {"seen": error.theirs.id, "status": error.theirs.status, "typed": theirs}}
    )
    again = f" It is now “{error.theirs.status.words}”: say what happened again only to replace that." * clash
    _say(f"{error}{again} The form has their changes and the rest of yours. Check it, and save again.")


def _typed(entry: Saved) -> dict[str, Any]:
    typed = entry.model_dump(mode="json", include=set(BOXES))
    return typed | {"status": None, "call_back": str(entry.call_back or "")}


def _edit(typed: dict[str, Any], before: dict[str, Any]) -> Edit:
    """Only what was touched, so that a colleague's change to the rest stands."""
    touched = {name: value for name, value in typed.items() if (value or "") != (before[name] or "")}
    if "attempts" in touched and not float(touched["attempts"] or 0).is_integer():
        raise UserError("Attempts are a whole number.")
    try:
        day = date.fromisoformat(typed["call_back"]) if typed["call_back"] else None
    except ValueError:
        raise UserError("The call-back date is not a date.") from None
    blanks = {"attempts": 0, "call_back": None}
    plain = {
        name: day if name == "call_back" else value or blanks.get(name, "") for name, value in touched.items()
    }
    return Edit.model_validate(plain)


def _open(subject: Subject) -> None:
    entry = working.entry_of(subject)
    typed = _typed(entry)
    for name, value in typed.items():
        set_props(BOXES[name], {"value": value})
    set_props(
        OPENED,
        {"data": {"position": subject.position, "seen": entry.id, "status": entry.status, "typed": typed}},
    )
    set_props(MORE, {"open": entry.placement is not Placement.BY_RISK})
    set_props(NAMES, {"children": [html.Option(value=name) for name in assignees(subject.study)]})
    _say("")
    _about(subject)


def _about(subject: Subject) -> None:
    study, one = subject.study, np.array([subject.index])
    found = CallList(study, in_force(study), {}, one)
    (row,) = rows_of(found, one)
    about: list[Child] = [
        html.P(
            [html.Span(detail) for detail in filter(None, [*row.contact, row.practice])], className="contact"
        ),
        html.P(
            [
                html.Strong(row.rank),
                f" {ranked_by(found).lower()}",
                html.B(row.status, className=f"status status-{row.entry.status}"),
            ],
            className="person-risk",
        ),
    ]
    if found.line.score is None:
        about += [
            html.P(expectation(risks(study)[one][0]), className="hint"),
            html.H3("What to tell them"),
            html.P(_explanation(study, row.entry, bool(row.reasons)), className="to-tell"),
            html.Ul([html.Li(reason) for reason in row.reasons], className="why"),
            button("Open their page", patient.opener(row.position, "calls"), sign="person-vcard"),
        ]
    history = [_change(saved) for saved in working.history_of(subject)[:HISTORY_SHOWN]]
    set_props(ABOUT, {"children": about})
    set_props(
        HISTORY, {"children": [html.H3("History"), html.Ol(history, className="history")] if history else []}
    )
    set_props(DRAWER, {"title": name_of(row.id, study.schema), "is_open": True})


def _explanation(study: Study, entry: Saved, has_reasons: bool) -> str:
    added = "They were added to the list by hand. " * (entry.placement is Placement.ADDED)
    return (
        f"{added}This is an estimate from their record, and not a diagnosis. "
        f"The average here is {phrasing.frequency(float(risks(study).mean()))}. "
        + ("Their risk is raised most by:" if has_reasons else "No one value stands out.")
    )


def _change(saved: Saved) -> Component:
    assert saved.created is not None
    when = local(saved.created)
    parts = [
        saved.status.words,
        saved.attempts and phrasing.counted(saved.attempts, "attempt"),
        saved.placement is not Placement.BY_RISK
        and saved.placement.words.lower() + f" ({saved.why})" * bool(saved.why),
        saved.call_back and f"call back on {phrasing.day(saved.call_back)}",
        saved.assignee and f"with {saved.assignee}",
    ]
    told = ", ".join(map(str, filter(None, parts)))
    return html.Li(
        [html.Small(f"{phrasing.day(when)} {when:%H:%M}, {saved.author}"), told, html.P(saved.note)]
    )
