"""Columns coded once as ranks of their distinct values, so that a search only counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from core.base import Floats, Ints
from core.data.columns import Column, Kind
from core.data.table import Table
from core.parallel import on_cores

Values = Floats | tuple[str, ...]


@dataclass(frozen=True)
class Ranks:
    columns: tuple[Column, ...]
    codes: Ints
    """Shape (columns, people). Zero is missing; code k stands for `values[column][k - 1]`."""
    values: tuple[Values, ...]

    @classmethod
    def of(cls, people: Table, columns: Sequence[Column] = ()) -> Self:
        """Of the predictors, or of these columns."""
        columns = tuple(columns or people.schema.predictors)
        # A search waits for memory, so the narrower type is twice as fast.
        codes: Ints = np.empty((len(columns), len(people)), dtype=np.uint16)
        values: list[Values] = []
        ranked = on_cores(partial(_ranked, people.frame[column.name], column) for column in columns)
        for j, (ranks, distinct) in enumerate(ranked):
            values.append(distinct)
            if len(values[j]) > np.iinfo(codes.dtype).max:
                codes = codes.astype(np.uint32)
            codes[j] = ranks
        return cls(columns, codes, tuple(values))

    def only(self, columns: tuple[Column, ...]) -> Self:
        slots = [self.columns.index(column) for column in columns]
        leading = slots == list(range(len(slots)))  # as the predictors are, and these need no copy
        codes = self.codes[: len(slots)] if leading else self.codes[slots]
        return type(self)(columns, codes, tuple(self.values[slot] for slot in slots))


def _ranked(cells: pd.Series, column: Column) -> tuple[Ints, Values]:
    if column.kind is Kind.CATEGORY:
        return cells.cat.codes.to_numpy(dtype=np.int32) + 1, column.levels
    met, distinct = pd.factorize(cells.to_numpy())
    order = np.argsort(distinct)
    rank = np.zeros(len(order) + 1, dtype=np.min_scalar_type(len(order)))
    rank[order] = np.arange(1, len(order) + 1)
    return rank[met], np.asarray(distinct[order])
