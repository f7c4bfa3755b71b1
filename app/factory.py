"""Builds the application. This is the only module that names the pages."""

import gc
import threading
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from dash import Dash
from flask import Blueprint, Flask

from app import cache, context, downloads, people_list, slider, transfers, widen_dialog
from app.access import transport
from app.access.guard import ALIVE, Gate, Needs, guard
from app.access.public import Public
from app.access.team import Team
from app.record_link import checked_template
from app.settings import Settings
from app.shell import account, cohort_bar, guide, notices, router, training
from app.shell import patient as chosen_patient
from app.shell.layout import index, shell
from core.base import Progress, unwatched
from core.demo.public import open_demo
from core.rules.hotspot import load_kernels
from core.workspace import memory
from core.workspace.folder import Workspace
from core.workspace.uploads import waiting
from pages import (
    accounts,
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
    accounts.PAGE,
)
ASSETS = Path(__file__).resolve().parent.parent / "assets"
MEMORY_MB = {"team": 2_048, "demo": 48}


def create_server(workspace: Workspace | None = None, *, local_host: str | None = None) -> Flask:
    """The team's workspace. Unless `local_host` names the loopback address served, it needs an account."""
    settings = Settings.read()
    checked_template(settings.record_url)
    memory.limit_to(2**20 * (settings.memory_mb or MEMORY_MB["team"]))
    gate = Team(workspace or Workspace(settings.workspace, create=True), settings, local_host)
    return create_app(gate, settings, proxies=int(bool(settings.public_url)))


def create_demo(progress: Progress = unwatched, *, local_host: str | None = None) -> Flask:
    """The bundled studies, in a workspace of their own, with a sandbox for each visitor."""
    settings = Settings.read()
    memory.limit_to(2**20 * (settings.memory_mb or MEMORY_MB["demo"]))
    gate = Public(open_demo(settings.demo_workspace, progress), local_host)
    # A platform that runs a Procfile has a router in front of it.
    return create_app(gate, settings, proxies=int(local_host is None))


def create_app(gate: Gate, settings: Settings, *, proxies: int) -> Flask:
    """`proxies` is how many stand in front of it, unless the settings say."""
    server, workspace, prefix = Flask(__name__, static_folder=None), gate.workspace, settings.prefix
    transport.mount(
        server, settings, workspace.secret, proxies if settings.proxies is None else settings.proxies
    )
    guard(server, gate, needs := Needs({page.path: page.right for page in PAGES}))
    gate.attach(server)
    context.attach(server, workspace, settings)
    waiting(workspace)  # removes the uploads that were abandoned
    cache.attach(server, workspace, settings.redis_url.get_secret_value())
    for routes in (_bootstrap(), transfers.routes, downloads.routes):
        server.register_blueprint(routes)
    for path in ("/health", ALIVE):
        server.add_url_rule(path, path, lambda: {"status": "ok"})

    dash = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        title="Riskmap",
        update_title=None,
        index_string=index(prefix),
        assets_folder=str(ASSETS),
        external_stylesheets=[
            f"{prefix}/bootstrap/css/bootstrap.min.css",
            f"{prefix}/bootstrap/css/font/bootstrap-icons.min.css",
        ],
        routes_pathname_prefix="/",
        requests_pathname_prefix=f"{prefix}/",
        suppress_callback_exceptions=True,
        on_error=notices.on_error,
        add_log_handler=False,
        # Named, because an environment variable could otherwise change each of them.
        enable_mcp=False,
        shared_storage=None,
        assets_external_path="",
    )
    dash.layout = shell(prefix, public=workspace.public)
    router.register(dash, PAGES, welcome=importing.PAGE)
    shared: list[Callable[[Dash], None]] = [
        account.register,
        cohort_bar.register,
        chosen_patient.register,
        people_list.register,
        slider.register,
        widen_dialog.register,
        training.register,
        *[guide.register] * workspace.public,
    ]
    for register in shared:
        register(dash)
    for page in PAGES:
        before = set(dash.callback_map)
        if page.register:
            page.register(dash)
        if page.right:
            needs.callbacks |= dict.fromkeys(set(dash.callback_map) - before, page.right)
    transport.add_headers(server, settings, dash.csp_hashes())
    server.extensions["dash"] = dash
    threading.Thread(target=load_kernels, daemon=True).start()
    gc.freeze()  # or each full collection would stop every request while it walks the libraries
    return server


def _bootstrap() -> Blueprint:
    """Bootstrap and its icons from the bootstrap-flask package, since a CDN would learn of every visit."""
    package = find_spec("flask_bootstrap")
    assert package is not None
    folder = Path(str(package.origin)).with_name("static") / "bootstrap5"
    return Blueprint("bootstrap", __name__, static_folder=folder, static_url_path="/bootstrap")
