"""The gate of a real workspace: its owner while it has no account, and then whoever has signed in."""

from collections.abc import Callable
from datetime import timedelta
from urllib.parse import urlsplit

from flask import Flask, g, redirect, request, session
from werkzeug import Response

from app.access import provider
from app.access.guard import SIGN_IN, SIGN_OUT, Gate
from app.documents import templates
from app.settings import Settings
from app.shell.address import link
from core.errors import UserError
from core.workspace import accounts, sessions
from core.workspace.actor import local_user
from core.workspace.folder import Workspace
from core.workspace.records import AccountRecord
from core.workspace.scope import Scope

PASSWORD = "/password"
LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")


def require_account(workspace: Workspace) -> None:
    if not accounts.any_exist(workspace):
        raise UserError(
            "With no account, Riskmap serves patient data to this computer only. "
            "Add one first, with `riskmap users add NAME --role admin`."
        )


class Team(Gate):
    open_paths = (SIGN_IN, provider.START, provider.CALLBACK)
    own_paths = (SIGN_OUT, PASSWORD)

    def __init__(self, workspace: Workspace, settings: Settings, local_host: str | None) -> None:
        """`local_host` is the address being served, if that is loopback."""
        self.workspace, self._settings = workspace, settings
        self._desktop = local_host is not None and not settings.public_url
        if not self._desktop:
            require_account(workspace)
        if local_host or settings.public_url:
            self.hosts = tuple(
                filter(None, [*LOCAL_NAMES, local_host, urlsplit(settings.public_url).hostname])
            )

    def admit(self, active: Callable[[], bool]) -> Scope | None:
        idle, address = timedelta(minutes=self._settings.idle_minutes), request.remote_addr or ""
        if "token" in session and (
            account := sessions.resume(self.workspace, session["token"], idle, active)
        ):
            g.account = account
            return accounts.scope_of(self.workspace, account, address)
        # A proxy on this computer would make everybody look local.
        if self._desktop and not _forwarded() and not accounts.any_exist(self.workspace):
            return Scope(self.workspace, actor=local_user())
        return None

    def attach(self, server: Flask) -> None:
        server.add_url_rule(SIGN_IN, view_func=self.sign_in, methods=["GET", "POST"])
        server.add_url_rule(SIGN_OUT, view_func=self.sign_out, methods=["POST"])
        server.add_url_rule(PASSWORD, view_func=self.change_password, methods=["GET", "POST"])
        if self._settings.oidc_issuer:
            provider.attach(server, self._settings, self._from_provider, self._refuse)

    def sign_in(self) -> Response:
        if request.method == "GET":
            if self.admit(lambda: True):
                return redirect(_onward(request.args.get("next")))
            return self._form("sign_in")
        name, password = (request.form.get(field, "") for field in ("name", "password"))
        try:
            account = sessions.by_password(self.workspace, name, password, request.remote_addr or "")
        except UserError as error:
            return self._refuse(error)
        return self._enter(account, request.args.get("next"))

    def sign_out(self) -> Response:
        if "token" in session:
            sessions.end(self.workspace, session["token"], g.scope.actor)
        session.clear()
        return redirect(link(SIGN_IN), 303)

    def change_password(self) -> Response:
        if "account" not in g or g.account.password_hash is None:
            return redirect(link("/"))
        if request.method == "GET":
            return self._form("password")
        old, new, again = (request.form.get(field, "") for field in ("password", "new", "again"))
        try:
            if new != again:
                raise UserError("The two new passwords differ.")
            sessions.by_password(self.workspace, g.account.name, old, g.scope.actor.address)
            accounts.set_password(g.scope, g.account.name, new)
        except UserError as error:
            return self._form("password", str(error), 400)
        return self._enter(g.account, None)

    def _from_provider(self, name: str, subject: str, onward: str | None) -> Response:
        return self._enter(
            sessions.by_provider(self.workspace, name, subject, request.remote_addr or ""), onward
        )

    def _enter(self, account: AccountRecord, onward: str | None) -> Response:
        session.clear()
        session["token"] = sessions.start(self.workspace, account, request.remote_addr or "")
        return redirect(_onward(onward), 303)

    def _refuse(self, error: UserError) -> Response:
        return self._form("sign_in", str(error), 429 if isinstance(error, sessions.ThrottledError) else 401)

    def _form(self, kind: str, error: str = "", status: int = 200) -> Response:
        page = templates().get_template("sign_in.html")
        text = page.render(
            changing=kind == "password",
            error=error,
            link=link,
            name=g.account.name if kind == "password" else request.form.get("name", ""),
            onward=request.args.get("next", ""),
            single=provider.START if self._settings.oidc_issuer else None,
            least=accounts.PASSWORD_LENGTHS[0],
        )
        return Response(text, status, mimetype="text/html")


def _forwarded() -> bool:
    return any(name in request.headers for name in ("X-Forwarded-For", "Forwarded", "X-Real-IP"))


def _onward(wanted: str | None) -> str:
    """Only ever to one of Riskmap's own pages."""
    path, mark, search = (wanted or "").partition("?")
    own = (
        path[:1] == "/"
        and (path[1:].isalpha() or path == "/")
        and path != "/download"
        and search.isprintable()
    )
    return link(path, mark + search) if own else link("/")
