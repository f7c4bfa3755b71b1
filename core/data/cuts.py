"""Cuts that part a column's values into bins of nearly equal size."""

import numpy as np

from core.base import Ints


def even_cuts(counts: Ints, bins: int) -> Ints:
    """Given how many people hold each value, in order: the last value of every bin but the top one.

    Equal values stay together, so there may be fewer bins. With few enough values, each is a bin.
    """
    held = np.flatnonzero(counts)
    if len(held) <= bins:
        return held[:-1]
    up_to = np.cumsum(counts[held])
    midway = (up_to[:-2] + up_to[1:-1]) / 2
    nearest: Ints = np.searchsorted(midway, up_to[-1] * np.arange(1, bins) / bins)
    return held[np.unique(nearest)]


def commonest(counts: Ints, most: int) -> Ints:
    """Up to this many of the values that people hold, in their own order."""
    common = np.argsort(-counts, kind="stable")[:most]
    return np.sort(common[counts[common] > 0])
