"""What a study holds."""

import pandas as pd

from core.base import Frozen
from core.data.columns import Column, Kind
from core.data.headcount import Headcount
from core.workspace.study import Study


class ColumnSummary(Frozen):
    column: Column
    missing: int
    span: tuple[float, float] | None
    """A number's least and greatest value."""


class Overview(Headcount):
    columns: tuple[ColumnSummary, ...]


def overview(study: Study) -> Overview:
    rows = study.rows
    columns = tuple(summary(column, rows.frame[column.name]) for column in study.schema.columns)
    return Overview(**dict(Headcount.of(rows)), columns=columns)


def summary(column: Column, cells: pd.Series) -> ColumnSummary:
    missing = int(cells.isna().sum())
    measured = column.kind is Kind.NUMBER and missing < len(cells)
    return ColumnSummary(
        column=column, missing=missing, span=(cells.min(), cells.max()) if measured else None
    )
