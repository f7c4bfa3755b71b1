"""VIBE anchors: each factor on a circle round the data, in the direction that it pulls."""

import math

from core.base import Frozen
from core.projections.geometry import Circle, Point
from core.projections.linear import LinearMap


class Anchor(Frozen):
    column: str
    label: str
    weights: tuple[float, float]
    """The factor's weights on the horizontal and the vertical axis."""

    @property
    def angle(self) -> float:
        return math.atan2(self.weights[1], self.weights[0])

    @property
    def strength(self) -> float:
        return math.hypot(*self.weights)

    def on(self, circle: Circle) -> Point:
        x, y, radius = circle
        return x + radius * math.cos(self.angle), y + radius * math.sin(self.angle)


def anchors_of(fitted: LinearMap | None) -> tuple[Anchor, ...]:
    if fitted is None:
        return ()
    return tuple(
        Anchor(column=factor.column.name, label=factor.label, weights=weights)
        for factor, weights in zip(fitted.factors_, fitted.weights_.tolist(), strict=True)
    )
