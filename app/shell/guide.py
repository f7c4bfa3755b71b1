"""What a first visitor to the demo might try. Their browser remembers that it was closed."""

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from app.components import Child, aria, icon_button
from app.shell.address import query
from core.demo.public import REFRESHED
from core.demo.sandbox import IDLE_SECONDS

PANEL, OPEN, CLOSE, CLOSED = (f"guide-{part}" for part in ("panel", "open", "close", "closed"))


def layout(prefix: str) -> Component:
    def to(text: str, path: str) -> Component:
        return dcc.Link(text, href=prefix + path + query(REFRESHED))

    steps: list[list[Child] | str] = [
        "Each dot on the map is a person. Click a dark one to see why.",
        [to("Set a threshold", "/threshold"), ", the risk from which people are called, and adopt it."],
        [to("Work the call list", "/calls"), ": open someone and record the call."],
        [to("Add next month’s extract", "/refresh"), " and see what changed."],
    ]
    about = html.P(
        "The data is public or simulated. "
        f"Only you see your changes, and they go after {IDLE_SECONDS // 3_600} idle hours.",
        className="hint",
    )
    body = [
        html.Header(
            [
                html.H2("Who should be called for a test?"),
                about,
                icon_button("x-lg", "Close the guide", CLOSE),
            ],
            className="panel-head",
        ),
        html.Ol([html.Li(step) for step in steps]),
        dcc.Store(id=CLOSED, storage_type="local"),
    ]
    return html.Aside(body, id=PANEL, className="panel guide", hidden=True, **aria(label="Guide"))


def register(dash: Dash) -> None:
    dash.clientside_callback(
        f"""(opens, closes, closed) => {{
            const cause = dash_clientside.callback_context.triggered_id;
            if (cause === "{CLOSE}" && closes) return true;
            return cause === "{OPEN}" && opens ? false : Boolean(closed);
        }}""",
        Output(CLOSED, "data"),
        Input(OPEN, "n_clicks", allow_optional=True),
        Input(CLOSE, "n_clicks"),
        State(CLOSED, "data"),
        prevent_initial_call=True,
    )
    dash.clientside_callback("(closed) => Boolean(closed)", Output(PANEL, "hidden"), Input(CLOSED, "data"))
