"""Patterns and single values as evidence for a class. No attribute of a person is counted twice."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.base import Floats, Mask
from core.data.bitsets import Bits, count, unpack
from core.data.columns import Column
from core.patterns.attributes import Holders, Value, attribute_values
from core.patterns.counting import LEAST_COUNT, adjusted_residual
from core.patterns.discovery import Members, discover


@dataclass(frozen=True)
class Voter:
    members: Members
    weight: float
    """The weight of evidence, in log-odds."""


def voters(holders: Holders, patterns: Iterable[Members], hit: Bits, labelled: Bits) -> list[Voter]:
    """In the order in which they are heard: the longest first, then the most closely tied to the class."""
    people, cases, ranked = count(labelled), count(hit), []
    share = cases / people
    for members in [*patterns, *((value,) for value in range(holders.features))]:
        cover = holders.cover(members) & labelled
        covered, hits = count(cover), count(cover & hit)
        if covered >= LEAST_COUNT:
            weight = math.log((hits + share) / (covered - hits + 1 - share) * (1 - share) / share)
            tie = abs(adjusted_residual(hits, covered, cases, people))
            ranked.append((-len(members), -tie, members, weight))
    return [Voter(members, weight) for *_, members, weight in sorted(ranked)]


def heard(matches: Iterable[tuple[Bits, Sequence[object]]]) -> Iterator[Bits]:
    """Given who matches each voter in order, and its attributes: for whom it counts."""
    used: dict[object, Bits] = defaultdict(lambda: np.zeros(1, dtype=np.uint64))
    for cover, attributes in matches:
        for attribute in attributes:
            cover = cover & ~used[attribute]
        for attribute in attributes:
            used[attribute] = used[attribute] | cover
        yield cover


@dataclass(frozen=True)
class PatternClassifier:
    values: list[Value]
    voters: list[Voter]

    @classmethod
    def fit(cls, X: Floats, y: Mask, columns: Sequence[Column], strength: float) -> Self:
        values = attribute_values(X, columns)
        holders = Holders.of(values, X, (~y, y))
        patterns = discover(holders, strength).patterns
        return cls(values, voters(holders, patterns, holders.bits[-1], holders.everyone))

    def score(self, X: Floats) -> Floats:
        """The sum of the weights that count. It is a score, not a probability."""
        holders, total = Holders.of(self.values, X), np.zeros(len(X))
        matches = (
            (holders.cover(v.members), holders.attribute[list(v.members)].tolist()) for v in self.voters
        )
        for voter, counts in zip(self.voters, heard(matches), strict=True):
            if counts.any():
                total += voter.weight * unpack(counts, len(X))
        return total
