"""The one check that every request passes. It denies by default."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Flask, abort, g, redirect, request
from werkzeug import Response

from app.shell.address import link
from core.workspace.actor import Right
from core.workspace.folder import Workspace
from core.workspace.scope import Scope

MAX_REQUEST_BYTES, MAX_SIGNED_IN_BYTES, MAX_FORM_BYTES = 2**20, 2**24, 2**13
"""A visitor's; room for a part of an upload or a long list of ids; and a stranger's."""
CALLBACKS, ALIVE, SIGN_IN, SIGN_OUT = "/_dash-update-component", "/alive", "/sign-in", "/sign-out"
STATIC_PREFIXES = ("/assets/", "/bootstrap/", "/_dash-component-suites/")
ROUTES: dict[str, Right | None] = {
    **dict.fromkeys(("/download", "/_dash-layout", "/_dash-dependencies", CALLBACKS, ALIVE)),
    "/upload": Right.MANAGE,
}
UNPROMPTED = (".n_intervals", "-changed.data", "-advanced.data")
"""What sets off the callbacks that a page makes while nobody is at it."""


class Gate(ABC):
    workspace: Workspace
    hosts: tuple[str, ...] | None = None
    """The names that it answers to. That stops a web page from reading it through a name of its own."""
    open_paths: tuple[str, ...] = ()
    """Its routes that need no scope."""
    own_paths: tuple[str, ...] = ()
    """And those that need one."""

    @abstractmethod
    def admit(self, active: Callable[[], bool]) -> Scope | None:
        """None for a stranger. `active` says whether a person, and not the page itself, is asking."""

    @abstractmethod
    def attach(self, server: Flask) -> None:
        """Adds its routes."""


@dataclass
class Needs:
    """The right that each page takes, and each callback of such a page."""

    pages: Mapping[str, Right | None]
    callbacks: dict[str, Right] = field(default_factory=dict)


def guard(server: Flask, gate: Gate, needs: Needs) -> None:
    server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES if gate.workspace.public else MAX_SIGNED_IN_BYTES

    @server.before_request
    def check() -> Response | None:
        path = request.path
        if gate.hosts is not None and urlsplit(f"//{request.host}").hostname not in gate.hosts:
            abort(400, "Riskmap does not answer to that name.")
        # Another site may link to a page, but it may not change anything or start a download.
        if (request.method not in ("GET", "HEAD") or path == "/download") and _from_another_site():
            abort(403)
        if path == "/health" or path in gate.open_paths or path.startswith(STATIC_PREFIXES):
            request.max_content_length = MAX_FORM_BYTES
            return None
        if not (path in needs.pages or path in ROUTES or path in gate.own_paths):
            abort(404)
        if (scope := gate.admit(_is_activity)) is None:
            if path not in needs.pages:
                abort(401)
            return redirect(link(SIGN_IN, "?" + urlencode({"next": request.full_path.removesuffix("?")})))
        right = needs.callbacks.get(str(_callback().get("output"))) or ROUTES.get(path)
        if right and not scope.actor.can(right):
            abort(403)
        g.scope = scope
        return None


def _callback() -> dict[str, Any]:
    asked = request.get_json(silent=True) if request.path == CALLBACKS else {}
    if not isinstance(asked, dict):
        abort(400)
    return asked


def _is_activity() -> bool:
    causes = _callback().get("changedPropIds")
    unprompted = isinstance(causes, list) and causes and all(str(c).endswith(UNPROMPTED) for c in causes)
    return request.path != ALIVE and not unprompted


def _from_another_site() -> bool:
    """Browsers say where a request is from: in Sec-Fetch-Site over TLS or loopback, and else in Origin."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.host
