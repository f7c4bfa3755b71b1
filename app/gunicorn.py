"""gunicorn's settings for a team's server: gunicorn -c python:app.gunicorn"""

import os
import sys
from importlib import import_module
from typing import Any

from core.errors import UserError

CORES = import_module("joblib").cpu_count()  # it loads numpy, which must come after `core`

wsgi_app = "app.factory:create_server()"
bind = "127.0.0.1:8050"
workers = min(4, CORES)
threads = 8
timeout = 120
control_socket_disable = True

# Training leaves a core to people's requests, and no library's idle threads spin on one.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OMP_NUM_THREADS", str(max(1, CORES - 1)))


def on_starting(arbiter: Any) -> None:
    """Imported once, so that a worker that dies is back in a moment. Nothing is run, as a fork would hang."""
    for module in ("app.factory", "core.models.scorer"):
        import_module(module)
    try:
        _check([address[0] for address in arbiter.cfg.address if isinstance(address, tuple)])
    except UserError as error:
        sys.exit(f"Error: {error}")


def _check(hosts: list[str]) -> None:
    """What would stop each worker with a traceback, and what only gunicorn knows: where it listens."""
    from app.access.team import require_account
    from app.access.transport import require_encryption
    from app.record_link import checked_template
    from app.settings import Settings
    from core.workspace.folder import Workspace

    settings = Settings.read()
    checked_template(settings.record_url)
    workspace = Workspace(settings.workspace, create=True)
    require_account(workspace)
    workspace.database.engine.dispose()  # a connection must not cross a fork
    for host in hosts:
        require_encryption(host, settings)
