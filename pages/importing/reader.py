"""What the pages for an export and for lab results share: a file that is read while the user waits."""

import json
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from dash import Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from app.components import aria, button
from app.presses import Presses
from core.analysis.labs.uploads import answer
from core.errors import Question, UserError
from core.reading.options import Reading
from core.workspace.uploads import Upload
from pages.importing.links import upload_of

POLL_MS = 500


@dataclass(frozen=True)
class Reader:
    page: str
    """Starts its ids."""

    @property
    def token(self) -> State:
        return State(self._id("token"), "data")

    @property
    def answered(self) -> Input:
        """Changes when a question about the file has been answered."""
        return Input(self._id("answered"), "data")

    @property
    def running(self) -> list[tuple[Output, bool, bool]]:
        """Shows the bar for as long as a callback runs."""
        return [
            (Output(self._id("wait"), "hidden"), False, True),
            (Output(self._id("poll"), "disabled"), False, True),
        ]

    def stores(self, upload: Upload) -> list[Component]:
        return [
            dcc.Store(id=self._id("token"), data=upload.token),
            dcc.Store(id=self._id("answered")),
            dcc.Interval(id=self._id("poll"), interval=POLL_MS),
            self._answers.store(),
        ]

    def bar(self, message: str | None = None) -> Component:
        parts = [
            html.Progress(id=self._id("bar"), max="1", value="0", **aria(label="Progress")),
            html.Span(message, id=self._id("message"), role="status"),
        ]
        return html.Div(parts, id=self._id("wait"), className="job")

    def problem(self, error: UserError) -> Component:
        """A button answers a question about how the file is read; the page's own form answers any other."""
        buttons = []
        if isinstance(error, Question) and error.topic in Reading.model_fields:
            buttons = [
                button(text, self._answers.id(error.topic, json.dumps(value)), look="light")
                for text, value in error.answers.items()
            ]
        body = [html.P(str(error)), html.Div(buttons, className="tools")]
        return html.Div(body, className="note note-ask", role="alert")

    def register(self, dash: Dash) -> None:
        @dash.callback(
            Output(self._id("bar"), "value"),
            Output(self._id("message"), "children"),
            Input(self._id("poll"), "n_intervals"),
            self.token,
        )
        def follow(_polls: int, token: str) -> tuple[str, str]:
            share, message = upload_of(token).progress
            return str(share), message

        @self._answers.on(dash, self.token)
        def answered(pressed: dict[str, Any], token: str) -> None:
            answer(upload_of(token), pressed["topic"], json.loads(pressed["answer"]))
            set_props(self._id("answered"), {"data": uuid4().hex})

    @property
    def _answers(self) -> Presses:
        return Presses(self._id("answer"), ("topic", "answer"))

    def _id(self, part: str) -> str:
        return f"{self.page}-{part}"
