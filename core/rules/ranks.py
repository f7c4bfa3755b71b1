"""Columns coded once as ranks of their distinct values, so that a search only counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.base import Floats, Ints
from core.data.columns import Column, Kind
from core.data.table import Table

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
        for j, column in enumerate(columns):
            cells = people.frame[column.name]
            if column.kind is Kind.CATEGORY:
                ranks = cells.cat.codes.to_numpy(dtype=np.int32)
                values.append(column.levels)
            else:
                ranks, distinct = pd.factorize(cells.to_numpy(), sort=True)
                values.append(np.asarray(distinct))
            if len(values[j]) > np.iinfo(codes.dtype).max:
                codes = codes.astype(np.uint32)
            codes[j] = ranks + 1
        return cls(columns, codes, tuple(values))

    def only(self, columns: tuple[Column, ...]) -> Self:
        slots = [self.columns.index(column) for column in columns]
        leading = slots == list(range(len(slots)))  # as the predictors are, and these need no copy
        codes = self.codes[: len(slots)] if leading else self.codes[slots]
        return type(self)(columns, codes, tuple(self.values[slot] for slot in slots))
