"""Logistic regression whose priors are learned from the training rows, by MacKay's evidence updates."""

import warnings

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from core.base import Floats, Ints, Mask

NEWTON_UP_TO = 600
"""The number of coefficients beyond which forming the Hessian costs more than it saves."""
PRIORS_MATTER_UP_TO = 4_000
"""With more than this in the smaller class, the data outweighs any reasonable prior."""
UPDATES = 6
# How many well-determined coefficients it takes to pull a prior half way from where it starts.
KIND_INERTIA = 4
TERM_INERTIA = 3


def fit_logistic(design: Floats, y: Mask, kind: Ints, term: Ints) -> tuple[float, Floats]:
    """The intercept and the coefficients. `design` has shape (coefficients, rows), and is overwritten.

    Every prior starts as a standard normal. Its variance is then multiplied by one factor for the
    coefficient's kind and one for its term, so that strong predictors are shrunk less and idle ones more.
    """
    newton = len(design) <= NEWTON_UP_TO
    fit = LogisticRegression(solver="newton-cholesky" if newton else "lbfgs", max_iter=1_000, warm_start=True)
    _refit(fit, design, y)
    scale: Floats = np.ones(len(design))
    if newton and min(y.sum(), (~y).sum()) <= PRIORS_MATTER_UP_TO:
        scale, start = _prior_scales(design, y, fit.decision_function(design.T), kind, term)
        design *= scale[:, None].astype(design.dtype)
        fit.coef_ = (start / scale)[None].astype(design.dtype)
        _refit(fit, design, y)
    return float(fit.intercept_[0]), fit.coef_[0] * scale


def _refit(fit: LogisticRegression, design: Floats, y: Mask) -> None:
    with warnings.catch_warnings():
        # Started at the optimum, single precision finds no step that gains, and another solver confirms it.
        warnings.filterwarnings("ignore", "Line search of Newton solver")
        fit.fit(design.T, y)


def _prior_scales(design: Floats, y: Mask, log_odds: Floats, kind: Ints, term: Ints) -> tuple[Floats, Floats]:
    """Each prior's standard deviation, and the coefficients under it, where the likelihood is a quadratic."""
    risk = expit(log_odds)
    weight = risk * (1 - risk)
    # Centring by the weights takes the intercept out of the problem.
    centred = design - (design @ weight / weight.sum())[:, None]
    pull = (centred @ (weight * log_odds + y - risk)).astype(float)
    centred *= np.sqrt(weight)
    information = (centred @ centred.T).astype(float)
    by_kind: Floats = np.ones(len(design))
    by_term = by_kind
    for _ in range(UPDATES):
        variance = by_kind * by_term
        posterior = np.linalg.inv(information + np.diag(1 / variance))
        coefficients = posterior @ pull
        determined = (1 - np.diag(posterior) / variance).clip(0, 1)
        by_kind = _pooled(coefficients**2 / by_term, determined, kind, KIND_INERTIA)
        by_term = _pooled(coefficients**2 / by_kind, determined, term, TERM_INERTIA)
    return np.sqrt(by_kind * by_term), coefficients


def _pooled(squares: Floats, determined: Floats, group: Ints, inertia: float) -> Floats:
    return ((np.bincount(group, squares) + inertia) / (np.bincount(group, determined) + inertia))[group]
