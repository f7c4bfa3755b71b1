"""A stored study back at review, so that a choice can be changed without finding the file again."""

import numpy as np
import pandas as pd

from core.data.columns import Column, Kind, Role
from core.data.exporting import write_table
from core.importing.choices import Choices
from core.importing.outcome import classes_of
from core.workspace.scope import Scope
from core.workspace.study import Study
from core.workspace.uploads import Plan, Upload


def as_stored(study: Study) -> tuple[pd.DataFrame, Choices]:
    """What would make the study again. Its rows stand in for the file, so what was made missing stays so."""
    schema, frame, choices = study.schema, study.rows.frame, study.choices
    outcome = schema.outcome
    formulas = {column.name: column.formula for column in schema.columns if column.formula}
    made = list(formulas)
    if outcome.source and _cuts_again(study):
        made.append(outcome.column)
    else:
        choices = choices.with_outcome(outcome.column)
        if outcome.source:
            choices = choices.with_column(outcome.source, role=Role.IGNORED)
    choices = choices.but(
        positive=choices.positive if outcome.column in made else outcome.positive,
        negatives_callable=outcome.negatives_callable,
        constructed=formulas,
        eligibility=schema.eligibility,
        first_rows=schema.first_rows,
    )
    for column in schema.columns:
        if column.name != outcome.column or column.name not in made:
            choices = _described(choices, column)
    return frame.drop(columns=made), choices


def revise(scope: Scope, study: Study) -> Upload:
    frame, choices = as_stored(study)
    upload = scope.start_upload(
        Plan(choices=choices, name=study.record.title, into=study.record.id, extracted=study.version.day)
    )
    with study.workspace.draft() as folder:
        rows = folder / "rows.parquet"
        write_table(frame, rows)
        size = rows.stat().st_size
        file = upload.add_file(f"Rows of version {study.version.number}.parquet", size)
        with rows.open("rb") as stored:
            upload.receive(file.id, 0, stored, size)
    return upload


def _cuts_again(study: Study) -> bool:
    """Whether the numbers give the stored classes: `>60` is kept as 60, and a cohort has its own median."""
    values, choices = study.rows.frame[str(study.schema.outcome.source)].to_numpy(), study.choices
    return bool(choices.cuts) and np.array_equal(classes_of(values, None, choices)[1], study.rows.classes)


def _described(choices: Choices, column: Column) -> Choices:
    """With what only the first file knew, such as SPSS's labels."""
    choices = choices.with_column(column.name, label=column.label, unit=column.unit)
    if column.kind is not Kind.CATEGORY:
        return choices
    return choices.with_column(
        column.name, kind=Kind.CATEGORY, order=column.levels if column.ordered else None
    )
