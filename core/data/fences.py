"""Limits beyond which a measurement is too wild to be allowed leverage."""

import numpy as np

from core.base import Floats

CENTRAL = (0.05, 0.95)
REACH = 1.5


def fences(known: Floats) -> tuple[float, float]:
    """The observed range, cut at REACH times the width of the central 90% beyond each end of it.

    Where all of those have one value, it is the other values that count.
    """
    low, high = np.quantile(known, CENTRAL)
    if low == high:
        ends = (float(low), *(fences(others) if len(others := known[known != low]) else ()))
        return min(ends), max(ends)
    reach = REACH * (high - low)
    return float(max(known.min(), low - reach)), float(min(known.max(), high + reach))
