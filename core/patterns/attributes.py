"""Columns as attribute values: a level, a number, or a third of the numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from core.base import Floats, Ints, Mask
from core.data.bitsets import Bits, pack
from core.data.columns import Column
from core.data.conditions import Condition, shortest_cut
from core.data.cuts import commonest, even_cuts
from core.errors import UserError

BINS = 3
MOST_UNBINNED = 5
MAX_LEVELS = 40
MAX_VALUES = 1_500


@dataclass(frozen=True)
class Value:
    """The cells of one column that are over `low`, up to `high`."""

    attribute: int
    low: float
    high: float
    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class Holders:
    """Who holds each attribute value. The classes, if there are any, are the last attribute."""

    bits: Bits
    """Shape (values, words)."""
    attribute: Ints
    features: int
    """How many of the values are not classes."""
    everyone: Bits

    @classmethod
    def of(cls, values: Sequence[Value], X: Floats, classes: Sequence[Mask] = ()) -> Self:
        def holds(value: Value) -> Mask:
            cells = X[:, value.attribute]
            return np.asarray((cells > np.float64(value.low)) & (cells <= np.float64(value.high)))

        everyone = pack(np.ones(len(X), dtype=bool))
        bits = np.array([*(pack(holds(value)) for value in values), *map(pack, classes)], dtype=np.uint64)
        attribute = np.array(
            [value.attribute for value in values] + [X.shape[1]] * len(classes), dtype=np.int64
        )
        return cls(bits.reshape(len(attribute), len(everyone)), attribute, len(values), everyone)

    @cached_property
    def known(self) -> Bits:
        """Who holds any value of each attribute; shape (attributes, words)."""
        known = np.zeros((self.attribute.max(initial=0) + 1, len(self.everyone)), dtype=np.uint64)
        for attribute, bits in zip(self.attribute, self.bits, strict=True):
            known[attribute] |= bits
        return known

    def among(self, rows: Mask) -> Self:
        return replace(self, bits=self.bits & pack(rows), everyone=self.everyone & pack(rows))

    def cover(self, members: Sequence[int]) -> Bits:
        return np.asarray(np.bitwise_and.reduce(self.bits[list(members)]))


def attribute_values(X: Floats, columns: Sequence[Column]) -> list[Value]:
    """A missing cell holds no value, and nor does one with a rare level of a long list."""
    values = []
    for j, column in enumerate(columns):
        codes, distinct = pd.factorize(X[:, j], sort=True)
        counts, distinct = np.bincount(codes + 1)[1:], distinct.astype(float)
        if column.levels or len(distinct) <= MOST_UNBINNED:
            for cell in distinct[commonest(counts, MAX_LEVELS)].tolist():
                equal = Condition(
                    column=column.name, op="=", value=column.levels[int(cell)] if column.levels else cell
                )
                values.append(Value(j, np.nextafter(cell, -np.inf), cell, (equal,)))
            continue
        cuts = [shortest_cut(distinct[k], distinct[k + 1]) for k in even_cuts(counts, BINS)]
        over = [(), *((Condition(column=column.name, op=">", value=cut),) for cut in cuts)]
        up_to = [*((Condition(column=column.name, op="<=", value=cut),) for cut in cuts), ()]
        for low, high, first, second in zip([-np.inf, *cuts], [*cuts, np.inf], over, up_to, strict=True):
            values.append(Value(j, low, high, (*first, *second)))
    if len(values) > MAX_VALUES:
        raise UserError(
            f"These variables have {len(values):,} values between them, and patterns are sought among "
            f"{MAX_VALUES:,} at most. Use fewer variables."
        )
    return values
