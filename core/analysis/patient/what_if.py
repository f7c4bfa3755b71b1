"""A person's risk under other values. It describes the model, and not what a treatment would do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.patient.dials import Dial, dial
from core.analysis.patient.inputs import Inputs
from core.analysis.patient.subject import Subject
from core.base import Floats, Mask
from core.data.columns import Column
from core.data.table import UNKNOWN
from core.errors import UserError


@dataclass(frozen=True)
class Scenario:
    subject: Subject
    inputs: Inputs
    row: Floats
    """Over `inputs.columns`."""
    edited: tuple[str, ...]
    followed: tuple[str, ...]
    """Constructed columns that were worked out again."""
    problems: Mapping[str, str]
    """By column, why a value cannot be used."""
    risk: float | None
    """None while there is a problem, or nothing at all is known of somebody new."""

    @property
    def values(self) -> Floats:
        return self.row[: self.inputs.count]

    @property
    def frame(self) -> pd.DataFrame:
        """The row as conditions test it."""

        def cells(column: Column, value: float) -> Any:
            codes = [UNKNOWN if np.isnan(value) else int(value)] if column.levels else None
            return [value] if codes is None else pd.Categorical.from_codes(codes, pd.Index(column.levels))

        columns = self.subject.study.schema.predictors
        return pd.DataFrame(
            {c.name: cells(c, value) for c, value in zip(columns, self.over(columns), strict=True)}
        )

    def over(self, columns: Sequence[Column]) -> Floats:
        """The values being tried and, where the model uses no such column, the person's own."""
        values = np.full(len(columns), np.nan)
        if self.subject.index is not None:
            values = self.subject.row.matrix(columns, float)[0]
        for j, column in enumerate(columns):
            if column.name in self.inputs.slot:
                values[j] = self.value(column)
        return values

    @property
    def cautions(self) -> list[str]:
        """Reasons to trust the risk less."""
        study, blanks = self.subject.study, int(np.isnan(self.values).sum())
        found = [f"It rests on little: {blanks:,} of {len(self.values):,} values are missing."]
        unseen = [
            f"{column.label} ({column.show_coded(value)})"
            for column, value in zip(study.scored.predictors, self.values.tolist(), strict=True)
            if not dial(study, column).has_seen(np.array(value))
        ]
        unlike = [f"Check the record. The model has seen next to nobody with: {', '.join(unseen)}."]
        return found * (2 * blanks > len(self.values)) + unlike * bool(unseen)

    def value(self, column: Column) -> float:
        return float(self.row[self.inputs.slot[column.name]])


@dataclass(frozen=True)
class Curve:
    """The person's risk at each value of a dial's grid, with their other values as they stand."""

    dial: Dial
    value: float
    risks: Floats
    seen: Mask
    """False where a constructed column would leave the range that the model has seen."""


def scenario(subject: Subject, typed: Mapping[str, str]) -> Scenario:
    """`typed` has the text of some predictors; an empty one is a blank. The rest keep their values."""
    study, inputs = subject.study, Inputs(subject.study.scored)
    own = np.full(len(inputs.columns), np.nan)
    if subject.index is not None:
        own = subject.row.matrix(inputs.columns, float)[0]
    row, edited, problems = own.copy(), [], {}
    for name, text in typed.items():
        column = study.scored.column(name)
        if (slot := inputs.slot.get(column.name, inputs.count)) >= inputs.count:
            raise UserError(f"'{column.name}' is no predictor, so it cannot change a risk.")
        knob = dial(study, column)
        try:
            # Compared as text, so that a value of seventeen digits is not edited by being shown with ten.
            if knob.text(value := knob.read(text)) != knob.text(own[slot]):
                knob.require_seen(value)
                row[slot] = value
                edited.append(column.name)
        except UserError as error:
            problems[column.name] = str(error)
    followed = [c for c in inputs.follow(row[None, :], edited) if inputs.slot[c.name] < inputs.count]
    for column in followed:
        try:
            dial(study, column).require_seen(row[inputs.slot[column.name]])
        except UserError as error:
            problems[column.name] = str(error)
    scored = not problems and (subject.index is not None or edited)
    risk = float(subject.risks(row[None, : inputs.count])[0]) if scored else None
    return Scenario(subject, inputs, row, tuple(edited), tuple(c.name for c in followed), problems, risk)


def curves(given: Scenario, columns: Sequence[Column]) -> list[Curve]:
    """Of the columns that have a grid."""
    study, inputs = given.subject.study, given.inputs
    dials = [knob for column in columns if len((knob := dial(study, column)).grid)]
    if given.risk is None or not dials:
        return []
    blocks = [inputs.varied(given.row[None, :], knob.column.name, knob.grid, given.edited) for knob in dials]
    risks = given.subject.risks(np.vstack(blocks)[:, : inputs.count])
    made = [(dial(study, c), inputs.slot[c.name]) for c in study.scored.predictors if c.formula]

    def seen(block: Floats) -> Mask:
        fine = [knob.has_seen(block[:, j]) | (block[:, j] == given.row[j]) for knob, j in made]
        return np.asarray(np.all([np.ones(len(block), dtype=bool), *fine], axis=0))

    parts = np.split(risks, np.cumsum([len(block) for block in blocks])[:-1])
    return [
        Curve(knob, given.value(knob.column), part, seen(block))
        for knob, block, part in zip(dials, blocks, parts, strict=True)
    ]
