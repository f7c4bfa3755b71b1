"""Compiles counting loops with numba."""

import os
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

from platformdirs import user_cache_path

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile as a serial loop that releases the GIL: numba's parallel layer aborts under web threads."""
    # numba reads this on import. Its default is beside the source, which may be read-only.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("riskmap") / "numba"))
    from numba import njit

    return cast("Callable[P, R]", njit(cache=True, nogil=True)(function))
