"""Logistic regression whose priors are learned from the training rows, by MacKay's evidence updates."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from core.base import Floats, Ints, Mask

PRIORS_UP_TO = 600
"""The number of coefficients beyond which learning their priors costs more than it gains."""
PRIORS_MATTER_UP_TO = 4_000
"""With more than this in the smaller class, the data outweighs any reasonable prior."""
UPDATES = 6
# How many well-determined coefficients it takes to pull a prior half way from where it starts.
KIND_INERTIA = 4
TERM_INERTIA = 3
CURVATURE_ROWS, CURVATURE_BLOCK = 16_000, 300
TOLERANCE = 0.005
"""In standard errors of the coefficients."""


def fit_logistic(design: Floats, y: Mask, kind: Ints, term: Ints) -> tuple[float, Floats]:
    """The intercept and the coefficients. `design` has shape (coefficients, rows), and is overwritten.

    Every prior starts as a standard normal. Its variance is then multiplied by one factor for the
    coefficient's kind and one for its term, so that strong predictors are shrunk less and idle ones more.
    """
    intercept, coefficients = ridge_logistic(design, y, float(logit(y.mean())), np.zeros(len(design)))
    if len(design) > PRIORS_UP_TO or min(y.sum(), (~y).sum()) > PRIORS_MATTER_UP_TO:
        return intercept, coefficients
    log_odds = np.float32(intercept) + coefficients.astype(design.dtype) @ design
    scale, start = _prior_scales(design, y, log_odds, kind, term)
    design *= scale[:, None].astype(design.dtype)
    intercept, coefficients = ridge_logistic(design, y, intercept, start / scale)
    return intercept, coefficients * scale


def ridge_logistic(design: Floats, y: Mask, intercept: float, start: Floats) -> tuple[float, Floats]:
    """The most probable intercept and coefficients under standard normal priors, searched from those given.

    Newton's method spends nearly all its time on the curvature. Here that is taken once, from some of the
    rows, and only sets the units in which L-BFGS searches: the optimum is that of all the rows.
    """
    step = 1 + len(y) // CURVATURE_ROWS
    some = design[:, ::step].astype(np.float32)
    risk = expit(intercept + start @ some)
    weight = step * risk * (1 - risk) + 1e-9
    centre = some @ weight / weight.sum()
    some -= centre[:, None].astype(np.float32)
    some *= np.sqrt(weight).astype(np.float32)
    ends = np.arange(CURVATURE_BLOCK, len(design), CURVATURE_BLOCK)
    units = [_whitening(block) for block in np.split(some, ends)]
    sign, unit = np.where(y, 1.0, -1.0), weight.sum() ** -0.5

    def reached(steps: Floats) -> tuple[float, Floats]:
        moved = np.concatenate([u @ part for u, part in zip(units, np.split(steps[1:], ends), strict=True)])
        return float(intercept + unit * steps[0] - centre @ moved), start + moved

    def cost(steps: Floats) -> tuple[float, Floats]:
        level, coefficients = reached(steps)
        fit = log_expit(sign * ((coefficients.astype(design.dtype) @ design).astype(float) + level))
        excess = sign * np.expm1(fit)
        slopes = np.split(design @ excess.astype(design.dtype) + coefficients - centre * excess.sum(), ends)
        return coefficients @ coefficients / 2 - fit.sum(), np.concatenate(
            [[unit * excess.sum()], *(part @ u for u, part in zip(units, slopes, strict=True))]
        )

    limits = {"gtol": TOLERANCE, "ftol": 1e-10, "maxcor": 30, "maxiter": 1_000}
    return reached(minimize(cost, np.zeros(1 + len(design)), jac=True, method="L-BFGS-B", options=limits).x)


def _whitening(weighted: Floats) -> Floats:
    curvature = (weighted @ weighted.T).astype(float)
    # The prior, and enough more that rounding cannot make it singular.
    curvature += np.diag(1 + 1e-4 * curvature.diagonal())
    return np.asarray(solve_triangular(cholesky(curvature), np.eye(len(curvature))))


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
