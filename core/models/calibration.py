"""From held-out log-odds to calibrated ones, by a straight line, so that reasons still add up."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from core.base import Floats, Ints, Mask
from core.evaluation.splits import folds_by_person

INNER_FOLDS = 3
HOLDOUT_FOLDS = 6
HOLDOUT_FROM = 5_000
"""With this many in the smaller class, one held-out sixth is enough, and nothing is refitted."""
SHARE_PRIOR = 0.2
"""The prior standard deviation of a part's weight about its expected share of the total."""


def holds_out(y: Mask) -> bool:
    return bool(min(y.sum(), (~y).sum()) >= HOLDOUT_FROM)


def inner_splits(y: Mask, person: Ints | None) -> Iterator[Mask]:
    """The rows to hold out, in turn, within some training rows."""
    fold = folds_by_person(y, HOLDOUT_FOLDS if holds_out(y) else INNER_FOLDS, person)
    return (fold == k for k in range(1 if holds_out(y) else INNER_FOLDS))


def weigh(parts: Floats, y: Mask, shares: tuple[float, ...], slope_prior: float) -> Floats:
    """An intercept and a weight, never negative, for each column of log-odds. Rows of NaN are passed over.

    The weights are expected to be in the proportions of `shares`, and to add up to one within `slope_prior`.
    """
    seen = ~np.isnan(parts[:, 0])
    design, y = np.column_stack([np.ones(seen.sum()), parts[seen]]), y[seen]
    start, count = np.array([0, *shares]), len(shares)
    tilt = (np.eye(count) - np.array(shares)[:, None])[1:] / SHARE_PRIOR
    priors = np.column_stack([np.zeros(count), np.vstack([np.ones(count) / slope_prior, tilt])])

    def cost(w: Floats) -> tuple[float, Floats]:
        z, away = design @ w, priors @ (w - start)
        loss = -log_expit(np.where(y, z, -z)).sum() + away @ away / 2
        return loss / len(y), (design.T @ (expit(z) - y) + away @ priors) / len(y)

    return np.asarray(
        minimize(cost, start, jac=True, bounds=[(None, None), *[(0, None)] * count], tol=1e-10).x
    )
