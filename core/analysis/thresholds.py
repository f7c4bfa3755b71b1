"""Thresholds on a study's risks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.analysis.risks import risks
from core.analysis.selection import members
from core.base import Floats, Frozen
from core.data.cohort import Cohort
from core.data.conditions import Condition
from core.evaluation.confusion import Confusion, sweep
from core.evaluation.thresholds import (
    for_capacity,
    for_cost,
    for_sensitivity,
    for_specificity,
    slider_stops,
    suggested_stop,
)
from core.workspace.study import Study

Way = Literal["at", "sensitivity", "specificity", "cost", "capacity"]


@dataclass(frozen=True)
class Ladder:
    """The slider's stops. They belong to the study, so that a filter never moves the threshold."""

    stops: Floats
    suggested: int


class Sweep(Frozen):
    at_stops: tuple[Confusion, ...]


def ladder(study: Study) -> Ladder:
    def compute() -> Ladder:
        people, risk = study.whole.people, risks(study.whole)
        prevalence = float(people.case[people.labelled].mean())
        stops = slider_stops(risk, prevalence)
        return Ladder(stops, suggested_stop(stops, risk[people.case], prevalence))

    return study.whole.remember(("ladder", study.model_key), compute)


def stops_with(study: Study, exact: float | None) -> Floats:
    """The slider's stops and, after them, a threshold between two of them that was worked out or typed."""
    return np.append(ladder(study).stops, [] if exact is None else exact)


def threshold_sweep(
    study: Study, cohort: Cohort, rule: tuple[Condition, ...] = (), exact: float | None = None
) -> Sweep:
    """The counts at every stop, for the cohort or for those of it that a rule covers."""
    chosen = members(study, cohort) & members(study, Cohort(conditions=rule))
    return Sweep(at_stops=tuple(sweep(study.people, risks(study), chosen, stops_with(study, exact))))


def threshold_choice(study: Study, cohort: Cohort, way: Way | None = None, amount: float = 0) -> Confusion:
    """The counts at the threshold chosen in this way, or else at the suggested one."""
    people, risk, chosen = study.people, risks(study), members(study, cohort)
    match way:
        case "at":
            at = amount
        case "sensitivity":
            at = for_sensitivity(risk[chosen & people.case], amount)
        case "specificity":
            at = for_specificity(risk[chosen], (people.labelled & ~people.case)[chosen], amount)
        case "cost":
            at = for_cost(amount)
        case "capacity":
            at = for_capacity(risk[chosen], people.callable[chosen], int(amount))
        case None:
            at = ladder(study).stops[ladder(study).suggested]
    return sweep(people, risk, chosen, np.array([at]))[0]
