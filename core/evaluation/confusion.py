"""What a threshold does: the confusion matrix and the workload. Flagged means risk >= threshold."""

import numpy as np

from core import phrasing
from core.base import Floats, Frozen, Mask
from core.data.table import Table
from core.evaluation.rates import Rate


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

    @property
    def rates(self) -> dict[str, Rate]:
        return {
            "sensitivity": Rate(count=self.tp, total=self.tp + self.fn),
            "specificity": Rate(count=self.tn, total=self.tn + self.fp),
            "ppv": Rate(count=self.tp, total=self.tp + self.fp),
            "npv": Rate(count=self.tn, total=self.tn + self.fn),
        }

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
        whom = "not yet diagnosed" if negatives_callable else "others with no result yet"
        expected = round(self.expected_cases)
        cases = f"about {phrasing.counted(expected, 'case')}" if expected else "less than one case"
        return f"To call: {self.to_call:,} of the {self.callable:,} {whom}. Expect {cases}."


def sweep(people: Table, risk: Floats, among: Mask, thresholds: Floats) -> list[Confusion]:
    """The exact counts at each of the ascending thresholds, in one pass over the people."""
    risk, case, labelled, callable_ = (
        risk[among],
        people.case[among],
        people.labelled[among],
        people.callable[among],
    )
    reached = np.searchsorted(thresholds, risk, side="right")

    def flagged(weights: Mask | Floats) -> Floats:
        """Totals of everyone, then of those flagged at each threshold."""
        return np.bincount(reached, weights, minlength=len(thresholds) + 1)[::-1].cumsum()[::-1]

    cases, others, calls = (
        flagged(group).astype(int).tolist() for group in (case, labelled & ~case, callable_)
    )
    expected = flagged(risk * callable_).tolist()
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
        for k, threshold in enumerate(thresholds.tolist(), 1)
    ]
