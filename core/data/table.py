"""A typed table under its schema, and the people in it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.base import Floats, Ints, Mask
from core.data.columns import Kind, Role
from core.data.conditions import all_of
from core.data.schema import Schema

UNKNOWN = -1
_FLOAT32_LIMIT = 1e30


@dataclass(frozen=True)
class Table:
    """Rows of one extract. The frame's index is each row's position in that extract.

    Numbers are float64, categories are categoricals over the schema's levels, and missing is NaN.
    """

    schema: Schema
    frame: pd.DataFrame
    keys: pd.Series
    """Who each row is: the id or, in a table without ids, a fingerprint of the row's predictors."""
    once_a_case: Mask | None = None
    """Whether any row of the person is a case, kept for when those other rows have been dropped."""

    @classmethod
    def of(cls, schema: Schema, frame: pd.DataFrame) -> "Table":
        frame = frame.reset_index(drop=True)
        if name := schema.name_of(Role.ID):
            return cls(schema, frame, frame[name])
        # A row number would mean somebody else in the next file. A fingerprint finds the same row again,
        # and the count of earlier twins keeps people with equal values apart.
        values = pd.util.hash_pandas_object(frame[[c.name for c in schema.predictors]], index=False)
        twins = values.groupby(values.to_numpy()).cumcount()
        return cls(schema, frame, values.astype("str") + "-" + twins.astype("str"))

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, rows: Mask | Ints) -> "Table":
        if rows.dtype == bool and rows.all():
            return self
        once = None if self.once_a_case is None else self.once_a_case[rows]
        return Table(self.schema, self.frame.iloc[rows], self.keys.iloc[rows], once)

    @property
    def positions(self) -> Ints:
        return np.asarray(self.frame.index)

    @cached_property
    def ids(self) -> pd.Series:
        """Ids as they were given; without an id column, row numbers from 1."""
        if self.schema.name_of(Role.ID):
            return self.keys
        return pd.Series(self.positions + 1, index=self.frame.index).astype("str")

    @cached_property
    def person(self) -> Ints:
        """A number for each row's person, counted in order of first appearance."""
        return pd.factorize(self.keys)[0]

    @cached_property
    def latest(self) -> Ints:
        """For each row, the row that speaks for its person: the latest by index date, else the last."""
        order = np.arange(len(self))
        if name := self.schema.name_of(Role.INDEX_DATE):
            # As an integer, a missing date comes before every real one.
            order = np.argsort(self.frame[name].to_numpy().view(np.int64), kind="stable")
        last = np.zeros(len(self), dtype=np.int64)
        np.maximum.at(last, self.person[order], np.arange(len(self)))
        return order[last[self.person]]

    @cached_property
    def eligible(self) -> Mask:
        return all_of(self.schema.eligibility, self.frame)

    def people(self) -> "Table":
        """One row for each eligible person."""
        rows = replace(self, once_a_case=self.ever(self.case))
        return rows.take((self.latest == np.arange(len(self))) & self.eligible)

    def ever(self, rows: Mask) -> Mask:
        """For each row, whether any row of its person is among `rows`."""
        return np.asarray(np.bincount(self.person, weights=rows) > 0)[self.person]

    @cached_property
    def classes(self) -> Ints:
        """Each row's outcome as a position in the outcome's levels, or UNKNOWN."""
        return np.asarray(self.frame[self.schema.outcome.column].cat.codes)

    @cached_property
    def labelled(self) -> Mask:
        return np.asarray(self.classes != UNKNOWN)

    @cached_property
    def trainable(self) -> Mask:
        """The labelled, eligible rows of people who are still eligible."""
        return self.labelled & self.eligible & self.eligible[self.latest]

    @cached_property
    def case(self) -> Mask:
        return np.asarray(self.frame[self.schema.outcome.column].isin(self.schema.outcome.positive))

    @cached_property
    def callable(self) -> Mask:
        """Those that screening is for. A known case never is."""
        known_case = self.ever(self.case) if self.once_a_case is None else self.once_a_case
        return ~known_case if self.schema.outcome.negatives_callable else ~known_case & ~self.labelled

    def matrix(self) -> Floats:
        """The predictors as float32, shape (rows, predictors): numbers, level positions and NaN."""
        predictors = self.schema.predictors
        X = np.empty((len(self), len(predictors)), dtype=np.float32, order="F")
        for j, column in enumerate(predictors):
            cells = self.frame[column.name]
            if column.kind is Kind.CATEGORY:
                codes = cells.cat.codes.to_numpy()
                X[:, j] = np.where(codes == UNKNOWN, np.nan, codes)
            else:
                X[:, j] = np.clip(cells.to_numpy(), -_FLOAT32_LIMIT, _FLOAT32_LIMIT)
        return X
