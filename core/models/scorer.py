"""Fold models at work on a table that they did not learn from, perhaps recalibrated to it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.base import Floats, Frozen, Ints
from core.data.columns import Column, find_column, recoding
from core.data.table import Table
from core.evaluation.splits import folds_by_person
from core.models.calibration import weigh
from core.models.folds import FOLDS, STRANGER, FoldModels, by_fold

SLOPE_PRIOR = 0.3
"""A few dozen cases move the level of the risks, and it takes more to move their spread."""


class Line(Frozen):
    intercept: float = 0
    slope: float = 1


class Recalibration(Frozen):
    overall: Line = Line()
    without: tuple[Line, ...] = ()
    """For each fold of the people that it was fitted to, the line that the others gave."""


@dataclass(frozen=True)
class Scorer(FoldModels):
    """It takes columns in the table's order and coding. A value that it never met counts as missing.

    Those whom a recalibration was fitted to are members too, of folds FOLDS and up. They get the mean of the
    fold models, on the line that left them out.
    """

    learned: tuple[Column, ...]
    given: tuple[Column, ...]
    recalibration: Recalibration

    def log_odds(self, fold: int, X: Floats) -> Floats:
        fold, line = self._parts(fold)
        return line.intercept + line.slope * super().log_odds(fold, self._as_learned(X))

    def contributions(self, fold: int, X: Floats) -> Floats:
        fold, line = self._parts(fold)
        parts = line.slope * super().contributions(fold, self._as_learned(X))
        parts[:, -1] += line.intercept
        return parts[:, [*np.argsort(self._slots), -1]]

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.given

    def recalibrated(self, rows: Table) -> tuple[Recalibration, pd.DataFrame]:
        """To labelled rows of strangers. With it come the members, old and new."""
        log_odds = by_fold(self.matrix(rows), self.fold_of(rows.keys), self.log_odds, ())[:, None]
        fold = folds_by_person(rows.case, FOLDS, rows.kin)

        def line(held: int) -> Line:
            intercept, slope = weigh(log_odds[fold != held], rows.case[fold != held], (1.0,), SLOPE_PRIOR)
            own = self.recalibration.overall  # an imported model may have come with one
            return Line(intercept=intercept + slope * own.intercept, slope=slope * own.slope)

        new = pd.DataFrame({"key": rows.keys.array, "fold": (FOLDS + fold).astype(np.int8)})
        members = pd.concat([self.members, new.drop_duplicates("key")], ignore_index=True)
        return Recalibration(overall=line(STRANGER), without=tuple(map(line, range(FOLDS)))), members

    def _parts(self, fold: int) -> tuple[int, Line]:
        lines = self.recalibration
        return (fold, lines.overall) if fold < FOLDS else (STRANGER, lines.without[fold - FOLDS])

    @cached_property
    def _slots(self) -> Ints:
        """Where each learned column is among the given."""
        return np.array([self.given.index(find_column(column.name, self.given)) for column in self.learned])

    @cached_property
    def _recodings(self) -> dict[int, Floats]:
        pairs = enumerate(zip(self._slots.tolist(), self.learned, strict=True))
        return {
            j: recoding(self.given[slot].levels, own.levels)
            for j, (slot, own) in pairs
            if self.given[slot].levels != own.levels
        }

    def _as_learned(self, X: Floats) -> Floats:
        X = X[:, self._slots]
        for j, codes in self._recodings.items():
            X[:, j] = codes[np.nan_to_num(X[:, j], nan=-1).astype(int)]
        return X
