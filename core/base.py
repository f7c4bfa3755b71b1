"""Types that every part of core shares."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Mask = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Dates = NDArray[np.datetime64]

Progress = Callable[[float, str], None]
"""Told the share of the work that is done and what comes next. It may raise to stop the work."""


def unwatched(_share: float, _message: str) -> None:
    """The progress of work that nobody watches."""


class Frozen(BaseModel):
    """An immutable value that is stored and cached as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Live(Frozen):
    """A result that counts who is left to call, and so is out of date once the call list changes."""
