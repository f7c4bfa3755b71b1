"""Thresholds on a study's risks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.analysis.calls.ledger import callable_now
from core.analysis.risks import risks
from core.analysis.selection import members
from core.base import Floats, Live
from core.data.cohort import Cohort
from core.data.conditions import Condition
from core.evaluation.confusion import Confusion, stops_reached, sweep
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
    adopted: int | None

    @property
    def start(self) -> int:
        return self.suggested if self.adopted is None else self.adopted


class Sweep(Live):
    at_stops: tuple[Confusion, ...]


def ladder(study: Study) -> Ladder:
    study, policy = study.whole, study.policy
    adopted = policy.threshold if policy and policy.model_id == study.model_key else None

    def compute() -> Ladder:
        # From the version that the model was made on, so that a refresh does not move the line.
        prevalence, suggested = study.remember(("suggested", study.model_key), lambda: _suggested(study.home))
        own = [suggested] if adopted is None else [suggested, adopted]
        stops = np.union1d(slider_stops(risks(study), prevalence), own)
        places = np.searchsorted(stops, own).tolist()
        return Ladder(stops, places[0], None if adopted is None else places[1])

    return study.remember(("ladder", study.model_key, adopted), compute)


def _suggested(study: Study) -> tuple[float, float]:
    """The prevalence, and the threshold. With too few cases, those that the risks lead one to expect."""
    people, rows, risk = study.people, study.rows, risks(study)
    if people.enough_to_learn:
        # Among the rows that the risks are calibrated on, which a person's last need not resemble.
        prevalence, case_risks = float(rows.case[rows.trainable].mean()), risk[people.case]
    else:
        ranked = np.sort(risk)
        each_hundredth = np.searchsorted(ranked.cumsum(), ranked.sum() * np.arange(100) / 100)
        prevalence, case_risks = float(risk.mean()), ranked[each_hundredth]
    stops = slider_stops(risk, prevalence)
    return prevalence, float(stops[suggested_stop(stops, case_risks, prevalence)])


def stops_with(study: Study, exact: float | None) -> Floats:
    """The slider's stops and, after them, a threshold between two of them that was worked out or typed."""
    return np.append(ladder(study).stops, [] if exact is None else exact)


def threshold_sweep(
    study: Study, cohort: Cohort, rule: tuple[Condition, ...] = (), exact: float | None = None
) -> Sweep:
    """The counts at every stop, for the cohort or for those of it that a rule covers."""
    chosen = members(study, cohort) & members(study, Cohort(conditions=rule))
    stops, risk = stops_with(study, exact), risks(study)
    reached = study.remember_latest(
        ("reached", study.model_key), stops.tobytes(), lambda: stops_reached(risk, stops)
    )
    return Sweep(at_stops=tuple(sweep(study.people, risk, chosen, stops, callable_now(study), reached)))


def threshold_choice(study: Study, cohort: Cohort, way: Way | None = None, amount: float = 0) -> Confusion:
    """The counts at the threshold chosen in this way, or else at the adopted or the suggested one."""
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
            at = for_capacity(risk[chosen], callable_now(study)[chosen], int(amount))
        case None:
            at = ladder(study).stops[ladder(study).start]
    return sweep(people, risk, chosen, np.array([at]), callable_now(study))[0]
