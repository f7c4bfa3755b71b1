"""How far the calls have got, and what the tests found against what the model expected."""

import math

from core import phrasing
from core.analysis.calls.ledger import persons
from core.analysis.selection import members
from core.base import Frozen
from core.data.cohort import EVERYONE, Cohort
from core.data.columns import Role
from core.evaluation.rates import Z_95, Rate
from core.screening.entries import TESTED, Status
from core.workspace import calls
from core.workspace.study import Study

LEAST_EXPECTED = 5


class Yield(Frozen):
    """A person who was recalled counts once in each round."""

    called: int
    reached: int
    tested: int
    found: int
    expected: float | None
    """The sum of the risks that the tested had then. None if any had none."""
    variance: float

    @property
    def rate(self) -> Rate:
        return Rate(count=self.found, total=self.tested)

    @property
    def sentence(self) -> str:
        if not self.tested:
            return "No test result has been entered yet."
        found = f"{phrasing.counted(self.found, 'case')} found in {phrasing.counted(self.tested, 'test')}"
        if self.expected is None:
            return f"{found}."
        gap, told = self.found - self.expected, f"{found}, where the model expected {self.expected:,.1f}"
        if max(self.expected, self.found) < LEAST_EXPECTED:
            return f"{told}: too few to judge it by."
        if abs(gap) - 0.5 <= Z_95 * math.sqrt(self.variance):
            return f"{told}: within what chance gives."
        return f"{told}: {'more' if gap > 0 else 'fewer'} than chance explains."


def yield_of(study: Study, cohort: Cohort, practice: str | None = None) -> Yield:
    """For everyone, it includes those who have since left the extract, as a case that was found may."""
    rounds = study.whole.remember_latest("rounds", study.calls_key, lambda: calls.rounds(study))
    if study.viewer.practices is not None:
        rounds = rounds[rounds["practice"].isin(study.viewer.practices)]
    if practice is not None and (name := study.schema.name_of(Role.PRACTICE)):
        rounds = rounds[rounds["practice"] == study.schema.column(name).level(practice)]
    if cohort != EVERYONE:
        inside = persons(study, study.people)[members(study, cohort)]
        rounds = rounds[rounds["person"].isin(inside[inside.isin(rounds["person"])])]
    status = rounds["status"]
    risk = rounds["risk"][status.isin(TESTED)].astype(float)
    return Yield(
        called=int(((status != Status.TO_CALL) | (rounds["attempts"] > 0)).sum()),
        reached=int(status.isin([Status.BOOKED, Status.DECLINED, *TESTED]).sum()),
        tested=len(risk),
        found=int((status == Status.POSITIVE).sum()),
        expected=None if risk.hasnans else risk.sum(),
        variance=(risk * (1 - risk)).sum(),
    )
