"""A short list of rules that each say something different."""

from collections.abc import Iterable, Sequence

import numpy as np

from core.data.bitsets import Bits, count
from core.data.conditions import Condition

MAX_LISTED = 10
MAX_OVERLAP = 0.6
"""Two rules say the same when this share of the people in either are in both."""


def shortlist(covers: Iterable[Bits]) -> dict[int, list[int]]:
    """Given rules from the best down: the places of those that are listed, and of those folded into each."""
    folded: dict[int, list[int]] = {}
    listed: list[Bits] = []
    sizes: list[int] = []
    for place, cover in enumerate(covers):
        size, likeness = count(cover), np.zeros(len(listed))
        for k, (other, its_size) in enumerate(zip(listed, sizes, strict=True)):
            if min(size, its_size) >= MAX_OVERLAP * max(size, its_size):
                both = count(cover & other)
                likeness[k] = both / (size + its_size - both)
        if likeness.max(initial=0) >= MAX_OVERLAP:
            list(folded.values())[likeness.argmax()].append(place)
        elif len(listed) < MAX_LISTED:
            folded[place] = []
            listed.append(cover)
            sizes.append(size)
    return folded


def tightest(conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    """Drop a bound that a later one, which a search only adds to narrow the rule, makes idle."""
    return tuple({(condition.column, condition.op): condition for condition in conditions}.values())
