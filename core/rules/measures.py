"""How interesting a rule is, from its two-by-two table."""

from typing import Self

import numpy as np

from core.base import Frozen, Mask
from core.evaluation.rates import Rate

ZERO_CELL_CORRECTION = 0.5
MEASURES = ("coverage", "support", "confidence", "sensitivity", "lift", "wracc", "odds_ratio")


class Cover(Frozen):
    """Of `people` labelled people, `cases` are in the class. The rule covers `covered`, and `hits` of those.

    A measure is None where it has nobody to count.
    """

    people: int
    cases: int
    covered: int
    hits: int
    expected: float | None = None
    """The hits that a model predicts, where the rule is about that model."""

    @classmethod
    def count(cls, covers: Mask, hit: Mask, *, among: Mask) -> Self:
        masks = (among, among & hit, among & covers, among & covers & hit)
        people, cases, covered, hits = (int(np.count_nonzero(mask)) for mask in masks)
        return cls(people=people, cases=cases, covered=covered, hits=hits)

    @property
    def coverage(self) -> float | None:
        return _ratio(self.covered, self.people)

    @property
    def support(self) -> float | None:
        return _ratio(self.hits, self.people)

    @property
    def confidence(self) -> float | None:
        return _ratio(self.hits, self.covered)

    @property
    def sensitivity(self) -> float | None:
        return _ratio(self.hits, self.cases)

    @property
    def prevalence(self) -> float | None:
        return _ratio(self.cases, self.people)

    @property
    def lift(self) -> float | None:
        return _ratio(self.hits * self.people, self.covered * self.cases)

    @property
    def wracc(self) -> float | None:
        return _ratio(self.hits * self.people - self.covered * self.cases, self.people**2)

    @property
    def odds_ratio(self) -> float | None:
        if not (0 < self.covered < self.people and 0 < self.cases < self.people):
            return None
        missed = self.cases - self.hits
        cells = (self.hits, self.covered - self.hits, missed, self.people - self.covered - missed)
        a, b, c, d = (cell + (ZERO_CELL_CORRECTION if 0 in cells else 0) for cell in cells)
        return a * d / (b * c)

    @property
    def predicted(self) -> float | None:
        return None if self.expected is None else _ratio(self.expected, self.covered)

    @property
    def excess(self) -> float | None:
        """Hits beyond what the model predicts; negative where there are fewer."""
        return None if self.expected is None else self.hits - self.expected

    @property
    def rate(self) -> Rate:
        return Rate(count=self.hits, total=self.covered)


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
