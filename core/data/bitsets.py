"""Sets of people as one bit each, for work that intersects and counts many of them."""

from collections.abc import Iterable
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.base import Mask
from core.data.conditions import Condition

Bits = NDArray[np.uint64]


def pack(mask: Mask) -> Bits:
    words = np.zeros(-(-len(mask) // 64), dtype=np.uint64)
    packed = np.packbits(mask)
    words.view(np.uint8)[: len(packed)] = packed
    return words


def unpack(bits: Bits, size: int) -> Mask:
    return np.unpackbits(bits.view(np.uint8), count=size).view(bool)


def count(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())


class Coverer:
    """Who meets all of some conditions. Each condition is evaluated once, however many rules share it."""

    def __init__(self, frame: pd.DataFrame, among: Mask) -> None:
        self.frame, self.among = frame, pack(among)
        self._met: dict[Condition, Bits] = {}

    def __call__(self, conditions: Iterable[Condition]) -> Bits:
        return reduce(np.bitwise_and, map(self._meeting, conditions), self.among)

    def _meeting(self, condition: Condition) -> Bits:
        if condition not in self._met:
            self._met[condition] = pack(condition.mask(self.frame))
        return self._met[condition]
