"""What the panels of the landing page tell each other."""

from typing import Any

from core.data.conditions import Condition

RULE = "chosen-rule"
"""A store that holds the chosen rule's conditions, or nothing."""
PICKED = "picked-person"
"""A store that holds the row position of the person who was clicked."""
DRAWER = "person"

ChosenRule = list[dict[str, Any]]


def rule_conditions(rule: ChosenRule | None) -> tuple[Condition, ...]:
    return tuple(map(Condition.model_validate, rule or ()))
