"""The three corrections for rare classes in the Interactive Medical Miner."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import mutual_info_score
from sklearn.neighbors import NearestNeighbors

from core.base import Floats, Ints
from core.data.columns import Column
from core.models.encoding import Binner, Standardiser

NEIGHBOURS = 5
SEED = 0


def information_gain(X: Floats, y: Ints, columns: Sequence[Column]) -> Floats:
    """In nats, less what chance alone would give, which would otherwise favour columns with many values."""
    gains, classes = [], y.max() + 1
    for bins in Binner.fit(X, columns)(X).T:
        counts = np.bincount(bins * classes + y, minlength=(bins.max() + 1) * classes).reshape(-1, classes)
        by_chance = (counts.any(axis=1).sum() - 1) * (counts.any(axis=0).sum() - 1) / (2 * len(y))
        gains.append(mutual_info_score(None, None, contingency=counts) - by_chance)
    return np.array(gains)


def smote(X: Floats, columns: Sequence[Column], rate: float) -> tuple[Floats, Ints]:
    """Made-up rows for one class, `rate` percent as many as `X` has, and the row that each was made from.

    SMOTE-NC: a number lies between the row's and a near neighbour's, and a category is the commonest among
    the row and its neighbours. imbalanced-learn's refuses missing values and tables with no number, and
    does not say where a row came from, which keeping a person within one fold needs.
    """
    rng = np.random.default_rng(SEED)
    seeds = np.resize(rng.permutation(len(X)), round(len(X) * rate / 100))
    if len(X) < 2 or not len(seeds):
        return X[seeds], seeds
    k = min(NEIGHBOURS, len(X) - 1)
    search = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(Standardiser.fit(X, columns)(X))
    near = search.kneighbors(return_distance=False)
    partners, gaps = near[seeds, rng.integers(k, size=len(seeds))], rng.random(len(seeds))
    voters = np.column_stack([np.arange(len(X)), near])
    made = np.empty((len(seeds), len(columns)), dtype=X.dtype)
    for j, (x, column) in enumerate(zip(X.T, columns, strict=True)):
        # A yes or no that is stored as a number has no values in between.
        if column.levels or len(np.unique(x[~np.isnan(x)])) <= 2:
            votes = np.nan_to_num(x, nan=np.inf)[voters]
            winner = (votes[:, :, None] == votes[:, None, :]).sum(axis=2).argmax(axis=1)
            made[:, j] = x[voters[seeds, winner[seeds]]]
        else:
            made[:, j] = x[seeds] + gaps * np.nan_to_num(x[partners] - x[seeds])
    return made, seeds


def class_weights(costs: Floats) -> Floats:
    """As Weka does it: a class weighs as much as the mistakes about its members cost."""
    return np.asarray(costs.sum(axis=1))


def cheapest(weighted: Floats, costs: Floats) -> Ints:
    """The class of least expected cost, from the probabilities of a model trained under `class_weights`."""
    return np.asarray((weighted / class_weights(costs) @ costs).argmin(axis=1))
