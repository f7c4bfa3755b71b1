"""A threshold beside another, or beside another model at the same workload: who enters and who leaves."""

import numpy as np
from scipy.special import bdtr

from core import phrasing
from core.analysis import contest
from core.analysis.calls.ledger import callable_now
from core.analysis.lists import Flagging, order_under
from core.analysis.risks import risks
from core.analysis.selection import members
from core.analysis.trials import findings
from core.base import Floats, Frozen, Live, Mask
from core.data.cohort import Cohort
from core.data.conditions import Condition, Op
from core.evaluation.confusion import Confusion, sweep
from core.evaluation.thresholds import for_capacity
from core.workspace.study import Study

ALPHA = 0.05


class Moved(Frozen):
    to_call: int
    flagged: int
    """Among the labelled, as are the cases."""
    cases: int


class SideBySide(Live):
    now: Confusion
    other: Confusion
    flagging: Flagging
    calling: Flagging
    """The other's thresholds, for the labelled and for the callable."""
    enter: Moved
    leave: Moved
    cut: str
    """For age or a score, whom it calls, in its own units."""
    level: tuple[int, int] | None
    """For a model, the cases gained and lost when the study's flags no more than that model does."""

    @property
    def sentence(self) -> str:
        if not (self.enter.to_call or self.leave.to_call or self.enter.flagged or self.leave.flagged):
            return "Both flag the same people."
        return self._of_thresholds() if self.level is None else self._of_models(*self.level)

    def _of_thresholds(self) -> str:
        lower = self.other.threshold < self.now.threshold
        way, moved = ("more", self.enter) if lower else ("fewer", self.leave)
        calls = f"call {moved.to_call:,} {way}. Among known outcomes you would " if self.now.callable else ""
        return (
            f"At {phrasing.threshold(self.other.threshold)} you would {calls}flag {moved.flagged:,} "
            f"{way} and find {phrasing.counted(moved.cases, f'{way} case')}."
        )

    def _of_models(self, gained: int, lost: int) -> str:
        net = "as many"
        if gained != lost:
            net = f"{abs(gained - lost):,} {'more' if gained > lost else 'fewer'}"
            if 2 * bdtr(min(gained, lost), gained + lost, 0.5) >= ALPHA:  # McNemar's exact test
                net += ", which could be chance"
        cases = phrasing.counted(self.enter.cases, "known case")
        swap = f"Switching would gain {cases} and lose {self.leave.cases:,}"
        if not (short := self.leave.flagged - self.enter.flagged):
            return f"{swap}: in all {net}."
        ties = f"{swap}, but its ties make it flag {phrasing.people(short)} fewer."
        return f"{ties} At that workload for both, it finds {net}." if self.other.tp + self.other.fp else ties


def side_by_side(study: Study, cohort: Cohort, at: float, rival: str | float) -> SideBySide:
    """`rival` is a threshold, or a model's name.

    A model calls as many people and, since cases are counted among the labelled, flags as many of those.
    Where it has ties, that is as many as they allow.
    """
    people, chosen, risk = study.people, members(study, cohort), risks(study)
    waiting = callable_now(study)
    before, callable_, labelled = risk >= at, chosen & waiting, chosen & people.labelled

    def matched(order: Floats, who: Mask, flagged: Mask) -> float:
        return for_capacity(order[chosen], who[chosen], int(np.sum(flagged & who)))

    level = None
    if isinstance(rival, str):
        other = order_under(study, cohort, rival)
        calling, flagging = (
            Flagging(at=matched(other, who, before), model=rival) for who in (callable_, labelled)
        )
        theirs = other >= flagging.at
        ours, cases = risk >= matched(risk, labelled, theirs), chosen & people.case
        level = int(np.sum(cases & theirs & ~ours)), int(np.sum(cases & ours & ~theirs))
    else:
        other, calling, flagging = risk, Flagging(at=rival), Flagging(at=rival)

    def moved(was_in: bool) -> Moved:
        called, flagged = ((before == was_in) & ((other >= f.at) != was_in) for f in (calling, flagging))
        return Moved(
            to_call=int(np.sum(called & callable_)),
            flagged=int(np.sum(flagged & labelled)),
            cases=int(np.sum(flagged & labelled & people.case)),
        )

    counts, calls = sweep(people, other, chosen, np.array([flagging.at, calling.at]), waiting)
    expected = risk[callable_ & (other >= calling.at)].sum()
    return SideBySide(
        now=sweep(people, risk, chosen, np.array([at]), waiting)[0],
        other=counts.model_copy(update={"to_call": calls.to_call, "expected_cases": float(expected)}),
        flagging=flagging,
        calling=calling,
        enter=moved(False),
        leave=moved(True),
        cut=_cut(study, cohort, calling, other, callable_ & (other >= calling.at)),
        level=level,
    )


def _cut(study: Study, cohort: Cohort, calling: Flagging, order: Floats, called: Mask) -> str:
    trial = contest.rival(study, cohort, calling.model)
    if trial.recipe.column is None:
        return ""
    cells = study.people.frame[trial.recipe.column]
    if not len(known := np.flatnonzero(called & cells.notna().to_numpy())):
        return ""
    op: Op = "<=" if findings(study, trial).lower_is_riskier else ">="
    last = Condition(column=trial.recipe.column, op=op, value=cells.iloc[known[order[known].argmin()]])
    return last.describe(study.schema.columns)
