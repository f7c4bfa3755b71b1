"""Places the anchors' labels round a unit circle so that no two overlap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from core.projections.anchors import Anchor

LABEL_RADIUS = 1.12
CENTRE_GAP = 0.04


@dataclass(frozen=True)
class Label:
    anchor: Anchor
    x: float
    y: float
    """The end of the text that is nearest the circle. The text runs outwards from there."""


def place_labels(anchors: Sequence[Anchor], line_height: float) -> list[Label]:
    """Each label has a line of its own on its side of the circle, so its length cannot matter.

    Where a side has too few lines, its weakest anchors go without.
    """
    room = int(2 * LABEL_RADIUS / line_height) + 1
    labels = []
    for side in (1, -1):
        own = [anchor for anchor in anchors if (math.cos(anchor.angle) >= 0) == (side == 1)]
        own = sorted(sorted(own, key=lambda anchor: -anchor.strength)[:room], key=lambda a: math.sin(a.angle))
        if not own:
            continue
        # Less the lines stacked beneath each, the heights only have to rise: the least move is isotonic.
        stacked = line_height * np.arange(len(own))
        wanted = LABEL_RADIUS * np.sin([anchor.angle for anchor in own])
        heights = (
            isotonic_regression(wanted - stacked).x.clip(-LABEL_RADIUS, LABEL_RADIUS - stacked[-1]) + stacked
        )
        for anchor, y in zip(own, heights.tolist(), strict=True):
            inner_edge = max(abs(y) - line_height / 4, 0)
            labels.append(
                Label(anchor, side * max(math.sqrt(LABEL_RADIUS**2 - inner_edge**2), CENTRE_GAP), y)
            )
    return labels
