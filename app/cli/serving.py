"""Commands that serve the dashboard."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import WorkspaceOption, open_scope
from app.cli.output import note, progress
from core.errors import UserError

if TYPE_CHECKING:
    from flask import Flask

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8050
THREADS = 8
RECEIVED_AT_ONCE = 2**20

HostOption = Annotated[str, typer.Option(help="The address to listen on.")]
PortOption = Annotated[int, typer.Option(min=0, max=65_535, help="The port; 0 takes any free one.")]


def demo(host: HostOption = DEFAULT_HOST, port: PortOption = DEFAULT_PORT) -> None:
    """Serve the bundled studies. Your own workspace is never opened."""
    from app.factory import create_demo
    from app.security import is_loopback

    _listen(create_demo(progress, local_host=host if is_loopback(host) else None), host, port)


def serve(
    host: HostOption = DEFAULT_HOST, port: PortOption = DEFAULT_PORT, workspace: WorkspaceOption = None
) -> None:
    """Serve the workspace, to this computer only."""
    from app.security import is_loopback

    if not is_loopback(host):
        raise UserError(
            f"Riskmap has no sign-in, so it serves patient data to this computer only, not on '{host}'. "
            f"Leave out --host, or use {DEFAULT_HOST}."
        )
    from app.factory import create_app
    from app.record_link import checked_template
    from app.settings import Settings

    record_url = checked_template(Settings().record_url)
    _listen(
        create_app(open_scope(workspace, create=True), local_host=host, record_url=record_url), host, port
    )


def _listen(application: "Flask", host: str, port: int) -> None:
    import socket

    from waitress import serve as run

    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from error
    shown = f"[{host}]" if ":" in host else host
    note(f"Riskmap is at http://{shown}:{listener.getsockname()[1]}/ (Ctrl+C stops it)")
    largest = application.config["MAX_CONTENT_LENGTH"]
    # A part of an upload is held in memory, or it would pass through a file outside the workspace.
    buffers = {"max_request_body_size": largest, "inbuf_overflow": largest, "recv_bytes": RECEIVED_AT_ONCE}
    run(application, sockets=[listener], threads=THREADS, ident="Riskmap", **buffers)
