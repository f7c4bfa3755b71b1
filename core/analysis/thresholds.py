"""Thresholds on a study's risks."""

from dataclasses import dataclass

import numpy as np

from core.analysis.risks import risks
from core.analysis.selection import members
from core.base import Floats, Frozen
from core.data.cohort import Cohort
from core.data.conditions import Condition
from core.evaluation.confusion import Confusion, sweep
from core.evaluation.thresholds import for_capacity, for_sensitivity, slider_stops, suggested_stop
from core.workspace.study import Study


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


def threshold_sweep(study: Study, cohort: Cohort, rule: tuple[Condition, ...] = ()) -> Sweep:
    """The counts at every stop, for the cohort or for those of it that a rule covers."""
    chosen = members(study, cohort) & members(study, Cohort(conditions=rule))
    return Sweep(at_stops=tuple(sweep(study.people, risks(study), chosen, ladder(study).stops)))


def threshold_choice(
    study: Study,
    cohort: Cohort,
    *,
    at: float | None = None,
    sensitivity: float | None = None,
    capacity: int | None = None,
) -> Confusion:
    """The counts at the threshold chosen in one of three ways, or else at the suggested one."""
    people, risk, chosen = study.people, risks(study), members(study, cohort)
    if sensitivity is not None:
        at = for_sensitivity(risk[chosen & people.case], sensitivity)
    elif capacity is not None:
        at = for_capacity(risk[chosen], people.callable[chosen], capacity)
    elif at is None:
        steps = ladder(study)
        at = steps.stops[steps.suggested]
    return sweep(people, risk, chosen, np.array([at]))[0]
