"""What a study holds."""

import pandas as pd

from core.base import Frozen
from core.data.columns import Column, Kind
from core.workspace.study import Study


class ColumnSummary(Frozen):
    column: Column
    missing: int
    span: tuple[float, float] | None
    """A number's least and greatest value."""


class Overview(Frozen):
    rows: int
    labelled_rows: int
    case_rows: int
    earlier_rows: int
    """Rows of a person who has a later one."""
    ineligible: int
    people: int
    labelled: int
    cases: int
    callable: int
    columns: tuple[ColumnSummary, ...]


def overview(study: Study) -> Overview:
    rows, people = study.rows, study.people
    persons = int(rows.person.max(initial=-1)) + 1
    return Overview(
        rows=len(rows),
        labelled_rows=int(rows.trainable.sum()),
        case_rows=int((rows.trainable & rows.case).sum()),
        earlier_rows=len(rows) - persons,
        ineligible=persons - len(people),
        people=len(people),
        labelled=int(people.labelled.sum()),
        cases=int(people.case.sum()),
        callable=int(people.callable.sum()),
        columns=tuple(_summary(column, rows.frame[column.name]) for column in study.schema.columns),
    )


def _summary(column: Column, cells: pd.Series) -> ColumnSummary:
    missing = int(cells.isna().sum())
    measured = column.kind is Kind.NUMBER and missing < len(cells)
    return ColumnSummary(
        column=column, missing=missing, span=(cells.min(), cells.max()) if measured else None
    )
