"""A person's risk, their values and what the model made of each."""

from collections.abc import Sequence

import pandas as pd

from core.analysis.calls.ledger import callable_now, standing_of
from core.analysis.patient.subject import Subject
from core.analysis.risks import active_model, risks
from core.base import Floats, Frozen
from core.data.columns import Column, Role

NEGLIGIBLE = 0.02
MAIN_REASON = 0.15
"""Both in log-odds."""
MAIN_REASONS = 3


class Fact(Frozen):
    label: str
    value: str | None


class Reason(Fact):
    column: str
    log_odds: float
    """How far this value moves the risk from a typical person's."""

    @property
    def words(self) -> str:
        return f"{self.label} ({self.value or 'missing'})"


class Explanation(Frozen):
    risk: float
    start: float
    """A typical person's log-odds. With the reasons it adds up to the risk's."""
    reasons: tuple[Reason, ...]
    """Every predictor, from the one that raises the risk most to the one that lowers it most."""

    @property
    def missing(self) -> list[str]:
        return [reason.label for reason in self.reasons if reason.value is None]

    @property
    def raised_by(self) -> str:
        """`Age (68 years) and Waist (112 cm)`, or nothing."""
        return _main(self.reasons, 1)

    @property
    def sentence(self) -> str:
        up, down = self.raised_by, _main(self.reasons[::-1], -1)
        if up and down:
            return f"The risk is raised most by {up}. It is lowered most by {down}."
        if up or down:
            return f"The risk is {'raised' if up else 'lowered'} most by {up or down}."
        return "No single value moves the risk far."


class Person(Explanation):
    id: str
    position: int
    outcome: Fact
    callable: bool
    standing: str
    """Whether they can be called, in words."""
    details: tuple[Fact, ...]


def person(subject: Subject) -> Person:
    study, one, schema = subject.study, subject.row, subject.study.schema
    assert subject.index is not None
    risk = float(risks(study)[subject.index])
    study.viewed(one.ids)
    outcome = _fact(schema.outcome_column, one.frame)
    return Person(
        **dict(explain(subject, one.matrix(study.scored.predictors, float)[0], risk)),
        id=one.ids.iloc[0],
        position=subject.position,
        outcome=Fact(label=outcome.label, value=schema.class_name(outcome.value)),
        callable=bool(callable_now(study)[subject.index]),
        standing=standing_of(study, subject.index),
        details=tuple(
            _fact(c, one.frame)
            for c in schema.having(Role.PRACTICE, Role.INDEX_DATE, Role.SCORE, Role.CONTACT)
        ),
    )


def explain(subject: Subject, values: Floats, risk: float) -> Explanation:
    """`values` are the predictors' as the model takes them, and `risk` is what it gives for them."""
    model, predictors = active_model(subject.study), subject.study.scored.predictors
    *pushes, start = model.contributions(subject.fold, values[None, :].astype("float32"))[0].tolist()
    reasons = (
        Reason(column=column.name, label=column.label, value=column.show_coded(value), log_odds=push)
        for column, value, push in zip(predictors, values.tolist(), pushes, strict=True)
    )
    return Explanation(risk=risk, start=start, reasons=tuple(sorted(reasons, key=lambda r: -r.log_odds)))


def _main(reasons: Sequence[Reason], sign: int) -> str:
    words = [reason.words for reason in reasons[:MAIN_REASONS] if sign * reason.log_odds >= MAIN_REASON]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _fact(column: Column, frame: pd.DataFrame) -> Fact:
    value = frame[column.name].iloc[0]
    return Fact(label=column.label, value=None if pd.isna(value) else column.show(value))
