"""One group's model: boosted trees, tuned on one part of its people and measured on another."""

import json
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import xgboost as xgb
from pydantic import Field
from scipy.special import expit, log_expit

from core.base import Floats, Frozen, Ints, Mask
from core.evaluation.performance import Estimate, Ranking, with_interval
from core.evaluation.splits import folds_by_person
from core.models.calibration import weigh

TEST, VALIDATION, TRAINING = range(3)
TRIALS = 3
MOST_TREES = 100
DISTANCE = 9.0
"""The learning rate times the number of trees."""
OTHERS_A_CASE = 2
ROWS = (6_000, 20_000)
"""Past the first, people of the commoner class are sampled; past the second, everyone."""
SLOPE_PRIOR = 0.25
SEED = 0


class Tuning(Frozen):
    max_depth: Annotated[int, Field(ge=1, le=10)]
    eta: float
    subsample: float
    min_child_weight: float
    gamma: float

    @property
    def trees(self) -> int:
        return min(MOST_TREES, round(DISTANCE / self.eta))


@dataclass(frozen=True)
class PanelModel:
    booster: xgb.Booster
    tuning: Tuning
    intercept: float
    slope: float
    """From the trees' sum to calibrated log-odds."""
    auroc: Estimate

    def estimates(self, X: Floats) -> Floats:
        return np.asarray(expit(self.intercept + self.slope * _margins(self.booster, X)))

    @property
    def trees(self) -> list[dict[str, Any]]:
        """As XGBoost saves them."""
        saved = json.loads(self.booster.save_raw("json"))
        return list(saved["learner"]["gradient_booster"]["model"]["trees"])


def parts(case: Mask, kin: Ints | None = None) -> Ints:
    """TEST, VALIDATION or TRAINING for each person, as 10, 10 and 80 in 100. One split serves all groups."""
    return np.minimum(folds_by_person(case, 10, kin), TRAINING).astype(np.int8)


def fit_panel(X: Floats, case: Mask, part: Ints, depth: int | None = None) -> PanelModel:
    """It is the same every time, so that a model need not be stored. `depth` overrules the tuning."""
    rng = np.random.default_rng(SEED)
    (learn, learn_weights), (check, check_weights) = (
        _sampled(np.flatnonzero(part == which), case, rng) for which in (TRAINING, VALIDATION)
    )
    # The paper's weight on cases, of which sampling the others has already done a part.
    lift = float(np.sqrt(learn_weights[~case[learn]].sum() / learn_weights[case[learn]].sum()))
    weights = learn_weights * np.where(case[learn], lift, 1)
    rows = xgb.DMatrix(X[learn], case[learn], weight=weights / weights.mean(), nthread=1)
    start = float(np.average(case[learn], weights=weights))
    tried = [(tuning, _boost(rows, tuning, start)) for tuning in _trials(rng, depth)]

    def loss(booster: xgb.Booster) -> float:
        log_odds = _margins(booster, X[check]) - np.log(lift)
        return float(-check_weights @ log_expit(np.where(case[check], log_odds, -log_odds)))

    tuning, booster = min(tried, key=lambda pair: loss(pair[1]))
    held, test = part == VALIDATION, part == TEST
    shift, slope = weigh(
        (_margins(booster, X[held]) - np.log(lift))[:, None], case[held], (1.0,), SLOPE_PRIOR
    )
    auroc = with_interval(*Ranking.of(case[test], _margins(booster, X[test])).auroc)
    return PanelModel(booster, tuning, float(shift - slope * np.log(lift)), float(slope), auroc)


def _trials(rng: np.random.Generator, depth: int | None) -> list[Tuning]:
    """A random search, with one trial at each shallow depth: among a few tests, deeper trees fit noise."""
    return [
        Tuning(
            max_depth=depth or 2 + k,
            eta=round(rng.uniform(0.2, 0.3), 2),
            subsample=round(rng.uniform(0.7, 1), 2),
            min_child_weight=int(rng.integers(3, 11)),
            gamma=int(rng.integers(0, 4)),
        )
        for k in range(TRIALS)
    ]


def _boost(rows: xgb.DMatrix, tuning: Tuning, start: float) -> xgb.Booster:
    fixed = {"objective": "binary:logistic", "base_score": start, "max_bin": 64, "nthread": 1, "seed": SEED}
    return xgb.train(fixed | tuning.model_dump(), rows, tuning.trees)


def _sampled(rows: Ints, case: Mask, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Some of the rows, each with how many it stands for."""
    rare, common = sorted((rows[case[rows]], rows[~case[rows]]), key=len)
    few = min(len(rare), ROWS[1] // (1 + OTHERS_A_CASE))
    many = min(len(common), max(ROWS[0] - few, OTHERS_A_CASE * few))
    chosen = [rng.choice(side, count, replace=False) for side, count in ((rare, few), (common, many))]
    return np.concatenate(chosen), np.repeat([len(rare) / few, len(common) / many], [few, many])


def _margins(booster: xgb.Booster, X: Floats) -> Floats:
    return np.asarray(booster.inplace_predict(X, predict_type="margin"), dtype=float)
