"""Discrimination and calibration of risks that were given without sight of the outcome.

Intervals come from each row's influence on the estimate, added up by person, so that a person with many
rows counts as one. For the AUROC that is DeLong's method.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, log_expit, logit

from core.base import Floats, Frozen, Ints, Mask
from core.errors import UserError
from core.evaluation.rates import Z_95, Rate

WEAK_AUROC = 0.6
UNLIKELY_AUROC = 0.99
_NEVER_CERTAIN = 1e-12
_NEWTON_STEPS = 50


class Estimate(Frozen):
    value: float
    interval: tuple[float, float] | None


class Performance(Frozen):
    rows: int
    cases: int
    auroc: Estimate
    average_precision: Estimate
    log_loss: Estimate
    calibration_slope: Estimate | None
    """None where the risks are all alike, or part the cases from the rest without error."""
    mean_risk: float
    top_tenth: Rate
    """The cases among the tenth of the rows with the highest risks, out of all cases."""
    auroc_gain: Estimate | None = None
    """Over another model's, on the same rows."""

    @property
    def wins(self) -> str:
        """The AUROC in words."""
        area = self.auroc.value
        return "over 99 times in 100" if 0.995 <= area < 1 else f"{100 * area:.0f} times in 100"

    @property
    def caution(self) -> str:
        area = self.auroc.value
        if area >= UNLIKELY_AUROC:
            return (
                f"These predictors tell cases from the rest almost perfectly (AUROC {area:.3f}). "
                "Check on the Data page that none is recorded after the outcome, or because of it."
            )
        if area >= WEAK_AUROC:
            return ""
        return (
            f"These predictors tell cases from the rest little better than chance (AUROC {area:.2f}), "
            "so the risks are a poor guide to whom to call."
        )


@dataclass(frozen=True)
class Ranking:
    """Rows in the order of a score, with ties together. A measure comes with each row's influence on it."""

    case: Mask
    rank: Ints
    cases: Floats
    others: Floats
    """At each rank."""

    @classmethod
    def of(cls, case: Mask, score: Floats) -> "Ranking":
        if case.all() or not case.any():
            raise UserError("Performance needs both cases and people who are not. Widen the selection.")
        rank = np.unique(score, return_inverse=True)[1]
        return cls(case, rank, np.bincount(rank, case).astype(float), np.bincount(rank, ~case).astype(float))

    def cases_in_top(self, rows: float) -> float:
        """Rows tied at the edge count in proportion, or a coarse score would be measured on fewer."""
        flagged, found = (np.append(0, n[::-1].cumsum()) for n in (self.cases + self.others, self.cases))
        return float(np.interp(rows, flagged, found))

    def false_alarms_to_find(self, cases: int) -> float:
        """Again with ties in proportion."""
        found, alarms = (np.append(0, n[::-1].cumsum()) for n in (self.cases, self.others))
        reached = int(np.searchsorted(found, cases))
        edge = slice(max(0, reached - 1), reached + 1)
        return float(np.interp(cases, found[edge], alarms[edge]))

    @cached_property
    def auroc(self) -> tuple[float, Floats]:
        m, n = self.cases.sum(), self.others.sum()
        beats = (self.others.cumsum() - self.others / 2) / n
        beaten = 1 - (self.cases.cumsum() - self.cases / 2) / m
        area = float(beats @ self.cases / m)
        return area, np.where(self.case, (beats[self.rank] - area) / m, (beaten[self.rank] - area) / n)

    @cached_property
    def average_precision(self) -> tuple[float, Floats]:
        flagged = (self.cases + self.others)[::-1].cumsum()[::-1]
        precision, share = self.cases[::-1].cumsum()[::-1] / flagged, self.cases / self.cases.sum()
        mean = float(precision @ share)
        of_other = -(share * precision / flagged).cumsum()
        of_case = (precision - mean) / self.cases.sum() + (share / flagged).cumsum() + of_other
        return mean, np.where(self.case, of_case[self.rank], of_other[self.rank])


def places(values: Floats) -> Floats:
    """Values between 0 and 1 in the same order, with the same ties. A blank joins the middle one."""
    known = values[~np.isnan(values)]
    middle = np.quantile(known, 0.5, method="lower") if len(known) else 0
    distinct, rank = np.unique(np.where(np.isnan(values), middle, values), return_inverse=True)
    return np.asarray((rank + 0.5) / len(distinct))


def with_interval(share: float, influence: Floats) -> Estimate:
    """From each person's influence on it, on the scale of log-odds."""
    if not _NEVER_CERTAIN < share < 1 - _NEVER_CERTAIN:
        return Estimate(value=round(share), interval=None)
    reach = Z_95 * float(np.linalg.norm(influence))
    low, high = expit(logit(share) + np.array([-reach, reach]) / (share * (1 - share)))
    return Estimate(value=share, interval=(low, high))


def measure(
    case: Mask,
    risk: Floats,
    person: Ints | None = None,
    beside: Ranking | None = None,
    order: Floats | None = None,
) -> Performance:
    """`order` ranks the rows, where that is not done by their risks."""

    def estimate(value: float, influence: Floats, *, share: bool = False, least: float = -np.inf) -> Estimate:
        by_person = influence if person is None else np.bincount(person, influence).astype(float)
        if share:
            return with_interval(value, by_person)
        reach = Z_95 * float(np.linalg.norm(by_person))
        return Estimate(value=value, interval=(max(least, value - reach), value + reach))

    ranking = Ranking.of(case, risk if order is None else order)
    log_odds = logit(risk.clip(_NEVER_CERTAIN, 1 - _NEVER_CERTAIN))
    loss, slope = -log_expit(np.where(case, log_odds, -log_odds)), _slope(case, log_odds)
    return Performance(
        rows=len(case),
        cases=int(case.sum()),
        auroc=estimate(*ranking.auroc, share=True),
        average_precision=estimate(*ranking.average_precision, share=True),
        log_loss=estimate(loss.mean(), (loss - loss.mean()) / len(loss), least=0),
        calibration_slope=estimate(*slope) if slope and len(ranking.cases) > 1 else None,
        mean_risk=risk.mean(),
        top_tenth=Rate(count=round(ranking.cases_in_top(len(case) / 10)), total=int(case.sum())),
        auroc_gain=estimate(ranking.auroc[0] - beside.auroc[0], ranking.auroc[1] - beside.auroc[1])
        if beside
        else None,
    )


def _slope(case: Mask, log_odds: Floats) -> tuple[float, Floats] | None:
    """Of the logistic regression of the outcome on the log-odds, by Newton's method."""
    ill, well = log_odds[case], log_odds[~case]
    if ill.min() >= well.max() or ill.max() <= well.min() or (spread := log_odds.std()) < 1e-9:
        return None
    design = np.vstack([np.ones(len(case)), (log_odds - log_odds.mean()) / spread])
    line = np.array([logit(case.mean()), 0.0])
    for _ in range(_NEWTON_STEPS):
        fitted = expit(line @ design)
        inverse = np.linalg.pinv((design * (fitted * (1 - fitted))) @ design.T)
        step = inverse @ (design @ (case - fitted))
        if (size := np.abs(step).max()) < 1e-6:
            return float(line[1] / spread), inverse[1] @ design * (case - fitted) / spread
        line += step * min(1, (1 + np.abs(line[1]) / 2) / size)  # a full step can overshoot
    return None
