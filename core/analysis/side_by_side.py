"""A threshold beside another, or beside another model at the same workload: who enters and who leaves."""

import numpy as np
from scipy.special import bdtr

from core import phrasing
from core.analysis.contest import OWN
from core.analysis.lists import Flagging, risks_under
from core.analysis.risks import risks
from core.analysis.selection import members
from core.base import Frozen, Mask
from core.data.cohort import Cohort
from core.evaluation.confusion import Confusion, sweep
from core.evaluation.thresholds import for_capacity
from core.workspace.study import Study

ALPHA = 0.05


class Moved(Frozen):
    to_call: int
    flagged: int
    """Among the labelled, as are the cases."""
    cases: int


class SideBySide(Frozen):
    now: Confusion
    other: Confusion
    flagging: Flagging
    calling: Flagging
    """The other's thresholds, for the labelled and for the callable."""
    enter: Moved
    leave: Moved

    @property
    def sentence(self) -> str:
        if not (self.enter.to_call or self.leave.to_call or self.enter.flagged or self.leave.flagged):
            return "Both flag the same people."
        gained, lost = self.enter.cases, self.leave.cases
        if self.flagging.model == OWN:
            moved, way = (
                (self.enter, "more") if self.other.threshold < self.now.threshold else (self.leave, "fewer")
            )
            calls = (
                f"call {moved.to_call:,} {way}. Among known outcomes you would " if self.now.callable else ""
            )
            return (
                f"At {phrasing.threshold(self.other.threshold)} you would {calls}flag {moved.flagged:,} "
                f"{way} and find {phrasing.counted(moved.cases, f'{way} case')}."
            )
        # McNemar's exact test.
        clear = gained != lost and 2 * bdtr(min(gained, lost), gained + lost, 0.5) < ALPHA
        net = (
            f"{abs(gained - lost):,} {'more' if gained > lost else 'fewer'}" if gained != lost else "as many"
        )
        return (
            f"Switching would gain {phrasing.counted(gained, 'known case')} and lose {lost:,}: {net} in all"
            f"{'.' if clear or gained == lost else ', which could be chance.'}"
        )


def side_by_side(study: Study, cohort: Cohort, at: float, rival: str | float) -> SideBySide:
    """`rival` is a threshold, or a model's name. A model calls as many or, where its risks are tied, fewer.

    Where only the unlabelled are called, it also flags as many of the labelled, where cases are counted.
    """
    people, chosen, risk = study.people, members(study, cohort), risks(study)
    before = chosen & (risk >= at)
    if isinstance(rival, str):
        other = risks_under(study, cohort, rival)

        def matched(who: Mask) -> Flagging:
            return Flagging(
                at=for_capacity(other[chosen], who[chosen], int(np.sum(before & who))), model=rival
            )

        calling = matched(people.callable)
        flagging = calling if np.any(chosen & people.callable & people.labelled) else matched(people.labelled)
    else:
        other, calling, flagging = risk, Flagging(at=rival), Flagging(at=rival)
    after = chosen & (other >= np.where(people.callable, calling.at, flagging.at))

    def moved(who: Mask) -> Moved:
        to_call, flagged, cases = (
            int(np.sum(who & g)) for g in (people.callable, people.labelled, people.case)
        )
        return Moved(to_call=to_call, flagged=flagged, cases=cases)

    counts, calls = sweep(people, other, chosen, np.array([flagging.at, calling.at]))
    return SideBySide(
        now=sweep(people, risk, chosen, np.array([at]))[0],
        other=counts.model_copy(update={"to_call": calls.to_call, "expected_cases": calls.expected_cases}),
        flagging=flagging,
        calling=calling,
        enter=moved(after & ~before),
        leave=moved(before & ~after),
    )
