"""How a table's rows become the people of a study."""

import numpy as np

from core.base import Frozen, Mask
from core.data.columns import Role
from core.data.table import LEAST_IN_CLASS, Table

FIRST_ROWS = 50_000


class Headcount(Frozen):
    rows: int
    labelled_rows: int
    case_rows: int
    other_rows: int
    """Rows of a person for whom another speaks."""
    ineligible: int
    people: int
    labelled: int
    cases: int
    other_cases: int
    """People who are a case only in such a row."""
    callable: int
    classes: tuple[int, ...]
    """People in each of the outcome's classes."""
    repeated: float
    """Where there are no ids: the share of the first rows that repeat an earlier one in every column."""

    @property
    def enough_to_learn(self) -> bool:
        return min(self.case_rows, self.labelled_rows - self.case_rows) >= LEAST_IN_CLASS

    @classmethod
    def of(cls, rows: Table) -> "Headcount":
        def among_people(mask: Mask) -> int:
            return int(np.count_nonzero(rows.speaks & mask))

        persons, people = int(rows.person.max(initial=-1)) + 1, int(rows.speaks.sum())
        return cls(
            rows=len(rows),
            labelled_rows=int(rows.trainable.sum()),
            case_rows=int((rows.trainable & rows.case).sum()),
            other_rows=len(rows) - persons,
            repeated=0
            if rows.schema.having(Role.ID) or not len(rows)
            else rows.frame.head(FIRST_ROWS).duplicated().mean(),
            ineligible=persons - people,
            people=people,
            labelled=among_people(rows.labelled),
            cases=among_people(rows.case),
            other_cases=among_people(rows.ever(rows.case) & ~rows.case) if persons < len(rows) else 0,
            callable=among_people(rows.callable),
            classes=tuple(
                among_people(rows.classes == k) for k in range(len(rows.schema.outcome_column.levels))
            ),
        )
