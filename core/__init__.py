"""Computation and storage. Nothing here imports Dash, Flask or Plotly."""

import gc
import os

# At its default of 700, the collector takes a fifth of the time that the libraries need to import.
gc.set_threshold(20_000)

# Work is shared out among the cores in whole pieces. OpenBLAS's own threads would add little, and they spin
# while they wait for each other: on a busy machine one small decomposition then takes seconds.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# OpenMP reads this as it loads. By default a thread spins for milliseconds while it waits for another, which
# makes training twenty times slower or worse when anything else wants a core. A short spin costs nothing.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "400")
