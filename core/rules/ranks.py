"""Predictors coded once as ranks of their distinct values, so that a search only counts."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.base import Floats, Ints
from core.data.columns import Column, Kind
from core.data.table import Table


@dataclass(frozen=True)
class Ranks:
    columns: tuple[Column, ...]
    codes: Ints
    """Shape (predictors, people). Zero is missing; code k stands for `values[column][k - 1]`."""
    values: tuple[Floats | tuple[str, ...], ...]

    @classmethod
    def of(cls, people: Table) -> Self:
        columns = people.schema.predictors
        codes = np.empty((len(columns), len(people)), dtype=np.uint32)
        values: list[Floats | tuple[str, ...]] = []
        for j, column in enumerate(columns):
            cells = people.frame[column.name]
            if column.kind is Kind.CATEGORY:
                codes[j] = cells.cat.codes.to_numpy(dtype=np.int32) + 1
                values.append(column.levels)
            else:
                ranks, distinct = pd.factorize(cells.to_numpy(), sort=True)
                codes[j] = ranks + 1
                values.append(np.asarray(distinct))
        return cls(columns, codes, tuple(values))
