"""How the model treats a predictor on average: its partial dependence, and how much it matters."""

from dataclasses import dataclass, field

import numpy as np

from core.analysis.patient.dials import dial
from core.analysis.patient.inputs import Inputs
from core.analysis.risks import active_model
from core.base import Floats
from core.data.columns import Column
from core.workspace.study import Study

SAMPLE_SIZES = (40, 400)
CELLS = 6_000
"""So a wide table is tried on fewer people, within those sizes."""
SEED = 0


@dataclass(frozen=True)
class _Sample:
    by_fold: dict[int, Floats]
    curves: dict[tuple[str, bytes], Floats] = field(default_factory=dict)


def partial_dependence(study: Study, column: Column) -> Floats:
    """At each value of the column's grid, the mean risk of a sample of people if they all had it."""
    sample, grid = _sample(study), dial(study, column).grid
    if (key := (column.name, grid.tobytes())) not in sample.curves:
        inputs, model = Inputs(study.scored), active_model(study)
        risks = [
            model.risks(fold, inputs.varied(X, column.name, grid)[:, : inputs.count].astype(np.float32))
            for fold, X in sample.by_fold.items()
        ]
        sample.curves[key] = np.hstack([r.reshape(len(grid), -1) for r in risks]).mean(axis=1)
    return sample.curves[key]


def by_importance(study: Study) -> list[Column]:
    """The predictors, from the one whose reasons are largest on average."""

    def compute() -> list[Column]:
        predictors, model = study.scored.predictors, active_model(study)
        pushes = np.vstack(
            [
                model.contributions(fold, X[:, : len(predictors)].astype(np.float32))
                for fold, X in _sample(study).by_fold.items()
            ]
        )
        return [predictors[j] for j in np.argsort(-np.abs(pushes[:, :-1]).mean(axis=0), kind="stable")]

    return study.whole.remember(("importance", study.model_key), compute)


def _sample(study: Study) -> _Sample:
    def compute() -> _Sample:
        people, inputs = study.whole.people, Inputs(study.scored)
        size = int(np.clip(CELLS // inputs.count, *SAMPLE_SIZES))
        among = np.flatnonzero(people.labelled) if people.enough_to_learn else np.arange(len(people))
        some = people.take(np.random.default_rng(SEED).permutation(among)[:size])
        X, fold = some.matrix(inputs.columns, float), active_model(study).fold_of(some.keys)
        return _Sample({k: X[fold == k] for k in np.unique(fold).tolist()})

    return study.whole.remember(("dependence", study.model_key), compute)
