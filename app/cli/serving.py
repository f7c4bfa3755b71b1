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


def demo(
    host: HostOption = DEFAULT_HOST,
    port: PortOption = DEFAULT_PORT,
    prepare: Annotated[
        bool, typer.Option("--prepare", help="Work out all that its pages first show, and stop.")
    ] = False,
) -> None:
    """Serve the bundled studies. Your own workspace is never opened."""
    from app.access.transport import is_loopback
    from app.factory import create_demo

    if prepare:
        from app.preparing import prepare_demo

        prepare_demo(note)
        return
    _listen(create_demo(progress, local_host=host if is_loopback(host) else None), host, port)


def serve(
    host: HostOption = DEFAULT_HOST, port: PortOption = DEFAULT_PORT, workspace: WorkspaceOption = None
) -> None:
    """Serve the workspace. Until it has an account, that is to this computer only."""
    from app.access.transport import is_loopback, require_encryption
    from app.factory import create_server
    from app.settings import Settings

    local = is_loopback(host)
    application = create_server(
        open_scope(workspace, create=True).workspace, local_host=host if local else None
    )
    require_encryption(host, Settings.read())
    _listen(application, host, port)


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
    # The application itself decides whether to believe a proxy.
    run(
        application,
        sockets=[listener],
        threads=THREADS,
        ident="Riskmap",
        clear_untrusted_proxy_headers=False,
        **buffers,
    )
