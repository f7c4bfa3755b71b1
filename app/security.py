"""What the server answers, and what a page may load."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

MAX_REQUEST_BYTES = 2**20
MAX_OWNER_BYTES = 2**24
"""Room for a part of an upload, or a long list of ids."""
LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")
OPEN_PATHS = (
    "/health",
    "/download",
    "/upload",
    "/_dash-layout",
    "/_dash-dependencies",
    "/_dash-update-component",
)
STATIC_PREFIXES = ("/assets/", "/bootstrap/", "/_dash-component-suites/")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def guard(server: Flask, pages: Collection[str], local_host: str | None, *, manages: bool) -> None:
    """Deny by default. With `local_host`, answer only to a loopback name.

    That check stops a web page from reading patients through a name of its own that points here.
    """
    server.config["MAX_CONTENT_LENGTH"] = MAX_OWNER_BYTES if manages else MAX_REQUEST_BYTES

    @server.before_request
    def deny() -> None:
        if local_host is not None and urlsplit(f"//{request.host}").hostname not in (
            *LOCAL_NAMES,
            local_host,
        ):
            abort(400, "Riskmap answers only to localhost.")
        # Another site may link to a page, but it may not change anything or start a download.
        is_link = request.method in ("GET", "HEAD") and request.path != "/download"
        if not is_link and request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            abort(403)
        if not (
            request.path in pages or request.path in OPEN_PATHS or request.path.startswith(STATIC_PREFIXES)
        ):
            abort(404)


def add_headers(server: Flask, script_hashes: Collection[str]) -> None:
    """The browser itself then refuses any request to another host."""
    policy = "; ".join(
        [
            "default-src 'self'",
            # Plotly's WebGL builds its drawing code at run time.
            f"script-src 'self' 'unsafe-eval' {' '.join(script_hashes)}",
            "style-src 'self' 'unsafe-inline'",
            "img-src 'self' data: blob:",
            "font-src 'self' data:",
            "base-uri 'none'",
            "form-action 'self'",
            "frame-ancestors 'none'",
        ]
    )

    @server.after_request
    def headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"
        if not request.path.startswith(STATIC_PREFIXES):
            response.headers["Cache-Control"] = "no-store"
        return response
