"""What a callback needs to know about the request: who is looking, and at what."""

from dataclasses import dataclass
from typing import Any, TypedDict

from dash import ctx
from dash.exceptions import PreventUpdate
from flask import Flask, current_app

from core.workspace.scope import Scope
from core.workspace.study import Study
from core.workspace.supervisor import Supervisor

SHOWN = "shown"
"""The id of a store that holds a `Shown`."""
COHORT = "cohort"
"""The id of a store that holds the cohort's key, or nothing for everyone."""
EXACT = "exact-thresholds"
"""The id of a store that holds, for each model, the last threshold that was worked out or typed."""


class Shown(TypedDict):
    """The page that is open. It keeps its version, so an import elsewhere cannot mix two in one view."""

    path: str
    study: str
    version: int


@dataclass(frozen=True)
class Services:
    scope: Scope
    supervisor: Supervisor
    record_url: str


def attach(server: Flask, scope: Scope, record_url: str) -> None:
    server.extensions["riskmap"] = Services(scope, Supervisor(scope.workspace), record_url)


def services() -> Services:
    found: Services = current_app.extensions["riskmap"]
    return found


def shown_study(shown: Shown | None) -> Study:
    if shown is None:
        raise PreventUpdate
    return services().scope.study(shown["study"], shown["version"])


def clicked() -> dict[str, Any]:
    """The id of the control that set off a pattern-matching callback."""
    if not isinstance(ctx.triggered_id, dict) or ctx.triggered[0]["value"] is None:
        raise PreventUpdate
    return dict(ctx.triggered_id)
