"""What a callback needs to know about the request: who is looking, and at what."""

from dataclasses import dataclass
from typing import Any, TypedDict

from dash import ctx
from dash.exceptions import PreventUpdate
from flask import Flask, current_app, g

from app.settings import Settings
from core.workspace.folder import Workspace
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
    supervisor: Supervisor
    settings: Settings

    @property
    def scope(self) -> Scope:
        """Of this request. Only app/access/guard.py sets it."""
        found: Scope = g.scope
        return found


def attach(server: Flask, workspace: Workspace, settings: Settings) -> None:
    supervisor = Supervisor(workspace, enabled=settings.demo_jobs or not workspace.public)
    server.extensions["riskmap"] = Services(supervisor, settings)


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
