"""Which of a study's columns are lab tests, and what they are called."""

import hashlib
from collections.abc import Sequence

import pandas as pd
from sqlalchemy import select

from core.base import Frozen
from core.data.columns import Column, Kind, Role
from core.errors import UserError
from core.importing.values import MAX_LABEL
from core.labs.catalogue import OTHER, category_of, known
from core.workspace.actor import Right
from core.workspace.records import LabTestRecord
from core.workspace.study import Study


class LabTest(Frozen):
    column: str
    name: str
    unit: str
    category: str
    used: bool = True
    """Whether it is offered as a test."""

    def show(self, value: float) -> str:
        return str(
            Column(name="", label="", kind=Kind.NUMBER, role=Role.PREDICTOR, unit=self.unit).show_coded(value)
        )


def candidates(study: Study) -> list[LabTest]:
    """Every number that could be a test, by category. One that was left out may give the outcome away."""
    said = records(study)
    columns = (c for c in study.schema.having(Role.PREDICTOR, Role.GROUP) if c.kind is Kind.NUMBER)
    found = [_described(study, column, said.get(column.name)) for column in columns]
    return sorted(
        found, key=lambda test: (test.category == OTHER, test.category.casefold(), test.name.casefold())
    )


def lab_tests(study: Study, names: Sequence[str] = ()) -> list[LabTest]:
    """Those that are named, by their column or their full name; or else those in use."""
    every = candidates(study)
    if not names:
        return [test for test in every if test.used]
    chosen = {}
    for name in names:
        spelled = [test.column for test in every if test.name.casefold() == name.casefold()]
        column = study.schema.column(spelled[0] if len(spelled) == 1 else name)
        if column.kind is not Kind.NUMBER or column.name == study.schema.outcome.source:
            raise UserError(f"'{column.name}' cannot be a test: a test is a number, and is not the outcome.")
        chosen[column.name] = _described(study, column, records(study).get(column.name))
    return list(chosen.values())


def describe(study: Study, tests: Sequence[LabTest], *, summarised: bool = False) -> None:
    """Keeps what is said of each, for every version of the study."""
    study.actor.require(Right.MANAGE)
    for test in tests:
        if not test.name.strip() or max(map(len, (test.name, test.unit, test.category))) > MAX_LABEL:
            raise UserError(
                f"'{test.column}' needs a name; and a name, unit or category has up to {MAX_LABEL} letters."
            )
    before = records(study)
    with study.workspace.write() as session:
        for test in tests:
            made = before[test.column].summarised if test.column in before else ""
            texts = {
                "name": test.name.strip(),
                "unit": test.unit.strip(),
                "category": test.category.strip() or OTHER,
            }
            session.merge(
                LabTestRecord(
                    study_id=study.record.id,
                    column=test.column,
                    used=test.used,
                    summarised=_values_key(study, test.column) if summarised else made,
                    **texts,
                )
            )


def records(study: Study) -> dict[str, LabTestRecord]:
    with study.workspace.read() as session:
        return {
            r.column: r for r in session.scalars(select(LabTestRecord).filter_by(study_id=study.record.id))
        }


def from_long_tables(study: Study) -> list[str]:
    """The columns that were made from results, and have not since been imported or changed."""
    held = study.rows.frame
    made = (r for r in records(study).values() if r.summarised and r.column in held)
    return [record.column for record in made if record.summarised == _values_key(study, record.column)]


def _values_key(study: Study, name: str) -> str:
    return hashlib.sha256(pd.util.hash_pandas_object(study.rows.frame[name]).to_numpy().tobytes()).hexdigest()


def _described(study: Study, column: Column, said: LabTestRecord | None) -> LabTest:
    if said:
        return LabTest(
            column=column.name, name=said.name, unit=said.unit, category=said.category, used=said.used
        )
    if test := known(column.name) or known(column.label):
        medians: dict[str, float] = study.whole.remember("medians", dict)
        if column.name not in medians:
            medians[column.name] = float(study.whole.rows.frame[column.name].median())
        unit = column.unit or test.unit(medians[column.name])
        return LabTest(column=column.name, name=test.name, unit=unit, category=test.category)
    return LabTest(
        column=column.name, name=column.label, unit=column.unit, category=category_of(column.name), used=False
    )
