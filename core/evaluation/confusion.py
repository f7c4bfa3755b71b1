"""What a threshold does: the confusion matrix and the workload. Flagged means risk >= threshold."""

from functools import cached_property
from typing import Any

import numpy as np

from core import phrasing
from core.base import Floats, Frozen, Ints, Mask
from core.data.table import Table
from core.evaluation.rates import Rate

RATES = {
    "sensitivity": (("tp",), ("fn",)),
    "specificity": (("tn",), ("fp",)),
    "ppv": (("tp",), ("fp",)),
    "npv": (("tn",), ("fn",)),
    "flagged": (("tp", "fp"), ("fn", "tn")),
    "accuracy": (("tp", "tn"), ("fp", "fn")),
    "do_nothing_accuracy": (("fp", "tn"), ("tp", "fn")),
}
"""The cells that each counts, and the other cells of its total."""

KINDS = 6
"""Unlabelled, not a case or a case; and callable or not."""


class Confusion(Frozen):
    """The four cells count labelled people; the workload counts callable people."""

    threshold: float
    tp: int
    fp: int
    fn: int
    tn: int
    callable: int
    to_call: int
    expected_cases: float
    """The sum of the risks of those to call."""

    @property
    def labelled(self) -> int:
        return self.tp + self.fp + self.fn + self.tn

    def rate(self, name: str) -> Rate:
        counted, rest = RATES[name]
        count = sum(getattr(self, cell) for cell in counted)
        return Rate(count=count, total=count + sum(getattr(self, cell) for cell in rest))

    @cached_property
    def rates(self) -> dict[str, Rate]:
        return {name: self.rate(name) for name in RATES}

    @property
    def number_needed(self) -> tuple[float, float, float] | None:
        """The flagged people to test for each case found, then its interval. None if none is found."""
        ppv = Rate(count=self.tp, total=self.tp + self.fp)
        if not self.tp or ppv.interval is None:
            return None
        return ppv.total / self.tp, 1 / ppv.interval[1], 1 / ppv.interval[0]

    @property
    def net_benefit(self) -> float | None:
        """Cases found a person, less false alarms at the rate of exchange that the threshold implies."""
        return self._net(self.tp, self.fp)

    @property
    def net_benefit_of_all(self) -> float | None:
        """If everyone were flagged."""
        return self._net(self.tp + self.fn, self.fp + self.tn)

    def _net(self, tp: int, fp: int) -> float | None:
        if not self.labelled or self.threshold >= 1:
            return None
        return net_benefit(tp, fp, self.labelled, self.threshold)

    @property
    def per_thousand(self) -> dict[str, int]:
        """The cells, rounded so that they add up to 1,000 and the cases are as many at every threshold."""
        if not self.labelled:
            return dict.fromkeys(("tp", "fn", "fp", "tn"), 0)
        cases = round(1_000 * (self.tp + self.fn) / self.labelled)
        tp = round(cases * self.tp / max(1, self.tp + self.fn))
        fp = round((1_000 - cases) * self.fp / max(1, self.fp + self.tn))
        return {"tp": tp, "fn": cases - tp, "fp": fp, "tn": 1_000 - cases - fp}

    @property
    def sentence(self) -> str:
        at = phrasing.threshold(self.threshold)
        if not self.labelled:
            return f"There is nobody with a known outcome to check {at} against."
        flag = f"At {at}, you flag {self.tp + self.fp:,} of {phrasing.people(self.labelled)}"
        if self.tp + self.fn == 0:
            return f"{flag}; there is no case to find."
        return f"{flag} and find {self.tp:,} of {phrasing.counted(self.tp + self.fn, 'case')}."

    def workload(self, *, negatives_callable: bool) -> str:
        if not self.callable:
            return "Nobody here is waiting for a result, so there is nobody to call."
        whom = (
            "not yet diagnosed"
            if negatives_callable
            else f"other{'s' * (self.callable > 1)} with no result yet"
        )
        cases = phrasing.expected_cases(self.expected_cases)
        calls = f"To call: {self.to_call:,} of the {self.callable:,} {whom}."
        return f"{calls} Expect {cases}." if self.to_call else calls


def net_benefit(tp: int, fp: int, people: int, threshold: float) -> float:
    return (tp - fp * threshold / (1 - threshold)) / people


def stops_reached(risk: Floats, thresholds: Floats) -> Ints:
    reached = np.searchsorted(np.sort(thresholds), risk, side="right")
    return reached.astype(np.min_scalar_type(KINDS * (len(thresholds) + 1)))


def sweep(
    people: Table,
    risk: Floats,
    among: Mask | Ints,
    thresholds: Floats,
    waiting: Mask | None = None,
    reached: Ints | None = None,
) -> list[Confusion]:
    """The exact counts at each of the thresholds, in one pass. `waiting` is who is left of the callable.

    `reached` is `stops_reached` for all the people, where that is already known.
    """
    some = slice(None) if among.dtype == bool else among
    risk, callable_ = risk[some], (people.callable if waiting is None else waiting)[some]
    reached = stops_reached(risk, thresholds) if reached is None else reached[some]
    # One count of every kind of person at every stop, since picking out the chosen would take longer.
    kind: Ints = people.labelled[some].view(np.uint8) + people.case[some]
    if among.dtype == bool:
        kind, callable_ = kind * among, np.logical_and(callable_, among)
    ascending, stops = np.sort(thresholds), len(thresholds) + 1
    counts = np.bincount(KINDS * reached + 2 * kind + callable_, minlength=KINDS * stops).reshape(stops, 3, 2)

    def flagged(at_stops: Ints | Floats) -> list[Any]:
        """Totals of everyone, then of those flagged at each threshold."""
        return list(at_stops[::-1].cumsum()[::-1].tolist())

    others, cases, calls = (
        flagged(some.sum(axis=1)) for some in (counts[:, 1], counts[:, 2], counts[..., 1])
    )
    expected = flagged(np.bincount(reached, np.where(callable_, risk, 0), stops))
    return [
        Confusion(
            threshold=threshold,
            tp=cases[k],
            fp=others[k],
            fn=cases[0] - cases[k],
            tn=others[0] - others[k],
            callable=calls[0],
            to_call=calls[k],
            expected_cases=expected[k],
        )
        for k, threshold in zip(np.searchsorted(ascending, thresholds) + 1, thresholds.tolist(), strict=True)
    ]
