"""The one selection of people that every view shares."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from core.base import Frozen
from core.data.conditions import Criterion
from core.errors import UserError

MAX_CONDITIONS = 50
MAX_CORNERS = 5_000
MAX_IDS = 200_000

Projection = Literal["pca", "lda"]
MAP_NAMES = {"pca": "PC1 × PC2", "lda": "PC1 × LD"}
IdUse = Literal["only", "included", "excluded"]
Part = Literal["region"] | IdUse
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6), AfterValidator(lambda value: round(value, 6))]


class Region(Frozen):
    """A polygon drawn on a named projection."""

    projection: Projection
    corners: Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=3, max_length=MAX_CORNERS)]


class Cohort(Frozen):
    """Those who meet the conditions, the region and `only`; plus `included`, less `excluded`."""

    conditions: tuple[Criterion, ...] = ()
    region: Region | None = None
    only: tuple[str, ...] = ()
    included: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    suggested: tuple[Criterion, ...] = ()
    """Those of the conditions that were picked by looking at outcomes."""

    @property
    def saw_outcome(self) -> bool:
        """Whether everyone's outcomes shaped the selection, so that none are left to confirm a rule."""
        return bool(self.suggested) or (self.region is not None and self.region.projection == "lda")

    def narrowed(self, conditions: Iterable[Criterion], *, suggested: bool = False) -> "Cohort":
        new = tuple(c for c in dict.fromkeys(conditions) if c not in self.conditions)
        if len(self.conditions) + len(new) > MAX_CONDITIONS:
            raise UserError(f"A cohort can have {MAX_CONDITIONS} conditions. Remove one first.")
        seen = self.suggested + new if suggested else self.suggested
        return self.model_copy(update={"conditions": self.conditions + new, "suggested": seen})

    def without(self, part: "Criterion | Part") -> "Cohort":
        if isinstance(part, str):
            return self.model_copy(update={part: getattr(EVERYONE, part)})
        kept = {
            name: tuple(c for c in getattr(self, name) if c != part) for name in ("conditions", "suggested")
        }
        return self.model_copy(update=kept)

    def with_ids(self, use: IdUse, ids: Iterable[str]) -> "Cohort":
        """With these added to one of the lists."""
        listed = tuple(sorted({*getattr(self, use), *ids}))
        if len(listed) > MAX_IDS:
            raise UserError(f"A list can hold {MAX_IDS:,} ids. For more, add a column to the file.")
        return self.model_copy(update={use: listed})


EVERYONE = Cohort()
