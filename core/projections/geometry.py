"""The circle round a map, lines across it and polygons on it."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.base import Floats, Mask
from core.kernels import kernel

INSIDE_SHARE = 0.998
EDGE = 0.93
"""People stay within this share of the radius, clear of the anchors."""
LEAST_PILE = 5
DOT, WIDEST_PILE = 0.012, 0.12
"""As shares of the radius."""

Point = tuple[float, float]


class Circle(NamedTuple):
    x: float
    y: float
    radius: float

    def holds(self, points: Floats) -> Mask:
        return _near(points, float(self.x), float(self.y), float(self.radius))


def enclosing_radius(points: Floats, share: float = INSIDE_SHARE) -> float:
    """Round all but the farthest few, who would otherwise shrink everyone else to a dot."""
    return float(np.quantile(np.hypot(*points.T), share, method="higher")) / EDGE or 1.0


def drawn_within(points: Floats, radius: float) -> tuple[Floats, Mask]:
    """Points beyond the edge move straight in to it. Also says which did."""
    edge = EDGE * radius * (1 + 1e-6)
    beyond, moved = ~Circle(0, 0, edge).holds(points), points.copy()
    moved[beyond] *= (edge / np.hypot(*points[beyond].T))[:, None]
    return moved, beyond


def spread_out(points: Floats, radius: float) -> tuple[Floats, bool]:
    """Turn each pile of equal points into a disc that grows with its size, and say if there was one.

    With only categories for predictors, a whole study would otherwise look like a handful of people.
    """
    place = points[:, 0] + math.pi * points[:, 1].astype(float)
    ordered = np.sort(place)
    piles = ordered[LEAST_PILE - 1 :][ordered[LEAST_PILE - 1 :] == ordered[: 1 - LEAST_PILE]]
    if not len(piles):
        return points, False
    piled = np.flatnonzero(pd.Series(place).isin(pd.unique(piles)))
    pile = pd.factorize(place[piled])[0]
    size = np.bincount(pile)[pile]
    area, turn = np.random.default_rng(0).random((2, len(piled)))
    reach = radius * np.minimum(DOT * np.sqrt(size), WIDEST_PILE) * np.sqrt(area)
    moved = points.copy()
    moved[piled] += (reach * [np.cos(math.tau * turn), np.sin(math.tau * turn)]).T
    return moved, True


def chord(normal: Floats, intercept: float, circle: Circle) -> tuple[Point, Point] | None:
    """Where the line `normal @ point + intercept = 0` meets the circle, if it does."""
    length, centre, radius = float(np.hypot(*normal)), np.array(circle[:2]), circle.radius
    intercept += float(normal @ centre)
    if abs(intercept) >= radius * length:
        return None
    unit, distance = normal / length, -intercept / length
    along = np.array([unit[1], -unit[0]]) * np.sqrt(radius**2 - distance**2)
    (x0, y0), (x1, y1) = (centre + distance * unit + [-along, along]).tolist()
    return (x0, y0), (x1, y1)


@kernel
def _near(points: Floats, x: float, y: float, radius: float) -> Mask:
    result = np.empty(len(points), dtype=np.bool_)
    for i in range(len(points)):
        result[i] = (points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2 <= radius**2
    return result


@kernel
def inside(points: Floats, corners: Floats) -> Mask:
    """By the even-odd rule, as Plotly draws a lasso. Only the edges level with a point are tried."""
    bands, low, high = 256, corners[:, 1].min(), corners[:, 1].max()
    result = np.zeros(len(points), dtype=np.bool_)
    if low == high:
        return result
    scale = (bands - 1) / (high - low)
    edges = np.empty((bands, len(corners)), dtype=np.int32)
    counts = np.zeros(bands, dtype=np.int32)
    for edge in range(len(corners)):
        y0, y1 = corners[edge - 1, 1], corners[edge, 1]
        for band in range(int((min(y0, y1) - low) * scale), int((max(y0, y1) - low) * scale) + 1):
            edges[band, counts[band]] = edge
            counts[band] += 1

    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        if low <= y <= high:
            band = int((y - low) * scale)
            for slot in range(counts[band]):
                edge = edges[band, slot]
                x0, y0, x1, y1 = (
                    corners[edge - 1, 0],
                    corners[edge - 1, 1],
                    corners[edge, 0],
                    corners[edge, 1],
                )
                if (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
                    result[i] = not result[i]
    return result
