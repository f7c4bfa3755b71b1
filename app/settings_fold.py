"""A search's form: a line of main choices, and settings that fold away."""

from collections.abc import Sequence

from dash import html, set_props
from dash.development.base_component import Component

from app.components import aria, button
from core.errors import UserError

FORM, FOLD, SUMMARY, ERROR = (f"search-{part}" for part in ("form", "fold", "summary", "error"))
TYPING_MS = 500


def layout(name: str, first: Sequence[Component], settings: Sequence[Component]) -> Component:
    """The button that restores the defaults has the id `<name>-defaults`."""
    boxes = html.Div([*settings, button("Defaults", f"{name}-defaults", look="light")], className="boxes")
    body = [
        html.Div(list(first), className="search-aim"),
        html.Details([html.Summary("Settings", id=SUMMARY), boxes], id=FOLD),
        html.P(id=ERROR, className="error", role="alert"),
    ]
    return html.Section(body, id=FORM, className="panel search", **aria(label="Search"))


def accept(*, changed: bool) -> None:
    set_props(ERROR, {"children": ""})
    set_props(SUMMARY, {"children": "Settings (changed)" if changed else "Settings"})


def refuse(error: UserError) -> None:
    set_props(ERROR, {"children": f"{error} No new search is made until then."})
    set_props(FOLD, {"open": True})
