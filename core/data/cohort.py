"""The one selection of people that every view shares."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from core.base import Frozen
from core.data.conditions import Criterion
from core.errors import UserError

MAX_CONDITIONS = 50
MAX_CORNERS = 5_000
MAX_IDS = 200_000
MAX_WEIGHT = 4
MAX_ZOOM = 256
MAX_DEPTH = 6
"""Of cohorts that are made from cohorts, by widening or by a lasso on a refitted map."""

Projection = Literal["pca", "lda", "lda2", "umap"]
MAP_NAMES: dict[Projection, str] = {
    "pca": "PC1 × PC2",
    "lda": "PC1 × LD",
    "lda2": "LD1 × LD2",
    "umap": "UMAP",
}
IdUse = Literal["only", "included", "excluded"]
Part = Literal["widened", "region"] | IdUse
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


class Design(Frozen):
    """How a map is made."""

    projection: Projection = "pca"
    factors: tuple[tuple[str, Annotated[float, Field(gt=0, le=MAX_WEIGHT)]], ...] = ()
    """Each column with its weight. With none, the predictors at a weight of one."""
    fitted_on: "Cohort | None" = None
    """Who sets the axes, if not everyone. Everyone is placed on them."""
    practices: tuple[str, ...] | None = None
    """What whoever chose that cohort could see. A map fitted on a few people would tell of them."""


class Lens(Frozen):
    """The part of a map that fills its circle. The centre is in radii of the whole map."""

    x: Annotated[float, Field(ge=-1, le=1)] = 0
    y: Annotated[float, Field(ge=-1, le=1)] = 0
    zoom: Annotated[float, Field(ge=1, le=MAX_ZOOM)] = 1


class Region(Design):
    """A polygon drawn on a map."""

    corners: Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=3, max_length=MAX_CORNERS)]
    lens: Lens = Lens()
    """It takes nobody who was out of view."""
    version: int | None = None
    """That it was drawn on. The map of another version may be mirrored, or quite unlike."""
    outcomes_shown: bool = False

    @property
    def design(self) -> Design:
        return Design(**{name: getattr(self, name) for name in Design.model_fields})

    @property
    def saw_outcome(self) -> bool:
        refitted = self.fitted_on is not None and self.fitted_on.saw_outcome
        return self.outcomes_shown or self.projection in ("lda", "lda2") or refitted


class Widening(Frozen):
    """A cohort, and the `by` people outside it who are most like somebody in it."""

    cohort: "Cohort"
    by: Annotated[int, Field(ge=1)]


class Cohort(Frozen):
    """Those in `widened` who meet the conditions, the region and `only`; plus `included`, less `excluded`."""

    widened: Widening | None = None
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
        parts = (self.region, self.widened and self.widened.cohort)
        return bool(self.suggested) or any(part.saw_outcome for part in parts if part)

    @property
    def depth(self) -> int:
        sources = (self.widened and self.widened.cohort, self.region and self.region.fitted_on)
        return 1 + max((source.depth for source in sources if source), default=0)

    def widened_by(self, count: int) -> "Cohort":
        """Ids that were left out stay out."""
        earlier = self.widened
        if earlier and self == Cohort(widened=earlier, excluded=earlier.cohort.excluded):
            return earlier.cohort.widened_by(earlier.by + count)
        return Cohort(widened=Widening(cohort=self, by=count), excluded=self.excluded)

    def narrowed(self, conditions: Iterable[Criterion], *, suggested: bool = False) -> "Cohort":
        new = tuple(c for c in dict.fromkeys(conditions) if c not in self.conditions)
        if len(self.conditions) + len(new) > MAX_CONDITIONS:
            raise UserError(f"A cohort can have {MAX_CONDITIONS} conditions. Remove one first.")
        seen = self.suggested + new if suggested else self.suggested
        return self.model_copy(update={"conditions": self.conditions + new, "suggested": seen})

    def without(self, part: "Criterion | Part") -> "Cohort":
        if part == "excluded" and self.widened:
            widened = Widening(cohort=self.widened.cohort.without(part), by=self.widened.by)
            return self.model_copy(update={"widened": widened, "excluded": ()})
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
WHOLE = Lens()
