"""The smallest changes that move a risk most, after Prospector (Krause, Perer and Ng 2016)."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from core.analysis.patient.what_if import Curve
from core.base import Floats, Frozen, Mask
from core.data.names import FORMER, HABIT, NEVER, NONE, NOT_KNOWN, says

MOST_CHANGES = 5
SMALL, LARGEST = 0.5, 3
LEAST_EFFECT = 0.03
"""In log-odds."""
CAUTION = (
    "This describes the model, not the effect of a treatment. It has learned what goes with the outcome, "
    "and changing a value need not change anyone’s real risk."
)


class Change(Frozen):
    column: str
    label: str
    before: str
    after: str
    value: float
    typed: str
    """What to type to try it."""
    risk: float


def changes(curves: Sequence[Curve], risk: float, *, lower: bool) -> list[Change]:
    """At most one for a factor: the value at which the change in risk, discounted by its size, is greatest.

    Only a known value of a factor that can change is moved.
    """
    found, sign = [], -1 if lower else 1
    for curve in curves:
        column, grid = curve.dial.column, curve.dial.grid
        if not column.can_change or math.isnan(curve.value):
            continue
        size, moves = _sizes(curve), sign * (logit(curve.risks) - logit(risk)) >= LEAST_EFFECT
        worth = sign * (curve.risks - risk) * np.exp(-(size**2) / 2)
        offered = moves & curve.seen & (size <= LARGEST) & _sensible(curve, lower=lower)
        if offered.any():
            best = int(np.where(offered, worth, -1).argmax())
            change = Change(
                column=column.name,
                label=column.label,
                before=str(column.show_coded(curve.value)),
                after=str(column.show_coded(grid[best])),
                value=grid[best],
                typed=curve.dial.text(grid[best]),
                risk=curve.risks[best],
            )
            found.append((worth[best], change))
    best_first = [change for _, change in sorted(found, key=lambda pair: -pair[0])[:MOST_CHANGES]]
    return sorted(best_first, key=lambda change: -sign * change.risk)


def _sizes(curve: Curve) -> Floats:
    """A step to the next level counts as one, and so does SMALL of a number's standard deviation."""
    knob = curve.dial
    if knob.column.nominal or len(knob.grid) == 2:
        return np.asarray(knob.grid != curve.value, dtype=float)
    return np.asarray(np.abs(knob.grid - curve.value) / (1 if knob.column.levels else SMALL * knob.spread))


def _sensible(curve: Curve, *, lower: bool) -> Mask:
    """Nobody can become a "never" or an "unknown". And whatever the model says, smoking is no remedy."""
    column, grid = curve.dial.column, curve.dial.grid
    taking_up = lower and says(column.label, HABIT)
    if not column.levels:
        return np.asarray(~(taking_up & (grid > curve.value)))

    def rank(level: str) -> tuple[int, int]:
        use = 0 if says(level, NONE) else 1 if says(level, FORMER) else 2
        return use, column.levels.index(level) * column.ordered

    def sensible(before: str, after: str) -> bool:
        barred = says(after, NEVER) or (says(before, NONE) and says(after, FORMER))
        unknown = says(before, NOT_KNOWN) or says(after, NOT_KNOWN)
        return not (barred or unknown or (taking_up and rank(after) >= rank(before)))

    return np.array([sensible(column.levels[int(curve.value)], column.levels[int(code)]) for code in grid])
