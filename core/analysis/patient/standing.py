"""A risk beside everyone else's, and what became of the people who were given about the same."""

from dataclasses import dataclass

import numpy as np

from core.analysis.colouring import top_risk
from core.analysis.patient.subject import Subject
from core.analysis.risks import risks
from core.base import Floats, Frozen, Ints, Mask
from core.evaluation.rates import Rate
from core.phrasing import percent, percent_range
from core.workspace.study import Study

BARS = 40
ALIKE_SHARE = 0.05
FEWEST_ALIKE, MOST_ALIKE = 30, 2_000


class Standing(Frozen):
    people: int
    lower: int
    """How many have a lower risk."""
    mean: float
    alike: Rate
    """The cases among those with a known outcome whose risks are nearest. The person is not one of them."""
    alike_risks: tuple[float, float] | None
    top: float
    bars: tuple[int, ...]
    """People in equal bands of risk up to `top`. The last holds those beyond it too."""

    @property
    def observed(self) -> str:
        rate = self.alike
        if self.alike_risks is None:
            return "Nobody else here has a known outcome to check this against."
        return (
            f"What was observed: of the {rate.total:,} others scored nearest to this "
            f"({percent_range(self.alike_risks)}) whose outcome is known, {rate.count:,} "
            f"{'is a case' if rate.count == 1 else 'are cases'}. That is {percent(rate.value)} "
            f"(95% interval {percent_range(rate.interval)})."
        )


@dataclass(frozen=True)
class _Ranked:
    everyone: Floats
    mean: float
    bars: tuple[int, ...]
    known: Floats
    """The risks of those with an outcome, ascending like `everyone`."""
    rows: Ints
    case: Mask


def standing(subject: Subject, risk: float) -> Standing:
    study = subject.study
    ranked = study.remember(("ranked", study.model_key), lambda: _ranked(study))
    count = int(np.clip(ALIKE_SHARE * len(ranked.known), FEWEST_ALIKE, MOST_ALIKE))
    place = int(np.searchsorted(ranked.known, risk))
    near = np.arange(max(0, place - count - 1), min(len(ranked.known), place + count + 1))
    near = near[ranked.rows[near] != subject.index]
    near = near[np.argsort(np.abs(ranked.known[near] - risk), kind="stable")[:count]]
    return Standing(
        people=len(ranked.everyone),
        lower=int(np.searchsorted(ranked.everyone, risk)),
        mean=ranked.mean,
        alike=Rate(count=int(ranked.case[near].sum()), total=len(near)),
        alike_risks=(ranked.known[near].min(), ranked.known[near].max()) if len(near) else None,
        top=top_risk(study),
        bars=ranked.bars,
    )


def _ranked(study: Study) -> _Ranked:
    people, risk, top = study.people, risks(study), top_risk(study)
    # Ties are in a random order, since an extract may be sorted by its outcome.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(people.labelled))
    rows = rows[np.argsort(risk[rows])]
    bars = np.histogram(risk.clip(max=top), BARS, (0, top))[0]
    return _Ranked(
        np.sort(risk), float(risk.mean()), tuple(bars.tolist()), risk[rows], rows, people.case[rows]
    )
