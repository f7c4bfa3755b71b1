"""What a search for rules is asked, and what it gives back."""

import math
from typing import Annotated, Literal

from pydantic import Field

from core.base import Frozen
from core.data.conditions import Condition

EXACT_LENGTH = 3
MAX_BINS = 20

Method = Literal["hotspot", "exact"]


class Settings(Frozen):
    """The defaults are those of the Interactive Medical Miner."""

    method: Method = "hotspot"
    columns: tuple[str, ...] = ()
    """With none, every predictor."""
    min_support: Annotated[float, Field(ge=0)] = 1 / 3
    """The least number of hits in a rule: below 1, as a share of all hits."""
    min_improvement: Annotated[float, Field(ge=0)] = 0.1
    min_length: Annotated[int, Field(ge=1)] = 1
    max_length: int = 3
    """Below 1, no limit."""
    branching: Annotated[int, Field(ge=1)] = 20
    """For HotSpot."""
    bins: Annotated[int, Field(ge=2, le=MAX_BINS)] = 8
    best_by: Literal["confidence", "wracc"] = "confidence"
    """These two are for the exact search."""

    def least_hits(self, all_hits: int) -> int:
        if self.min_support < 1:
            return max(1, math.floor(self.min_support * all_hits + 0.5))
        return min(int(self.min_support), all_hits + 1)


class Found(Frozen):
    conditions: tuple[Condition, ...]
    quality: float
    """What the search ranks by, among the people it saw. For a departure, the sign is its direction."""
