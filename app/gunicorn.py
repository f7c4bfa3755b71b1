"""gunicorn's settings for a team's server: gunicorn -c python:app.gunicorn"""

import os
from importlib import import_module

wsgi_app = "app.factory:create_server()"
bind = "127.0.0.1:8050"
workers = min(4, os.cpu_count() or 1)
threads = 8
timeout = 120
control_socket_disable = True

# Training leaves a core to people's requests, and no library's idle threads spin on one.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) - 1)))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def on_starting(_arbiter: object) -> None:
    """Imported once, so that a worker that dies is back in a moment. Nothing is run, as a fork would hang."""
    for module in ("app.factory", "core.models.scorer"):
        import_module(module)
