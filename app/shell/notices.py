"""One place on every page for a message about something that went wrong."""

import logging

import dash_bootstrap_components as dbc
from dash import set_props
from dash.development.base_component import Component

from core.errors import UserError, trace_without_values

NOTICE = "notice"


def layout() -> Component:
    alert: Component = dbc.Alert(
        id=NOTICE, is_open=False, dismissable=True, color="warning", className="notice"
    )
    return alert


def show(message: str) -> None:
    set_props(NOTICE, {"children": message, "is_open": True})


def hide() -> None:
    set_props(NOTICE, {"is_open": False})


def on_error(error: Exception) -> None:
    """A failed callback changes nothing on the page but this."""
    if isinstance(error, UserError):
        show(str(error))
    else:
        logging.getLogger(__name__).error(trace_without_values(error))
        show("Something went wrong, so this view may be out of date. Reload the page.")
