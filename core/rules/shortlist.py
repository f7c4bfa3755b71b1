"""A short list of rules that each say something different."""

from collections.abc import Sequence

import pandas as pd
from numpy import count_nonzero

from core.base import Mask
from core.data.conditions import Condition, all_of
from core.rules.hotspot import Found

MAX_LISTED = 10
MAX_EXAMINED = 500
MAX_OVERLAP = 0.6
"""Two rules say the same when this share of the people in either are in both."""


def shortlist(found: Sequence[Found], searched: pd.DataFrame) -> list[tuple[Condition, ...]]:
    """The most confident rules, passing over any that covers nearly the same people as a better one.

    It sees only the rows that were searched, so the held-out people stay unseen.
    """
    ranked = sorted(found, key=lambda rule: (-rule.hits / rule.covered, len(rule.conditions)))
    kept: dict[tuple[Condition, ...], Mask] = {}
    for rule in ranked[:MAX_EXAMINED]:
        covers = all_of(rule.conditions, searched)
        if all(
            count_nonzero(covers & other) < MAX_OVERLAP * count_nonzero(covers | other)
            for other in kept.values()
        ):
            kept[tightest(rule.conditions)] = covers
            if len(kept) == MAX_LISTED:
                break
    return list(kept)


def tightest(conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    """Drop a bound that a later one, which a search only adds to narrow the rule, makes idle."""
    return tuple({(condition.column, condition.op): condition for condition in conditions}.values())
