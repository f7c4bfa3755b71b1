"""The line that decides who is listed: a threshold on a model's risks, or on an existing score."""

from typing import Annotated

import numpy as np
from pydantic import Field

from core import phrasing
from core.analysis.risks import require_model, risks
from core.analysis.thresholds import ladder
from core.base import Floats, Frozen, Mask
from core.data.columns import Column, Kind, Role, find_name
from core.errors import UserError, listing
from core.evaluation.thresholds import for_capacity
from core.screening.entries import MAX_RECALL_MONTHS, RECALL_MONTHS
from core.workspace.records import ModelRecord, PolicyRecord
from core.workspace.study import Study


class Line(Frozen):
    model: int | None = None
    """Its number. With none, there is a `score`."""
    score: str | None = None
    lower_is_riskier: bool = False
    threshold: float
    """A risk, or a value of the score."""
    recall_months: Annotated[int, Field(ge=1, le=MAX_RECALL_MONTHS)] = RECALL_MONTHS

    @property
    def words(self) -> str:
        if self.score is None:
            return f"model {self.model}, from a risk of {phrasing.threshold(self.threshold)}"
        return (
            f"{self.score} of {phrasing.number(self.threshold)} or "
            f"{'less' if self.lower_is_riskier else 'more'}"
        )

    @property
    def cut(self) -> float:
        """On what `order` gives."""
        return -self.threshold if self.lower_is_riskier else self.threshold


def line_of(study: Study, policy: PolicyRecord) -> Line:
    number = next((model.number for model in study.models() if model.id == policy.model_id), None)
    kept = {name: getattr(policy, name) for name in Line.model_fields if name != "model"}
    return Line(model=number, **kept)


def in_force(study: Study) -> Line:
    """The policy's, or else the suggested threshold on the study's model."""
    if study.policy:
        return line_of(study, study.policy)
    steps = ladder(study)
    return Line(model=require_model(study).number, threshold=steps.stops[steps.start])


def model_numbered(study: Study, number: int | None) -> ModelRecord:
    models = study.models()
    for model in models:
        if model.number == number:
            return model
    others = f" Its models are {', '.join(str(m.number) for m in models[::-1])}." if models else ""
    raise UserError(f"'{study.record.name}' has no model {number}.{others}")


def scores(study: Study) -> list[Column]:
    return [column for column in study.schema.having(Role.SCORE) if column.kind is Kind.NUMBER]


def score_named(study: Study, name: str) -> Column:
    offered = [column.name for column in scores(study)]
    if (found := find_name(name, offered)) is None:
        others = f"It has {listing(offered)}." if offered else "A column is given that role on import."
        raise UserError(f"Version {study.version.number} has no existing score '{name}'. {others}")
    return study.schema.column(found)


def order(study: Study, line: Line) -> Floats:
    """What ranks each of `study.people`, highest first. Whoever lacks the score comes last."""
    if line.score is None:
        return risks(study.using(model_numbered(study, line.model)))
    study.require_confirmed()
    values = study.people.frame[score_named(study, line.score).name].to_numpy()
    return np.nan_to_num(-values if line.lower_is_riskier else values, nan=-np.inf)


def at_capacity(line: Line, rank: Floats, among: Mask, capacity: int) -> Line:
    """Moved so that it lists at most so many of them. `rank` is its `order`."""
    among = among & np.isfinite(rank)
    if capacity < among.sum():
        cut = for_capacity(rank, among, max(0, capacity))
    else:
        cut = float(rank[among].min()) if line.score and among.any() else 0.0
    return line.model_copy(update={"threshold": -cut if line.lower_is_riskier else cut})


def flagged(study: Study, line: Line) -> Mask:
    return order(study, line) >= line.cut
