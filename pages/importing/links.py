"""What the parts of the import page share: ids, and the controls whose changes `edits` stores."""

from typing import Any
from uuid import uuid4

import dash_bootstrap_components as dbc
from dash import html, set_props
from dash.development.base_component import Component

from app.components import aria, button, icon
from app.context import services
from app.presses import Presses
from core.analysis.review import Review, review
from core.errors import Question, UserError
from core.importing.drafting import Draft
from core.workspace.uploads import Upload

PATH = "/import"
TOKEN = "import-token"
EDITED = "import-edited"
"""The id of a store that changes whenever the upload's plan has."""
SET = "import-set"
DO = Presses("import-do", ("what", "slot", "option"))
REFUSED = "refused"
"""Starts the value of EDITED after an edit that was not stored; see assets/upload.js."""
STEPS = ("Upload", "Review", "Open")


def upload_of(token: str) -> Upload:
    return services().scope.upload(token)


def review_of(token: str) -> Review:
    return review(upload_of(token))


def draft_of(token: str) -> Draft:
    found = review_of(token)
    if found.draft is None:
        raise UserError("Answer the question about the file first.")
    return found.draft


def edited() -> None:
    set_props(EDITED, {"data": uuid4().hex})


def setter(what: str, slot: int | str = 0) -> dict[str, Any]:
    """The id of a control with a value. `slot` is a position among the columns or files, or a class's key."""
    return {"type": SET, "what": what, "slot": slot}


def doer(what: str, slot: int = 0, option: int = 0) -> dict[str, Any]:
    """The id of a button."""
    return DO.id(what, slot, option)


def text_box(what: str, slot: int, value: str, **more: Any) -> Component:
    box: Component = dbc.Input(id=setter(what, slot), value=value, debounce=True, autocomplete="off", **more)
    return box


def choice(what: str, slot: int | str, options: dict[str, str], value: str | None, **more: Any) -> Component:
    listed = [{"value": key, "label": label} for key, label in options.items()]
    select: Component = dbc.Select(id=setter(what, slot), options=listed, value=value, **more)
    return select


def chooser(text: str, look: str) -> Component:
    """Opens the file dialog; see assets/upload.js."""
    marked: dict[str, Any] = {"data-choose-file": ""}
    return html.Button([icon("folder2-open"), text], className=f"btn btn-{look}", **marked)


def receiving(body: list[Any], name: str, *, upload: str = "", into: str = "", holds: str = "") -> Component:
    """Where a file can be dropped: as a new upload, or to be joined to `upload`."""
    marked: dict[str, Any] = {"data-upload": upload, "data-into": into, "data-holds": holds}
    return html.Div(body, className=name, **marked)


def sending() -> list[Component]:
    bar = [
        html.Span(id="upload-status", role="status"),
        html.Progress(id="upload-bar", max="1", value="0", **aria(label="Share sent")),
        button("Cancel", "upload-cancel"),
    ]
    return [
        html.Div(bar, id="upload-sending", className="sending", hidden=True),
        html.P(id="upload-error", className="error", role="alert"),
    ]


def steps(current: int) -> Component:
    items = [
        html.Li(
            name, className="done" if k < current else "", **aria(current="step" if k == current else "false")
        )
        for k, name in enumerate(STEPS)
    ]
    return html.Ol(items, className="steps")


def asked(problem: UserError, what: str, slot: int, *extra: Component) -> Component:
    """A problem, with a button for each answer if it has any."""
    answers = problem.answers if isinstance(problem, Question) else {}
    buttons = [button(text, doer(what, slot, k), look="light") for k, text in enumerate(answers)]
    return html.Div(
        [html.P(str(problem)), html.Div([*buttons, *extra], className="tools")], className="note note-ask"
    )
