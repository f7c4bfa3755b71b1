"""The gate of the public demo: everyone gets a sandbox of their own, and nobody gets all the threads."""

import secrets
from collections import Counter
from collections.abc import Callable
from threading import Condition

from flask import Flask, abort, g, redirect, request, session
from werkzeug import Response

from app.access.guard import CALLBACKS, SIGN_OUT, Gate
from app.access.team import LOCAL_NAMES
from app.shell.address import link
from core.demo.public import visitor_scope
from core.demo.sandbox import Sandbox
from core.keys import content_key
from core.workspace.folder import Workspace
from core.workspace.scope import Scope

AT_WORK, AT_WORK_FROM_ONE, MOST_FROM_ONE = 4, 2, 40
"""Requests being worked on; those of one address; and its requests in all, with those that wait."""


class Turns:
    def __init__(self) -> None:
        self._changed = Condition()
        self._working: Counter[str] = Counter()
        self._present: Counter[str] = Counter()

    def take(self, address: str) -> bool:
        """Waits for a turn, unless too many of that address are waiting already."""
        with self._changed:
            if self._present[address] >= MOST_FROM_ONE:
                return False
            self._present[address] += 1
            self._changed.wait_for(
                lambda: self._working.total() < AT_WORK and self._working[address] < AT_WORK_FROM_ONE
            )
            self._working[address] += 1
            return True

    def give_back(self, address: str) -> None:
        with self._changed:
            self._working -= Counter([address])
            self._present -= Counter([address])
            self._changed.notify_all()


class Public(Gate):
    own_paths = (SIGN_OUT,)

    def __init__(self, workspace: Workspace, local_host: str | None) -> None:
        self.workspace, self._turns = workspace, Turns()
        self.hosts = (*LOCAL_NAMES, local_host) if local_host else None

    def admit(self, active: Callable[[], bool]) -> Scope:
        address = content_key(self.workspace.secret, request.remote_addr)[:12]  # the demo keeps no address
        if request.path in (CALLBACKS, "/download"):
            if not self._turns.take(address):
                abort(429)
            g.turn = address
        sandbox = Sandbox(self.workspace, session.setdefault("visitor", f"{address}-{secrets.token_hex(12)}"))
        sandbox.visit(active=active())
        return visitor_scope(sandbox, address)

    def attach(self, server: Flask) -> None:
        @server.teardown_request
        def give_back(_error: BaseException | None) -> None:
            if "turn" in g:
                self._turns.give_back(g.pop("turn"))

        @server.post(SIGN_OUT)
        def start_again() -> Response:
            Sandbox(self.workspace, session.pop("visitor")).remove()
            return redirect(link("/"), 303)
