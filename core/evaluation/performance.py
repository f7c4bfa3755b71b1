"""Discrimination and calibration of risks that were given without sight of the outcome."""

from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from core.base import Floats, Frozen, Mask
from core.errors import UserError

WEAK_AUROC = 0.6
UNLIKELY_AUROC = 0.99
_NEVER_CERTAIN = 1e-12
_STRETCH = 1_000
"""Makes the default penalty negligible. How to turn it off differs between scikit-learn versions."""


class Performance(Frozen):
    rows: int
    cases: int
    auroc: float
    log_loss: float
    calibration_slope: float
    mean_risk: float

    @property
    def caution(self) -> str:
        if self.auroc >= UNLIKELY_AUROC:
            return (
                f"These predictors tell cases from the rest almost perfectly (AUROC {self.auroc:.3f}). "
                "Check on the Data page that none is recorded after the outcome, or because of it."
            )
        if self.auroc >= WEAK_AUROC:
            return ""
        return (
            f"These predictors tell cases from the rest little better than chance (AUROC {self.auroc:.2f}), "
            "so the risks are a poor guide to whom to call."
        )


def auroc(case: Mask, score: Floats) -> float:
    if case.all() or not case.any():
        raise UserError("Performance needs both cases and people who are not. Widen the selection.")
    return float(roc_auc_score(case, score))


def measure(case: Mask, risk: Floats) -> Performance:
    area = auroc(case, risk)
    log_odds = logit(risk.clip(_NEVER_CERTAIN, 1 - _NEVER_CERTAIN))
    line = LogisticRegression(solver="newton-cholesky", tol=1e-6).fit(_STRETCH * log_odds[:, None], case)
    return Performance(
        rows=len(case),
        cases=int(case.sum()),
        auroc=area,
        log_loss=log_loss(case, risk),
        calibration_slope=_STRETCH * line.coef_[0, 0],
        mean_risk=risk.mean(),
    )
