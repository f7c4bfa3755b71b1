"""Computation and storage. Nothing here imports Dash, Flask or Plotly."""

import os

# OpenMP reads this as it loads. By default a thread spins for milliseconds while it waits for another, which
# makes training twenty times slower or worse when anything else wants a core. A short spin costs nothing.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "400")
