"""What travels with every request and response: the proxy's word, the prefix, the cookie and the headers."""

import ipaddress
import logging
from collections.abc import Collection, Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, InternalServerError
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.utils import redirect

from app.access.guard import STATIC_PREFIXES
from app.documents import templates
from app.settings import Settings
from app.shell.address import link
from core.errors import UserError, trace_without_values
from core.keys import content_key

HSTS_SECONDS = 365 * 24 * 60 * 60
REFUSALS = {
    401: ("You are signed out", "Sign in, and then try again."),
    403: ("This is not allowed", "Your account lacks the right, or the link came from another site."),
    404: ("Page not found", "Riskmap has no page at this address. It may have been mistyped."),
    429: ("Riskmap is busy", "Try again in a minute."),
    500: ("Something went wrong", "Try again. If it happens again, the server’s log says where."),
}
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), microphone=(), geolocation=()",
}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def require_encryption(host: str, settings: Settings) -> None:
    """Before patient data is served on `host`. A public address says that a proxy with TLS is in front."""
    if not (is_loopback(host) or settings.public_url.startswith("https:") or settings.plain_http):
        raise UserError(
            f"On {host}, passwords and patient data would cross the network unencrypted. Put a TLS proxy in "
            "front and set RISKMAP_PUBLIC_URL, as docs/deployment.md shows. If the network itself is "
            "encrypted, as a VPN is, set RISKMAP_PLAIN_HTTP=true."
        )


def mount(server: Flask, settings: Settings, secret: str, proxies: int) -> None:
    """The public address is a setting, and never taken from a header. A proxy may strip its prefix or not."""
    public, prefix = urlsplit(settings.public_url), settings.prefix
    secure = public.scheme == "https"
    # A browser shares cookies between the ports of one host.
    name = f"riskmap-{content_key(secret)[:8]}"
    server.config.update(
        SECRET_KEY=secret,
        SESSION_COOKIE_NAME=(("__Secure-" if prefix else "__Host-") if secure else "") + name,
        SESSION_COOKIE_PATH=prefix or "/",
        SESSION_COOKIE_SECURE=secure,
        SESSION_COOKIE_SAMESITE="Lax",
    )
    inner = server.wsgi_app

    def mounted(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if prefix and path == prefix:
            return redirect(f"{prefix}/")(environ, start)
        environ["SCRIPT_NAME"] = prefix
        environ["PATH_INFO"] = path.removeprefix(prefix) if path.startswith(f"{prefix}/") else path
        return inner(environ, start)

    server.wsgi_app = ProxyFix(mounted, x_for=proxies, x_proto=0)  # type: ignore[method-assign]

    @server.errorhandler(Exception)
    def failed(error: Exception) -> Response:
        """Flask's own log would quote the error, and that may quote a patient."""
        if isinstance(error, HTTPException):
            return _refusal(error)
        logging.getLogger(__name__).error(trace_without_values(error))
        return _refusal(InternalServerError())


def _refusal(error: HTTPException) -> Response:
    """A page in Riskmap's own look, with the reason that was given if there was one."""
    heading, why = REFUSALS.get(error.code or 0, ("This cannot be done", error.description))
    if error.description != type(error).description:
        why = error.description
    page = templates().get_template("refusal.html").render(heading=heading, why=why, link=link)
    return Response(page, error.code, error.get_headers())


def add_headers(server: Flask, settings: Settings, script_hashes: Collection[str]) -> None:
    """The browser itself then refuses any request to another host."""
    policy = "; ".join(
        [
            "default-src 'self'",
            # Plotly's WebGL builds its drawing code at run time.
            f"script-src 'self' 'unsafe-eval' {' '.join(script_hashes)}",
            "style-src 'self' 'unsafe-inline'",
            "img-src 'self' data: blob:",
            "font-src 'self' data:",
            "object-src 'none'",
            "base-uri 'none'",
            "form-action 'self'",
            "frame-ancestors 'none'",
        ]
    )
    always = HEADERS | {"Content-Security-Policy": policy}
    if settings.public_url.startswith("https:"):
        always["Strict-Transport-Security"] = f"max-age={HSTS_SECONDS}"

    @server.after_request
    def headers(response: Response) -> Response:
        response.headers.update(always)
        if not request.path.startswith(STATIC_PREFIXES):
            response.headers["Cache-Control"] = "no-store"
        return response
