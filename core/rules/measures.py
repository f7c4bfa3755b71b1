"""How interesting a rule is, from its two-by-two table."""

from typing import Self

import numpy as np

from core.base import Frozen, Mask
from core.evaluation.rates import Rate

ZERO_CELL_CORRECTION = 0.5


class Cover(Frozen):
    """Of `people` labelled people, `cases` are cases. The rule covers `covered`, and `hits` of the cases."""

    people: int
    cases: int
    covered: int
    hits: int

    @classmethod
    def count(cls, covers: Mask, hit: Mask, *, among: Mask) -> Self:
        masks = (among, among & hit, among & covers, among & covers & hit)
        people, cases, covered, hits = (int(np.count_nonzero(mask)) for mask in masks)
        return cls(people=people, cases=cases, covered=covered, hits=hits)

    @property
    def coverage(self) -> float:
        return self.covered / self.people

    @property
    def support(self) -> float:
        return self.hits / self.people

    @property
    def confidence(self) -> float:
        return self.hits / self.covered

    @property
    def sensitivity(self) -> float:
        return self.hits / self.cases

    @property
    def lift(self) -> float:
        return self.confidence * self.people / self.cases

    @property
    def wracc(self) -> float:
        return self.coverage * (self.confidence - self.cases / self.people)

    @property
    def odds_ratio(self) -> float:
        missed = self.cases - self.hits
        cells = (self.hits, self.covered - self.hits, missed, self.people - self.covered - missed)
        a, b, c, d = (cell + (ZERO_CELL_CORRECTION if 0 in cells else 0) for cell in cells)
        return a * d / (b * c)

    @property
    def rate(self) -> Rate:
        return Rate(count=self.hits, total=self.covered)
