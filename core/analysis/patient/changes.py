"""The smallest changes that move a risk most, after Prospector (Krause, Perer and Ng 2016)."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from core.analysis.patient.person import NEGLIGIBLE
from core.analysis.patient.what_if import Curve
from core.base import Floats, Frozen, Mask
from core.data.names import FORMER, NEVER, says

MOST_CHANGES = 5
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
        worth = sign * (curve.risks - risk) * np.exp(-(_steps(curve) ** 2) / 2)
        offered = curve.seen & _possible(curve) & (sign * (logit(curve.risks) - logit(risk)) >= NEGLIGIBLE)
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


def _steps(curve: Curve) -> Floats:
    """In standard deviations. Two values with no order, or the only two, are one apart."""
    knob = curve.dial
    if knob.column.nominal or len(knob.grid) == 2:
        return np.asarray(knob.grid != curve.value, dtype=float)
    return (knob.grid - curve.value) / knob.spread


def _possible(curve: Curve) -> Mask:
    """Nobody can become a "never", or go straight from that to a "former"."""
    levels, grid = curve.dial.column.levels, curve.dial.grid
    if not levels:
        return np.ones(len(grid), dtype=bool)
    barred = FORMER if says(levels[int(curve.value)], NEVER) else NEVER
    return np.array([not says(levels[int(code)], barred) for code in grid])
