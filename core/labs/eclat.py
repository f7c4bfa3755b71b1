"""Eclat (Zaki 2000): the groups of tests that many people have, from one set of people for each test."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import islice

import numpy as np

from core.data.bitsets import Bits

Group = tuple[int, ...]
"""Positions among the tests, ascending."""
Enough = Callable[[Bits], bool]
"""Whether these people are enough. If they are not, no part of them may be."""

MOST_STEPS = 20_000


def having(holders: Sequence[Bits], group: Group, everyone: Bits) -> Bits:
    return reduce(np.bitwise_and, (holders[test] for test in group), everyone)


def eclat(holders: Sequence[Bits], enough: Enough, longest: int) -> Iterator[tuple[Group, Bits]]:
    """Depth first, each group with its people."""

    def extend(prefix: Group, options: list[tuple[int, Bits]]) -> Iterator[tuple[Group, Bits]]:
        options = [(test, people) for test, people in options if enough(people)]
        for k, (test, people) in enumerate(options):
            yield (group := (*prefix, test)), people
            if len(group) < longest:
                yield from extend(group, [(other, people & theirs) for other, theirs in options[k + 1 :]])

    return extend((), list(enumerate(holders)))


def smallest_first(holders: Sequence[Bits], enough: Enough, most: int) -> tuple[list[Group], bool]:
    """Every group of up to as many tests as leaves at most `most`; and whether that is all there are."""
    found: list[Group] = []
    for longest in range(1, len(holders) + 1):
        groups = [group for group, _ in islice(eclat(holders, enough, longest), most + 1)]
        if len(groups) > most:
            return found, False
        if len(groups) == len(found):
            break
        found = groups
    return found, True


def largest(holders: Sequence[Bits], enough: Enough, among: Sequence[int], start: Bits) -> Group:
    """The most of these tests that enough of the people in `start` all have.

    By branch and bound. It takes the best so far after MOST_STEPS, so that no table can make it hang.
    """
    best: Group = ()
    steps = 0

    def grow(group: Group, people: Bits, options: Sequence[int]) -> None:
        nonlocal best, steps
        steps += len(options)
        options = [test for test in options if enough(people & holders[test])]
        best = max(best, group, key=len)
        for k, test in enumerate(options):
            if len(group) + len(options) - k <= len(best) or (steps > MOST_STEPS and k):
                return
            grow((*group, test), people & holders[test], options[k + 1 :])

    grow((), start, among)
    return tuple(sorted(best))
