"""The one scoring path: fold models, and the record of which of them left each person out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, Self, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from core.base import Floats, Ints, Progress
from core.data.columns import Column
from core.data.table import ROWS_A_BATCH, Table
from core.evaluation.splits import at_most, folds_by_person, require_enough
from core.models.blend import Blend
from core.models.files import MEMBERS_FILE
from core.parallel import Piece, on_cluster, on_cores

FOLDS = 5
STRANGER = -1
MAX_CELLS = 6_000_000
"""Rows times predictors that one fold model learns from. Past it the rows are sampled; all are scored."""
LEAST_SHARE = 0.1
"""Of such a sample, for the rarer class. In proportion, a rare outcome would lose nearly all its cases."""

M = TypeVar("M")
Ask = Callable[[int, Floats], Floats]
"""From a fold, and rows that all belong to it, to an answer for each."""


@dataclass(frozen=True)
class Folds(Generic[M]):
    """Someone in `members` is scored by the fold that left them out; anyone else by the mean log-odds."""

    folds: tuple[M, ...]
    members: pd.DataFrame
    """A `key` and a `fold` for each person in the training rows."""

    @classmethod
    def learn(cls, rows: Table, fitting: Callable[[Ints], Piece[M]], progress: Progress) -> Self:
        """`fitting` is given the positions of the rows that a fold may learn from."""
        known = training_rows(rows)
        fold = folds_by_person(rows.case[known], FOLDS, rows.kin[known]).astype(np.int8)
        folds: list[M] = []
        progress(0, f"Training {FOLDS} folds")
        for model in on_cluster(fitting(known[fold != k]) for k in range(FOLDS)):
            folds.append(model)
            progress(len(folds) / (FOLDS + 1), f"Trained {len(folds)} of {FOLDS} folds")
        first = np.unique(rows.person[known], return_index=True)[1]
        return cls(tuple(folds), pd.DataFrame({"key": rows.keys.array[known[first]], "fold": fold[first]}))

    def fold_of(self, keys: pd.Series) -> Ints:
        asked, known, fold = _chunked(keys), _chunked(self.members["key"]), self.members["fold"].to_numpy()
        if asked.equals(known):
            return fold
        if 4 * len(asked) < len(known):  # a table of millions is not built to look up a few
            wanted = pc.is_in(known, asked)
            known, fold = known.filter(wanted), fold[np.asarray(wanted)]
        return np.asarray(np.append(fold, np.int8(STRANGER))[pc.index_in(asked, known).fill_null(-1)])

    def route(self, rows: Table, columns: Sequence[Column], ask: Ask, shape: tuple[int, ...] = ()) -> Floats:
        """Each row's answer from its own fold; NaN for the ineligible."""
        fold, answers = self.fold_of(rows.keys), np.full((len(rows), *shape), np.nan)

        def answer(batch: Ints) -> None:
            answers[batch] = by_fold(rows.matrix(columns, rows=batch), fold[batch], ask, shape)

        list(on_cores(partial(answer, batch[rows.eligible[batch]]) for batch in rows.batches()))
        return answers

    def as_fold(self, fold: int, X: Floats, ask: Callable[[M, Floats], Floats]) -> Floats:
        """For rows that all belong to one fold, or all to STRANGER."""
        models = self.folds if fold == STRANGER else self.folds[fold : fold + 1]
        return np.asarray(sum(1 / len(models) * ask(model, X) for model in models))


class FoldModels(Folds[Blend]):
    """The default model."""

    @classmethod
    def fit(cls, rows: Table, progress: Progress) -> Self:
        columns, limit = rows.schema.predictors, sample_size(rows) or len(rows)

        def fitting(allowed: Ints) -> Piece[Blend]:
            some = at_most(limit, allowed, rows.case, LEAST_SHARE)
            y, prevalence = rows.case[some], float(rows.case[allowed].mean())
            return partial(Blend(columns).fit, rows.matrix(rows=some), y, rows.kin[some], prevalence)

        return cls.learn(rows, fitting, progress)

    def row_risks(self, rows: Table) -> Floats:
        """The risk that each row's own values give; NaN for the ineligible.

        A person's one risk is that of one row: index the result with `rows.speaker`.
        """
        return self.route(rows, self.columns, self.risks)

    @property
    def columns(self) -> Sequence[Column]:
        """Those of the matrices that it takes."""
        return self.folds[0].columns

    def matrix(self, people: Table) -> Floats:
        return people.matrix(self.columns)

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


def _chunked(keys: pd.Series) -> pa.ChunkedArray:
    return pa.table({"key": keys})["key"]


def by_fold(X: Floats, fold: Ints, ask: Ask, shape: tuple[int, ...]) -> Floats:
    answer = np.zeros((len(X), *shape))
    for k in np.unique(fold).tolist():
        chosen = np.flatnonzero(fold == k)
        for start in range(0, len(chosen), ROWS_A_BATCH):
            batch = chosen[start : start + ROWS_A_BATCH]
            answer[batch] = ask(k, X[batch])
    return answer


def training_rows(rows: Table) -> Ints:
    """The position of every labelled, eligible row, or an error that says what is too few."""
    known = rows.speaks & rows.labelled
    kinds = np.flatnonzero(np.bincount(2 * rows.kin[known].astype(np.int64) + rows.case[known]))
    require_enough(
        kinds % 2 == 1,  # copies count once
        "A risk model",
        " To screen anyway, import a model or adopt an existing score.",
    )
    return np.flatnonzero(rows.trainable)


def sample_size(rows: Table, most: int | None = None) -> int | None:
    """How many rows each fold learns from, where there are too many to use them all."""
    limit = MAX_CELLS // max(len(rows.schema.predictors), 20)
    limit = min(limit, most or limit)
    return limit if rows.trainable.sum() * (FOLDS - 1) / FOLDS > limit else None
