"""One person: their risk, their values and what the model made of each."""

import numpy as np
import pandas as pd

from core.analysis.risks import active_model, risks
from core.base import Frozen
from core.data.columns import Column, Kind, Role
from core.errors import UserError
from core.workspace.study import Study


class Fact(Frozen):
    label: str
    value: str | None


class Reason(Fact):
    log_odds: float
    """How far this value moves the risk from an average person's."""


class Person(Frozen):
    id: str
    risk: float
    outcome: Fact
    callable: bool
    reasons: tuple[Reason, ...]
    """Every predictor, from the one that raises the risk most to the one that lowers it most."""
    details: tuple[Fact, ...]


def person(study: Study, position: int) -> Person:
    """The person whose row has this position in the extract."""
    people, schema = study.people, study.schema
    index = int(np.searchsorted(people.positions, position))
    if index == len(people) or people.positions[index] != position:
        raise UserError("That person is not in this study.")
    one = people.take(np.array([index]))
    risk = float(risks(study)[index])
    pushes = active_model(study).contributions(one)[0].tolist()
    reasons = (
        Reason(**_fact(column, one.frame).model_dump(), log_odds=push)
        for column, push in zip(schema.predictors, pushes, strict=True)
    )
    return Person(
        id=one.ids.iloc[0],
        risk=risk,
        outcome=_fact(schema.outcome_column, one.frame),
        callable=bool(one.callable[0]),
        reasons=tuple(sorted(reasons, key=lambda reason: -reason.log_odds)),
        details=tuple(
            _fact(c, one.frame)
            for c in schema.having(Role.PRACTICE, Role.INDEX_DATE, Role.SCORE, Role.CONTACT)
        ),
    )


def _fact(column: Column, frame: pd.DataFrame) -> Fact:
    value = frame[column.name].iloc[0]
    if pd.isna(value):
        return Fact(label=column.label, value=None)
    return Fact(
        label=column.label, value=f"{value:%Y-%m-%d}" if column.kind is Kind.DATE else column.show(value)
    )
