"""What a search for patterns is asked."""

import math
from typing import Annotated

from pydantic import Field

from core.base import Frozen

LEAST_RESIDUAL = 1.96
STRENGTH = 0.1


class Settings(Frozen):
    columns: tuple[str, ...] = ()
    """With none, every predictor."""
    strength: Annotated[float, Field(ge=0, le=1)] = STRENGTH
    """The least association worth a look, as a correlation. Among many people everything is significant."""


def least_residual(strength: float, people: int) -> float:
    return max(LEAST_RESIDUAL, strength * math.sqrt(people))
