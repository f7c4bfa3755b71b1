"""The one scoring path: fold models, and the record of which of them left each person out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Self, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit
from threadpoolctl import threadpool_limits

from core.base import Floats, Ints, Progress
from core.data.columns import Column
from core.data.table import Table
from core.evaluation.splits import at_most, folds_by_person, require_enough
from core.models.blend import Blend
from core.models.files import MEMBERS_FILE

FOLDS = 5
STRANGER = -1
MAX_CELLS = 6_000_000
"""Rows times predictors that one fold model learns from. Past it the rows are sampled; all are scored."""
ROWS_AT_ONCE = 100_000


M = TypeVar("M")


@dataclass(frozen=True)
class Folds(Generic[M]):
    """Someone in `members` is scored by the fold that left them out; anyone else by the mean log-odds."""

    folds: tuple[M, ...]
    members: pd.DataFrame
    """A `key` and a `fold` for each person in the training rows."""

    @classmethod
    def learn(cls, training: Table, fit: Callable[[Ints], M], limit: int | None, progress: Progress) -> Self:
        """`fit` is given positions among the training rows, at most `limit` of them."""
        fold = folds_by_person(training.case, FOLDS, training.person)
        folds = []
        for k in range(FOLDS):
            progress(k / (FOLDS + 1), f"Training fold {k + 1} of {FOLDS}")
            # The idle threads of BLAS spin against XGBoost's, which makes small fits several times slower.
            with threadpool_limits(1, "blas"):
                folds.append(fit(at_most(limit or len(fold), np.flatnonzero(fold != k), training.case)))
        members = pd.DataFrame({"key": training.keys.array, "fold": fold.astype(np.int8)})
        return cls(tuple(folds), members.drop_duplicates("key"))

    def fold_of(self, keys: pd.Series) -> Ints:
        found = pc.index_in(pa.array(keys), pa.array(self.members["key"])).fill_null(-1).to_numpy()
        return np.asarray(np.append(self.members["fold"], STRANGER)[found])

    def route(
        self,
        people: Table,
        ask: Callable[[M, Floats], Floats],
        shape: tuple[int, ...] = (),
        columns: Sequence[Column] = (),
    ) -> Floats:
        X, fold = people.matrix(columns), self.fold_of(people.keys)
        return by_fold(X, fold, lambda k, some: self.as_fold(k, some, ask), shape)

    def as_fold(self, fold: int, X: Floats, ask: Callable[[M, Floats], Floats]) -> Floats:
        """For rows that all belong to one fold, or all to STRANGER."""
        models = self.folds if fold == STRANGER else self.folds[fold : fold + 1]
        return np.asarray(sum(1 / len(models) * ask(model, X) for model in models))


class FoldModels(Folds[Blend]):
    """The default model."""

    @classmethod
    def fit(cls, rows: Table, progress: Progress) -> Self:
        training = training_rows(rows)
        X, y, person = training.matrix(), training.case, training.person

        def fit(learn: Ints) -> Blend:
            return Blend(rows.schema.predictors).fit(X[learn], y[learn], person[learn])

        return cls.learn(training, fit, sample_size(rows), progress)

    def row_risks(self, rows: Table) -> Floats:
        """The risk that each row's own values give; NaN for the ineligible.

        A person's one risk is that of their latest row: index the result with `rows.latest`.
        """
        risk = np.full(len(rows), np.nan)
        risk[rows.eligible] = expit(self.each(rows.take(rows.eligible), self.log_odds))
        return risk

    def each(
        self, people: Table, ask: Callable[[int, Floats], Floats], shape: tuple[int, ...] = ()
    ) -> Floats:
        """`log_odds` or `contributions`, for people of any folds."""
        return by_fold(self.matrix(people), self.fold_of(people.keys), ask, shape)

    def matrix(self, people: Table) -> Floats:
        return people.matrix()

    def log_odds(self, fold: int, X: Floats) -> Floats:
        return self.as_fold(fold, X, Blend.decision_function)

    def risks(self, fold: int, X: Floats) -> Floats:
        return np.asarray(expit(self.log_odds(fold, X)))

    def contributions(self, fold: int, X: Floats) -> Floats:
        return self.as_fold(fold, X, Blend.contributions)

    def save(self, folder: Path) -> None:
        self.members.to_parquet(folder / MEMBERS_FILE, index=False)
        for k, model in enumerate(self.folds):
            model.save(folder / f"fold-{k}")

    @staticmethod
    def load_folds(folder: Path, columns: Sequence[Column]) -> tuple[Blend, ...]:
        return tuple(Blend.load(folder / f"fold-{k}", columns) for k in range(FOLDS))


def by_fold(X: Floats, fold: Ints, ask: Callable[[int, Floats], Floats], shape: tuple[int, ...]) -> Floats:
    answer = np.zeros((len(X), *shape))
    for k in np.unique(fold).tolist():
        chosen = np.flatnonzero(fold == k)
        for start in range(0, len(chosen), ROWS_AT_ONCE):
            batch = chosen[start : start + ROWS_AT_ONCE]
            answer[batch] = ask(k, X[batch])
    return answer


def training_rows(rows: Table) -> Table:
    """Every labelled, eligible row, or an error that says what is too few."""
    people = rows.people()
    require_enough(
        people.case[people.labelled],
        "A risk model",
        " To screen anyway, import a model or adopt an existing score.",
    )
    return rows.take(rows.trainable)


def sample_size(rows: Table, most: int | None = None) -> int | None:
    """How many rows each fold learns from, where there are too many to use them all."""
    limit = MAX_CELLS // max(len(rows.schema.predictors), 20)
    limit = min(limit, most or limit)
    return limit if rows.trainable.sum() * (FOLDS - 1) / FOLDS > limit else None
