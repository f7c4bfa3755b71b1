"""Who has which tests, and so which groups of them are frequent and can have a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from core import phrasing
from core.analysis.selection import members
from core.base import Floats, Frozen, Ints, Mask
from core.data.bitsets import Bits, count, pack, unpack
from core.data.cohort import EVERYONE, Cohort
from core.labs.eclat import Group, having, largest, smallest_first
from core.labs.training import TEST, VALIDATION, parts
from core.workspace.study import Study

MAX_GROUPS = 600
USUAL_SETS = 40
"""Where there are more groups than that, the sets of tests that people most often have are listed too."""
LEAST_IN_CLASS, LEAST_HELD_OUT = 50, 2


class Query(Frozen):
    tests: tuple[str, ...]
    """Columns, in the schema's order, so that renaming a test changes no model."""
    cohort: Cohort = EVERYONE
    min_support: Annotated[float, Field(gt=0, le=1)] = 0.05
    depth: Annotated[int, Field(ge=1, le=10)] | None = None

    @classmethod
    def of(cls, study: Study, names: Iterable[str], **settings: object) -> "Query":
        wanted = set(names)
        return cls.model_validate(
            {"tests": [c.name for c in study.schema.columns if c.name in wanted], **settings}
        )


@dataclass(frozen=True)
class Holdings:
    """Bits are over `study.people`."""

    query: Query
    values: list[Floats]
    holders: list[Bits]
    """Those of the cohort who have each test."""
    everyone: Bits
    case: Mask
    part: Ints
    """-1 where the outcome is not known."""

    def group(self, names: Iterable[str]) -> Group:
        return tuple(sorted(self.query.tests.index(name) for name in set(names)))

    def names(self, group: Group) -> tuple[str, ...]:
        return tuple(self.query.tests[test] for test in group)

    def having(self, group: Group) -> Bits:
        return having(self.holders, group, self.everyone)

    def rows(self, people: Bits) -> Ints:
        return np.flatnonzero(unpack(people, len(self.case)))

    def matrix(self, group: Group, rows: Ints) -> Floats:
        return np.column_stack([self.values[test][rows] for test in group])

    @cached_property
    def size(self) -> int:
        return count(self.everyone)

    @cached_property
    def labelled(self) -> Bits:
        return pack(self.part >= 0)

    @cached_property
    def cases(self) -> Bits:
        return pack(self.case)

    def is_frequent(self, people: Bits) -> bool:
        return bool(self.size) and count(people) / self.size >= self.query.min_support

    def lack(self, people: Bits) -> str:
        """Why these people can have no model, if they cannot."""
        if not self.is_frequent(people):
            return f"Under {phrasing.threshold(self.query.min_support)} of people have all these tests."
        for what, side in (("case", self.cases), ("non-case", self.labelled & ~self.cases)):
            if (found := count(people & side)) < LEAST_IN_CLASS:
                return f"Too few for a model: {phrasing.counted(found, what)}, and it needs {LEAST_IN_CLASS}."
            if min(count(people & side & held) for held in self._held_out) < LEAST_HELD_OUT:
                return f"Too few {what}s fell among the people who are held out to check a model."
        return ""

    def largest(self, among: Sequence[int], required: Group = ()) -> Group:
        """With a model. It is empty where there is none."""
        if self.lack(start := self.having(required)):
            return ()
        commonest = sorted(among, key=lambda test: -count(self.holders[test]))
        return tuple(
            sorted((*required, *largest(self.holders, lambda p: not self.lack(p), commonest, start)))
        )

    @cached_property
    def listed(self) -> tuple[list[Group], bool]:
        """The frequent groups, and whether that is all of them."""
        groups, whole = smallest_first(self.holders, self.is_frequent, MAX_GROUPS)
        return (groups, True) if whole else (list(dict.fromkeys([*self._usual_sets(), *groups])), False)

    @property
    def sentence(self) -> str:
        (groups, whole), share = self.listed, phrasing.threshold(self.query.min_support)
        if not count(self.everyone & self.labelled):
            return "Nobody in this cohort has a known outcome." if self.size else "Nobody is in this cohort."
        whom = f"that at least {share} of the {phrasing.people(self.size)} have"
        if whole:
            return (
                f"There {'is' if len(groups) == 1 else 'are'} "
                f"{phrasing.counted(len(groups), 'group')} of tests {whom}."
            )
        return (
            f"There are over {MAX_GROUPS} groups of tests {whom}. "
            f"Listed are {len(groups):,}: those with the fewest "
            "tests, and the sets that people most often have. Any other is trained when you choose its tests."
        )

    def _usual_sets(self) -> list[Group]:
        some = self.rows(self.everyone)[:: 1 + self.size // 50_000]
        has = pd.DataFrame(~np.isnan(self.matrix(tuple(range(len(self.holders))), some)))
        sets = (tuple(np.flatnonzero(row).tolist()) for row in has.value_counts().index[:USUAL_SETS])
        return [group for group in sets if group and self.is_frequent(self.having(group))]

    @cached_property
    def _held_out(self) -> tuple[Bits, Bits]:
        return pack(self.part == TEST), pack(self.part == VALIDATION)


def holdings(study: Study, query: Query) -> Holdings:
    def compute() -> Holdings:
        inside, (values, part) = members(study, query.cohort), _columns(study, query.tests)
        holders = [pack(inside & ~np.isnan(column)) for column in values]
        return Holdings(query, values, holders, pack(inside), study.people.case, part)

    return study.remember(("holdings", query), compute)


def _columns(study: Study, names: tuple[str, ...]) -> tuple[list[Floats], Ints]:
    def compute() -> tuple[list[Floats], Ints]:
        people = study.people
        part = np.full(len(people), -1, dtype=np.int8)
        if people.labelled.any():
            part[people.labelled] = parts(people.case[people.labelled], people.kin[people.labelled])
        return [people.matrix([study.schema.column(name)])[:, 0] for name in names], part

    return study.remember(("tests", names), compute)
