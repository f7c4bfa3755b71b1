"""The validation report, laid out along TRIPOD+AI (Collins et al., BMJ 2024), with its charts as SVG."""

import math
from dataclasses import dataclass
from importlib.metadata import version

from app.documents import templates
from core import phrasing
from core.analysis.report import Report, Sample
from core.data.conditions import describe_all
from core.evaluation.rates import Rate
from core.importing.advice import CASES_PER_TERM, terms
from core.models.folds import FOLDS
from core.workspace.records import local, today

REDACTED = "[redacted]"
LEFT, RIGHT, TOP, BOTTOM = 46, 308, 10, 200
"""The plot's edges, in a picture of 320 by 240."""


@dataclass(frozen=True)
class Axes:
    across: float
    low: float
    high: float

    def x(self, value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * value / self.across, 1)

    def y(self, value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - self.low) / (self.high - self.low), 1)


def render(found: Report) -> str:
    def steps(top: float) -> list[float]:
        power = 10 ** math.floor(math.log10(top / 2.5))
        step = next(k * power for k in (1, 2, 5, 10) if top / (k * power) <= 6)
        return [k * step for k in range(int(top / step) + 1)]

    schema = found.schema
    return (
        templates()
        .get_template("report.html")
        .render(
            **vars(found),
            samples=[
                (name, sample)
                for name, sample in (("Development", found.development), ("Validation", found.validation))
                if sample
            ],
            eligibility=describe_all(schema.eligibility, schema.columns) if schema.eligibility else "",
            terms=terms(schema),
            cases_per_term=CASES_PER_TERM,
            folds=FOLDS,
            today=today(),
            local=local,
            software={name: version(name) for name in ("riskmap", "numpy", "scipy", "scikit-learn")},
            count=lambda count: REDACTED if count is None else f"{count:,}",
            rate=_rate,
            estimate=phrasing.estimate,
            calibration_axes=_calibration_axes,
            benefit_axes=_benefit_axes,
            steps=steps,
            edges={"left": LEFT, "right": RIGHT, "top": TOP, "bottom": BOTTOM},
        )
    )


def _rate(rate: Rate | None) -> str:
    if rate is None:
        return REDACTED
    return (
        f"{phrasing.percent(rate.value)} ({phrasing.percent_range(rate.interval)})" if rate.total else "none"
    )


def _calibration_axes(sample: Sample) -> Axes:
    top = min(1, 1.1 * max(max(b.expected, (b.observed.interval or (0, 0))[1]) for b in sample.bins))
    return Axes(top, 0, top)


def _benefit_axes(sample: Sample) -> Axes:
    top = 1.1 * max(point.benefit for point in sample.curve)
    return Axes(min(1, 1.1 * sample.curve[-1].threshold), -0.15 * top, top)
