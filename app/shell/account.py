"""Who is signed in, at the foot of the sidebar; and leaving the page when their session has ended."""

from dash import Dash, Input, dcc, html
from dash.development.base_component import Component
from flask import g

from app.access.guard import ALIVE, SIGN_OUT
from app.access.team import PASSWORD
from app.components import Child, icon
from app.shell import guide
from app.shell.address import link
from core.workspace.scope import Scope

BOX, CLOCK = "account", "account-clock"
CHECK_MS = 20_000


def box(scope: Scope) -> list[Child]:
    if scope.workspace.public:
        reopen = html.Button([icon("compass"), html.Span("Guide")], id=guide.OPEN, className="nav-link")
        return [reopen, _leave("arrow-counterclockwise", "Start again")]
    if "account" not in g:
        return []
    password = html.A([icon("key"), html.Span("Password")], href=link(PASSWORD), className="nav-link")
    return [
        dcc.Interval(id=CLOCK, interval=CHECK_MS),
        html.P(scope.actor.name, title=scope.actor.name),
        *[password] * bool(g.account.password_hash),
        _leave("box-arrow-left", "Sign out"),
    ]


def register(dash: Dash) -> None:
    # So that patients do not stay on an unattended screen.
    dash.clientside_callback(
        f"async () => void ((await fetch('.{ALIVE}').catch(() => "
        f"({{}}))).status === 401 && location.reload())",
        Input(CLOCK, "n_intervals"),
        prevent_initial_call=True,
    )


def _leave(sign: str, text: str) -> Component:
    button = html.Button([icon(sign), html.Span(text)], className="nav-link", type="submit")
    return html.Form(button, action=link(SIGN_OUT), method="post")
