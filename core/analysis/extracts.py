"""A study's rows on their way out: to a file, or to a study of their own."""

import pandas as pd

from core.analysis.selection import describe, member_rows
from core.data.cohort import EVERYONE, Cohort
from core.data.columns import Role
from core.data.table import Table
from core.errors import UserError
from core.workspace.scope import Scope
from core.workspace.study import Study


def rows_of(study: Study, cohort: Cohort) -> pd.DataFrame:
    """Every row of the cohort's people, as stored. For everyone, the ineligible are there too."""
    frame = study.rows.frame
    return frame if cohort == EVERYONE else frame[member_rows(study, cohort)]


def study_of_cohort(scope: Scope, study: Study, cohort: Cohort, name: str) -> Study:
    """A copy of the cohort's rows, which gets a model, a map and rules of its own."""
    if scope.has(name):
        raise UserError(f"There is already a study '{name}'. Choose another name.")
    frame = rows_of(study, cohort)
    if frame.empty or cohort == EVERYONE:
        raise UserError(f"This cohort is {'empty' if frame.empty else 'everyone'}. Change its filters first.")
    columns = []
    for column in study.schema.columns:
        cells = frame[column.name]
        first = cells.iloc[0]
        if column.role is Role.PREDICTOR and (
            cells.isna().all() if pd.isna(first) else (cells == first).all()
        ):
            column = column.model_copy(
                update={"role": Role.IGNORED, "group": False, "note": "It is the same for everyone."}
            )
        columns.append(column)
    schema = study.schema.model_copy(update={"columns": tuple(columns)})
    if not schema.predictors:
        raise UserError("These people are alike in every predictor, so there is nothing to learn from.")
    origin = f"From version {study.version.number} of '{study.record.title}': {describe(study, cohort)}."
    return scope.add_version(
        name,
        Table.of(schema, frame),
        source=study.version.source,
        choices=study.choices,
        about=f"{origin} {study.record.about}".strip(),
    )
