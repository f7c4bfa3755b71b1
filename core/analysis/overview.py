"""What a study holds."""

from core.base import Frozen
from core.data.columns import Column
from core.workspace.study import Study


class ColumnSummary(Frozen):
    column: Column
    missing: int


class Overview(Frozen):
    rows: int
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
        earlier_rows=len(rows) - persons,
        ineligible=persons - len(people),
        people=len(people),
        labelled=int(people.labelled.sum()),
        cases=int(people.case.sum()),
        callable=int(people.callable.sum()),
        columns=tuple(
            ColumnSummary(column=column, missing=int(rows.frame[column.name].isna().sum()))
            for column in study.schema.columns
        ),
    )
