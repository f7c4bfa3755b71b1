"""A risk beside everyone else's, and what became of the people who were given about the same."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from core.analysis.colouring import top_risk
from core.analysis.patient.subject import Subject
from core.analysis.risks import risks, saved_risks
from core.base import Floats, Frozen, Ints, Mask
from core.errors import UserError
from core.evaluation.rates import Rate
from core.phrasing import percent, percent_range
from core.workspace.study import Study

BARS = 40
ALIKE = 0.15
"""In log-odds: from 17.7% to 22.5% round a risk of 20%."""
FEWEST_ALIKE, MOST_ALIKE = 30, 2_000


class Standing(Frozen):
    people: int
    lower: int
    """How many have a lower risk."""
    mean: float
    alike: Rate
    """The cases among those with a known outcome whose risks are nearest. The person is not one of them."""
    alike_risk: float | None
    """Their mean."""
    by_rows: bool = False
    """Whether some people count more than once. Their last rows alone may depend on the outcome."""
    top: float
    bars: tuple[int, ...]
    """People in equal bands of risk up to `top`. The last holds those beyond it too."""

    @property
    def observed(self) -> str:
        rate = self.alike
        if self.alike_risk is None:
            return "Nobody else here has a known outcome to check this against."
        others = (
            "records of others with a known outcome that"
            if self.by_rows
            else "others with a known outcome who"
        )
        return (
            f"What was observed: of the {rate.total:,} {others} were scored nearest "
            f"to this, at {percent(self.alike_risk)} on average, {rate.count:,} "
            f"{'is a case' if rate.count == 1 else 'are cases'}. That is {percent(rate.value)} "
            f"(95% interval {percent_range(rate.interval)})."
        )


@dataclass(frozen=True)
class _Ranked:
    everyone: Floats
    mean: float
    bars: tuple[int, ...]
    known: Floats
    """The risks of the rows with an outcome, ascending like `everyone`."""
    rows: Ints
    """Whose each is, among the study's people."""
    case: Mask
    by_rows: bool


def standing(subject: Subject, risk: float) -> Standing:
    study = subject.study
    ranked = study.remember(("ranked", study.model_key), lambda: _ranked(study))
    if not len(ranked.everyone):
        raise UserError("There is nobody here to compare this person with.")
    place, ends = int(np.searchsorted(ranked.known, risk)), expit(logit(risk) + np.array([-ALIKE, ALIKE]))
    near = np.arange(max(0, place - MOST_ALIKE - 1), min(len(ranked.known), place + MOST_ALIKE + 1))
    near = near[ranked.rows[near] != subject.index]
    count = np.clip(np.ptp(np.searchsorted(ranked.known[near], ends)), FEWEST_ALIKE, MOST_ALIKE)
    near = near[np.argsort(np.abs(logit(ranked.known[near]) - logit(risk)), kind="stable")[:count]]
    return Standing(
        people=len(ranked.everyone),
        lower=int(np.searchsorted(ranked.everyone, risk)),
        mean=ranked.mean,
        alike=Rate(count=int(ranked.case[near].sum()), total=len(near)),
        alike_risk=ranked.known[near].mean() if len(near) else None,
        by_rows=ranked.by_rows,
        top=top_risk(study),
        bars=ranked.bars,
    )


def _ranked(study: Study) -> _Ranked:
    every, risk, top = study.rows, risks(study), top_risk(study)
    row_risk = saved_risks(study, every)
    # Ties are in a random order, since an extract may be sorted by its outcome.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(every.trainable))
    rows = rows[np.argsort(row_risk[rows])]
    bars = np.histogram(risk.clip(max=top), BARS, (0, top))[0]
    return _Ranked(
        np.sort(risk),
        float(risk.sum() / max(1, len(risk))),
        tuple(bars.tolist()),
        row_risk[rows],
        (every.speaks.cumsum() - 1)[every.speaker[rows]],
        every.case[rows],
        not every.speaks[rows].all(),
    )
