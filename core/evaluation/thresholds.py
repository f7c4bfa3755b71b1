"""Ways to choose a threshold. None of them splits people with the same risk."""

import math

import numpy as np

from core.base import Floats, Mask
from core.errors import UserError

SCREENING_SENSITIVITY = 0.8
_DECADE = (*range(100, 300, 5), *range(300, 1_000, 10))
ROUND_RISKS = np.array([*(float(f"{digits}e{power}") for power in range(-6, -2) for digits in _DECADE), 1.0])
"""Steps are 0.5 points from 10% and 1 point from 30%, and a tenth of that for each power of ten below.

So they crowd where risks are low, which is where screening thresholds lie.
"""


def for_sensitivity(case_risks: Floats, sensitivity: float) -> float:
    """The highest threshold that finds at least this share of the cases."""
    if not len(case_risks):
        raise UserError("There is no known case among these people, so no threshold has a sensitivity.")
    needed = math.ceil(round(sensitivity * len(case_risks), 9))
    return float(np.sort(case_risks)[-needed]) if needed else 1.0


def for_specificity(risk: Floats, non_case: Mask, specificity: float) -> float:
    """The lowest threshold that leaves at least this share of the non-cases alone."""
    if not non_case.any():
        raise UserError("Nobody here is known not to be a case, so no threshold has a specificity.")
    return for_capacity(risk, non_case, math.floor(round((1 - specificity) * non_case.sum(), 9)))


def for_cost(false_alarms: float) -> float:
    """The cheapest threshold on calibrated risks, where a missed case is as bad as so many false alarms."""
    return 1 / (1 + false_alarms)


def for_capacity(risk: Floats, callable_: Mask, capacity: int) -> float:
    """The lowest threshold that flags at most `capacity` callable people."""
    if capacity >= callable_.sum():
        return 0.0
    first_left_out = np.sort(risk[callable_])[-capacity - 1]
    above = risk[risk > first_left_out]
    return float(above.min() if len(above) else np.nextafter(first_left_out, np.inf))


def slider_stops(risk: Floats, prevalence: float) -> Floats:
    """Zero, then round risks from a tenth of the prevalence to just past the highest; under 500 in all."""
    first = np.searchsorted(ROUND_RISKS, prevalence / 10)
    last = np.searchsorted(ROUND_RISKS, max(risk.max(), prevalence), side="right")
    return np.concatenate([[0.0], ROUND_RISKS[first : last + 1]])


def suggested_stop(stops: Floats, case_risks: Floats, prevalence: float) -> int:
    """The highest stop that finds four cases in five, is at most the prevalence and is under a half."""
    ceiling = min(for_sensitivity(case_risks, SCREENING_SENSITIVITY), prevalence, np.nextafter(0.5, 0))
    return int(np.searchsorted(stops, ceiling, side="right")) - 1
