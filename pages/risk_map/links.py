"""What the panels of the landing page tell each other."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from app.watch import Watch
from core.data.conditions import Condition
from core.errors import UserError

RULE = "chosen-rule"
"""A store that holds the chosen rule's conditions, or nothing."""
PICKED = "picked-person"
"""A store that holds the row position of the person who was clicked."""
DRAWER = "person"
PROJECTION = "map-projection"
FACTORS, FACTOR_DRAWER = "factors-open", "factors"
UMAP = Watch("umap", again="Work it out")

ChosenRule = list[dict[str, Any]]
_CONDITIONS = TypeAdapter(tuple[Condition, ...])


def rule_conditions(rule: ChosenRule | None) -> tuple[Condition, ...]:
    try:
        return _CONDITIONS.validate_python(rule or ())
    except ValidationError:
        raise UserError("The rule in this link is damaged. Clear it, below the map.") from None
