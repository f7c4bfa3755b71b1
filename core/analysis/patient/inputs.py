"""A person's values as a row that can be edited. A constructed column follows those that it is made from."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.base import Floats
from core.data.columns import Column, Kind
from core.data.schema import Schema
from core.importing.constructing import evaluate
from core.importing.values import cleaned


@dataclass(frozen=True)
class Inputs:
    schema: Schema

    @cached_property
    def count(self) -> int:
        """Of the predictors, which come first."""
        return len(self.schema.predictors)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        others = {name for column in self._made for name in (column.name, *_sources(column))}
        others -= {column.name for column in self.schema.predictors}
        return (*self.schema.predictors, *(c for c in self.schema.columns if c.name in others))

    @cached_property
    def slot(self) -> dict[str, int]:
        return {column.name: j for j, column in enumerate(self.columns)}

    def follow(self, X: Floats, changed: Collection[str], held: Collection[str] = ()) -> list[Column]:
        """Works out again, in place, what rests on the changed columns; and gives those columns."""
        followed: list[Column] = []
        for column in self._made:
            moved = {*changed, *(earlier.name for earlier in followed)}
            if column.formula and column.name not in {*held, *changed} and moved & set(_sources(column)):
                values = {name: pd.Series(X[:, self.slot[name]]) for name in _sources(column)}
                X[:, self.slot[column.name]] = cleaned(evaluate(column.formula, values), column.cleaning)
                followed.append(column)
        return followed

    def varied(self, X: Floats, name: str, grid: Floats, held: Collection[str] = ()) -> Floats:
        """Every row at each value of the grid in turn."""
        rows = np.tile(X, (len(grid), 1))
        rows[:, self.slot[name]] = grid.repeat(len(X))
        self.follow(rows, [name], held)
        return rows

    @cached_property
    def _made(self) -> list[Column]:
        numbers = {column.name for column in self.schema.columns if column.kind is Kind.NUMBER}
        return [c for c in self.schema.columns if c.formula and {c.name, *_sources(c)} <= numbers]


def _sources(column: Column) -> tuple[str, ...]:
    return column.formula.sources if column.formula else ()
