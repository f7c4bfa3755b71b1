"""The one selection of people that every view shares."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from core.base import Frozen
from core.data.conditions import Condition
from core.errors import UserError

MAX_CONDITIONS = 50
MAX_CORNERS = 5_000

Projection = Literal["pca", "lda"]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6), AfterValidator(lambda value: round(value, 6))]


class Region(Frozen):
    """A polygon drawn on a named projection."""

    projection: Projection
    corners: Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=3, max_length=MAX_CORNERS)]


class Cohort(Frozen):
    """People who meet the conditions and lie in the region, plus `included`, less `excluded`."""

    conditions: tuple[Condition, ...] = ()
    region: Region | None = None
    included: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()

    @property
    def saw_outcome(self) -> bool:
        """Whether everyone's outcomes shaped the selection, so that none are left to confirm a rule."""
        return self.region is not None and self.region.projection == "lda"

    def narrowed(self, conditions: Iterable[Condition]) -> "Cohort":
        joined = tuple(dict.fromkeys((*self.conditions, *conditions)))
        if len(joined) > MAX_CONDITIONS:
            raise UserError(f"A cohort can have {MAX_CONDITIONS} conditions. Remove one first.")
        return self.model_copy(update={"conditions": joined})


EVERYONE = Cohort()
