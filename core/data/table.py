"""A typed table under its schema, and the people in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike

from core.base import Floats, Ints, Mask
from core.data.columns import Column, Kind, Role, fold, recoding
from core.data.conditions import all_of
from core.data.schema import NO, YES, Schema

UNKNOWN = -1
LEAST_IN_CLASS = 10
"""The fewest cases, and the fewest others, that a model or a map is fitted to."""
TELLING_PREDICTORS = 5
"""With fewer, strangers often have the same values."""
MOST_COPIES = 10
ROWS_A_BATCH = 100_000
_FLOAT32_LIMIT = 1e30


@dataclass(frozen=True)
class Table:
    """Rows of one extract. The frame's index is each row's position in that extract.

    Numbers are float64, categories are categoricals over the schema's levels, and missing is NaN.
    """

    schema: Schema
    frame: pd.DataFrame
    taken_from: "Table | None" = None
    """The whole extract, where these are only some of its rows."""
    numbered: Ints | None = None
    """`person`, where that is already known."""

    @classmethod
    def of(cls, schema: Schema, frame: pd.DataFrame, *, one_row_each: bool = False) -> "Table":
        return cls(
            schema, frame.reset_index(drop=True), numbered=np.arange(len(frame)) if one_row_each else None
        )

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, rows: Mask | Ints) -> "Table":
        if rows.dtype == bool and rows.all():
            return self
        return Table(self.schema, self.frame.iloc[rows], self.extract)

    @property
    def extract(self) -> "Table":
        return self if self.taken_from is None else self.taken_from

    @cached_property
    def keys(self) -> pd.Series:
        """Who each row is: the id or, in a table without ids, a fingerprint of the row's predictors."""
        if name := self.schema.name_of(Role.ID):
            return self.frame[name]
        if self.taken_from is not None:
            return self.taken_from.keys.iloc[self.positions]
        # A row number would mean somebody else in the next file. A fingerprint finds the same row again,
        # and the count of earlier twins keeps people with equal values apart.
        values = self._fingerprints
        twins = values.groupby(values.to_numpy()).cumcount()
        return values.astype("str") + "-" + twins.astype("str")

    @cached_property
    def _fingerprints(self) -> pd.Series:
        return pd.util.hash_pandas_object(self.frame[[c.name for c in self.schema.predictors]], index=False)

    @property
    def positions(self) -> Ints:
        return np.asarray(self.frame.index)

    @cached_property
    def ids(self) -> pd.Series:
        """Ids as they were given; without an id column, row numbers from 1."""
        if self.schema.name_of(Role.ID):
            return self.keys
        return pd.Series(self.positions + 1, index=self.frame.index).astype("str")

    def listed(self, ids: Sequence[str]) -> Mask:
        """The rows that have one of these ids."""
        own = pa.array(self.ids)
        return np.asarray(pc.is_in(own, pa.array(ids, own.type)))

    def place_in(self, other: "Table") -> Ints:
        """For each row, the first row of the other table with its id, or -1."""
        own = pa.array(self.ids)
        return np.asarray(pc.index_in(own, pa.array(other.ids, own.type)).fill_null(-1))

    @cached_property
    def person(self) -> Ints:
        """A number for each row's person, counted in order of first appearance."""
        if self.numbered is not None:
            return self.numbered
        return pd.factorize(self.keys)[0] if self.schema.name_of(Role.ID) else np.arange(len(self))

    @cached_property
    def kin(self) -> Ints:
        """A number that rows share if they may be one person's, and so must stay in one fold.

        Without ids, a few rows with the same values may be copies. Many such rows are just a common kind.
        """
        if self.schema.name_of(Role.ID) or len(self.schema.predictors) < TELLING_PREDICTORS:
            return self.person
        if self.taken_from is not None:
            return self.taken_from.kin[self.positions]
        alike = pd.factorize(self._fingerprints)[0]
        return pd.factorize(np.where(np.bincount(alike)[alike] <= MOST_COPIES, alike, -1 - self.person))[0]

    @property
    def kin_keys(self) -> pd.Series:
        """`keys`, with one for all the rows that are kin."""
        if self.schema.name_of(Role.ID):
            return self.keys
        return self.extract.keys.iloc[latest_rows(self.extract.kin, None)[self.positions]]

    @cached_property
    def latest(self) -> Ints:
        """For each row, its person's latest by index date, else their last."""
        return latest_rows(self.person, self._dates)

    @cached_property
    def first(self) -> Ints:
        """Likewise their earliest. As for the latest, a row with a date is preferred to one without."""
        dates = self._dates
        backwards = None if dates is None else (dates.max() - dates)[::-1]
        return len(self) - 1 - latest_rows(self.person[::-1], backwards)[::-1]

    @property
    def _dates(self) -> pd.Series | None:
        name = self.schema.name_of(Role.INDEX_DATE)
        return self.frame[name] if name else None

    @property
    def speaker(self) -> Ints:
        """For each row, the row that gives its person's outcome and risk."""
        return self.first if self.schema.first_rows else self.latest

    @cached_property
    def eligible(self) -> Mask:
        return all_of(self.schema.eligibility, self.frame)

    @cached_property
    def speaks(self) -> Mask:
        """The row that speaks for each eligible person."""
        return np.asarray((self.speaker == np.arange(len(self))) & self.eligible)

    def people(self) -> "Table":
        """One row for each eligible person."""
        return self.take(self.speaks)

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
        if self.schema.first_rows:
            return self.labelled & self.speaks
        return self.labelled & self.eligible & self.eligible[self.latest]

    @property
    def learns_from_more_rows(self) -> bool:
        """Whether the model is measured on rows besides those that speak for people."""
        return bool((self.trainable & ~self.speaks).any())

    @cached_property
    def case(self) -> Mask:
        positive = [level in self.schema.outcome.positive for level in self.schema.outcome_column.levels]
        return np.array([*positive, False])[self.classes]

    @cached_property
    def callable(self) -> Mask:
        """Those that screening is for. A known case never is, nor is anyone with a reason not to call."""
        ruled_out = self.extract.ever(self.extract.case)[self.positions]
        if self.schema.having(Role.EXCLUSION):
            ruled_out |= self.exclusions.to_numpy() != ""
        return ~ruled_out if self.schema.outcome.negatives_callable else ~ruled_out & ~self.labelled

    @cached_property
    def exclusions(self) -> pd.Series:
        """Any value but a no in the person's latest row, as their reason not to call; or an empty text."""
        reasons = np.full(len(self), "", dtype=object)
        for column in self.schema.having(Role.EXCLUSION):
            worded = [
                "" if fold(level) in NO | {"none"} else column.label if fold(level) in YES else level
                for level in column.levels
            ]
            codes = np.asarray(self.extract.frame[column.name].cat.codes)[self.extract.latest[self.positions]]
            own = np.array([*worded, ""], dtype=object)[codes]
            reasons = np.where(reasons == "", own, reasons)
        return pd.Series(reasons, index=self.frame.index, dtype=object)

    @cached_property
    def enough_to_learn(self) -> bool:
        cases = np.count_nonzero(self.case)
        return bool(min(cases, np.count_nonzero(self.labelled) - cases) >= LEAST_IN_CLASS)

    def batches(self) -> list[Ints]:
        """Positions of all the rows, some at a time, so that no matrix of them all is needed."""
        return np.array_split(np.arange(len(self)), 1 + len(self) // ROWS_A_BATCH)

    def matrix(
        self, columns: Sequence[Column] = (), dtype: DTypeLike = np.float32, *, rows: Ints | None = None
    ) -> Floats:
        """The predictors, or these columns, as numbers, positions among their levels, and NaN."""
        predictors = columns or self.schema.predictors
        chosen = slice(None) if rows is None else rows
        X = np.empty((len(self if rows is None else rows), len(predictors)), dtype=dtype, order="F")
        for j, column in enumerate(predictors):
            cells = self.frame[column.name]
            if column.kind is Kind.CATEGORY:
                held = cast(pd.Categorical, cells.array)
                codes, own = held.codes[chosen], tuple(held.categories)
                same = own == column.levels
                X[:, j] = (
                    np.where(codes == UNKNOWN, np.nan, codes) if same else recoding(own, column.levels)[codes]
                )
            else:
                X[:, j] = np.clip(cells.to_numpy()[chosen], -_FLOAT32_LIMIT, _FLOAT32_LIMIT)
        return X


def latest_rows(person: Ints, dates: pd.Series | None) -> Ints:
    order = np.arange(len(person))
    if person.max(initial=-1) + 1 == len(person):
        return order
    last = np.zeros(len(person), dtype=np.int64)
    if dates is not None:
        # As an integer, a missing date comes before every real one.
        moments = dates.to_numpy().view(np.int64)
        newest = np.full(len(person), np.iinfo(np.int64).min)
        np.maximum.at(newest, person, moments)
        order = order[moments == newest[person]]
    np.maximum.at(last, person[order], order)
    return last[person]
