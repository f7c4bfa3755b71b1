"""Builds the application. This is the only module that names the pages."""

import threading
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from dash import Dash
from flask import Blueprint, Flask

from app import cache, context, downloads, people_list, security, slider, transfers, widen_dialog
from app.settings import Settings
from app.shell import cohort_bar, notices, router, training
from app.shell import patient as chosen_patient
from app.shell.layout import INDEX, shell
from core.base import Progress
from core.demo.studies import EXAMPLES, train_examples
from core.rules.hotspot import load_kernels
from core.workspace.actor import Actor
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from core.workspace.viewer import Viewer
from pages import (
    calls,
    cohorts,
    compare,
    data,
    importing,
    labs,
    models,
    patient,
    patterns,
    policy,
    refresh,
    risk_map,
    rules,
    studies,
    threshold,
)

PAGES = (
    risk_map.PAGE,
    calls.PAGE,
    patient.PAGE,
    threshold.PAGE,
    policy.PAGE,
    models.PAGE,
    cohorts.PAGE,
    rules.PAGE,
    patterns.PAGE,
    labs.PAGE,
    compare.PAGE,
    data.PAGE,
    refresh.PAGE,
    studies.PAGE,
    importing.PAGE,
)
ASSETS = Path(__file__).resolve().parent.parent / "assets"


def create_app(scope: Scope, *, local_host: str | None, record_url: str = "") -> Flask:
    """`local_host` is the loopback address being served; None lets any Host in, for public data only."""
    server = Flask(__name__, static_folder=None)
    security.guard(server, [page.path for page in PAGES], local_host, manages=scope.manages)
    context.attach(server, scope, record_url)
    scope.uploads()  # removes those that were abandoned
    cache.attach(server, scope.workspace)
    server.register_blueprint(_bootstrap())
    server.register_blueprint(transfers.routes)
    server.register_blueprint(downloads.routes)
    server.add_url_rule("/health", "health", lambda: {"status": "ok"})

    dash = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        title="Riskmap",
        update_title=None,
        index_string=INDEX,
        assets_folder=str(ASSETS),
        external_stylesheets=[
            "/bootstrap/css/bootstrap.min.css",
            "/bootstrap/css/font/bootstrap-icons.min.css",
        ],
        suppress_callback_exceptions=True,
        on_error=notices.on_error,
        add_log_handler=False,
        # Named, because an environment variable could otherwise change each of them.
        enable_mcp=False,
        shared_storage=None,
        assets_external_path="",
    )
    dash.layout = shell()
    router.register(dash, PAGES, welcome=importing.PAGE)
    registers: list[Callable[[Dash], None] | None] = [
        cohort_bar.register,
        chosen_patient.register,
        people_list.register,
        slider.register,
        widen_dialog.register,
        training.register,
    ]
    for register in filter(None, [*registers, *(page.register for page in PAGES)]):
        register(dash)
    security.add_headers(server, dash.csp_hashes())
    threading.Thread(target=load_kernels, daemon=True).start()
    return server


def create_demo(
    progress: Progress = lambda _share, _message: None, *, local_host: str | None = None
) -> Flask:
    """The bundled studies, in a workspace of their own, for a viewer who can see nothing else in it."""
    workspace = Workspace(Settings().demo_workspace, create=True)
    train_examples(Scope(workspace), progress)
    visitor = Viewer(studies=tuple(example.name for example in EXAMPLES))
    return create_app(
        Scope(workspace, visitor, Actor(name="A visitor", rights=frozenset())), local_host=local_host
    )


def _bootstrap() -> Blueprint:
    """Bootstrap and its icons from the bootstrap-flask package, since a CDN would learn of every visit."""
    package = find_spec("flask_bootstrap")
    assert package is not None
    folder = Path(str(package.origin)).with_name("static") / "bootstrap5"
    return Blueprint("bootstrap", __name__, static_folder=folder, static_url_path="/bootstrap")
