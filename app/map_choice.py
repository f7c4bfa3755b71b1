"""The map's factors and whom it is fitted on, which a browser tab keeps for every page that draws it."""

from typing import Any, TypedDict

from dash import set_props

from app.components import tab_key
from core.analysis.designs import designed
from core.data.cohort import Design, Projection
from core.workspace.study import Study

ADJUSTED = "map-adjusted"
"""The id of a store that holds `Adjustments`."""
PLAIN_NAMES: dict[Projection, str] = {
    "pca": "Who is alike",
    "lda": "Who is at risk",
    "lda2": "Classes apart",
    "umap": "Neighbourhoods",
}


class Adjustment(TypedDict):
    weights: dict[str, float]
    """Of every column on the map; empty for the predictors as they are."""
    fitted_on: str | None
    """A cohort's key."""


Adjustments = dict[str, Adjustment] | None
UNADJUSTED = Adjustment(weights={}, fitted_on=None)


def adjustment_of(study: Study, adjustments: Adjustments) -> Adjustment:
    return (adjustments or {}).get(tab_key(study), UNADJUSTED)


def design_of(study: Study, projection: Projection, adjustments: Adjustments) -> Design:
    own = adjustment_of(study, adjustments)
    return designed(study, projection, own["weights"], study.cohort(own["fitted_on"]))


def adjusted(study: Study, adjustments: Adjustments, **changes: Any) -> Adjustments:
    changed: Any = {**adjustment_of(study, adjustments), **changes}
    return {**(adjustments or {}), tab_key(study): changed}


def adjust(study: Study, adjustments: Adjustments, **changes: Any) -> None:
    """From within any callback."""
    changed = adjusted(study, adjustments, **changes)
    if design_of(study, "pca", changed) != design_of(study, "pca", adjustments):
        set_props(ADJUSTED, {"data": changed})
