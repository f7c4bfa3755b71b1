"""The models that can be compared. Each is fitted to a `Sample`, and gives class probabilities."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import isqrt

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, logit, ndtri, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.naive_bayes import CategoricalNB

from core.base import Floats, Ints, Mask
from core.data.cohort import Projection
from core.data.columns import Column
from core.errors import UserError
from core.models.blend import Blend
from core.models.boosted import fit_boosted
from core.models.calibration import INNER_FOLDS, holds_out, inner_splits
from core.models.encoding import Binner, Standardiser
from core.models.recipes import LearnerName
from core.models.tree import PrunedTree
from core.models.voting import voters
from core.patterns.settings import STRENGTH
from core.patterns.votes import PatternClassifier
from core.projections.linear import LinearMap

Predict = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Sample:
    """Training rows. Every class from 0 up to the highest is present."""

    columns: tuple[Column, ...]
    X: Floats
    y: Ints
    case: Mask
    person: Ints
    class_weights: Floats
    penalty: float | None = None
    """For pruning a tree, where it has already been chosen."""
    strength: float = STRENGTH
    """For patterns."""

    @property
    def weights(self) -> Floats:
        """For each row, averaging one."""
        return np.asarray(self.class_weights[self.y] / self.class_weights[self.y].mean())

    def take(self, rows: Mask | Ints) -> "Sample":
        return replace(self, X=self.X[rows], y=self.y[rows], case=self.case[rows], person=self.person[rows])


def _logistic(sample: Sample) -> Predict:
    encode = Standardiser.fit(sample.X, sample.columns)
    fit = LogisticRegression(max_iter=1_000).fit(encode(sample.X), sample.y, sample.weights)
    return lambda X: fit.predict_proba(encode(X))


def _one_column(sample: Sample) -> Predict:
    """Logistic regression on the value or, if that fits better, on the normal score of its rank."""
    values, counts = np.unique(sample.X[~np.isnan(sample.X)], return_counts=True)
    if len(values) < 3:
        return _logistic(sample)
    normal = ndtri((counts.cumsum() - counts / 2) / counts.sum())
    by_rank = _logistic(replace(sample, X=np.interp(sample.X, values, normal)))
    choices: list[Predict] = [_logistic(sample), lambda X: by_rank(np.interp(X, values, normal))]
    return min(choices, key=lambda predict: log_loss(sample.y, predict(sample.X)))


def _bayes(sample: Sample) -> Predict:
    bins = Binner.fit(sample.X, sample.columns)
    fit = CategoricalNB(min_categories=bins.sizes).fit(bins(sample.X), sample.y)
    return _reweighted(sample, lambda X: fit.predict_proba(bins(X)))


def _neighbours(sample: Sample) -> Predict:
    encode, k = Standardiser.fit(sample.X, sample.columns), isqrt(len(sample.y))
    votes, average = voters(encode(sample.X), sample.y, k), np.bincount(sample.y) / len(sample.y)
    # One average neighbour more, so that no class is ever impossible.
    return _reweighted(sample, lambda X: (k * votes(encode(X)) + average) / (k + 1))


def _tree(sample: Sample) -> Predict:
    return PrunedTree(sample.columns, sample.penalty).fit(
        sample.X, sample.y, sample.case, sample.person, sample.weights
    )


def _patterns(sample: Sample) -> Predict:
    def log_odds(y: Mask) -> Predict:
        fitted = PatternClassifier.fit(sample.X, y, sample.columns, sample.strength)
        return lambda X: logit(y.mean()) + fitted.score(X)

    return _reweighted(sample, _each_against_the_rest(sample, log_odds))


def _default(sample: Sample) -> Predict:
    def log_odds(y: Mask) -> Predict:
        return Blend(sample.columns).fit(sample.X, y, sample.person).decision_function

    return _reweighted(sample, _each_against_the_rest(sample, log_odds))


def _boosted(sample: Sample) -> Predict:
    def log_odds(y: Mask) -> Predict:
        X, weights, held = sample.X, sample.weights, next(inner_splits(y, sample.person))
        fit = partial(fit_boosted, columns=sample.columns, cases=int(min(y.sum(), (~y).sum())))
        trees = fit(X[~held], y[~held], weights=weights[~held], stop=(X[held], y[held], weights[held]))
        return (trees if holds_out(y) else fit(X, y, weights=weights, stop=trees.rounds)).log_odds

    return _each_against_the_rest(sample, log_odds)


def _map(projection: Projection, sample: Sample) -> Predict:
    def log_odds(y: Mask) -> Predict:
        try:
            return LinearMap(sample.columns, projection).fit(sample.X, y).decision_function
        except UserError:
            raise UserError("A map needs at least two predictors that vary.") from None

    return _reweighted(sample, _each_against_the_rest(sample, log_odds))


def _each_against_the_rest(sample: Sample, fit: Callable[[Mask], Predict]) -> Predict:
    """Any number of classes from a learner of two. A class too small to fold keeps its share of the rows."""

    def one(y: Mask) -> Predict:
        if min(len(pd.unique(sample.person[side])) for side in (y, ~y)) >= INNER_FOLDS:
            return fit(y)
        return lambda X: np.full(len(X), np.log(y.sum() / (~y).sum()))

    if sample.y.max() == 1:
        second = one(sample.y == 1)
        return lambda X: expit(second(X)[:, None] * [-1, 1])
    models = [one(sample.y == k) for k in range(sample.y.max() + 1)]
    return lambda X: softmax(np.column_stack([log_expit(model(X)) for model in models]), axis=1)


def _reweighted(sample: Sample, predict: Predict) -> Predict:
    """For a learner that takes no weights: by Bayes' rule, weighting a class multiplies its probability."""

    def weighted(X: Floats) -> Floats:
        shares = predict(X) * sample.class_weights
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    return weighted


FIT: dict[LearnerName, Callable[[Sample], Predict]] = {
    "default": _default,
    "logistic": _logistic,
    "lda": partial(_map, "lda"),
    "pca": partial(_map, "pca"),
    "bayes": _bayes,
    "knn": _neighbours,
    "tree": _tree,
    "boosted": _boosted,
    "patterns": _patterns,
    "age": _one_column,
    "score": _one_column,
}
