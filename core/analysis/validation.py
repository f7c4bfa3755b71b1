"""How well a study's model and maps do on people they did not see."""

import numpy as np

from core.analysis.plane import fitting_people
from core.analysis.risks import saved_risks
from core.analysis.selection import member_rows, members
from core.base import Frozen
from core.data.cohort import Cohort, Projection
from core.evaluation.performance import Performance, Ranking, measure
from core.evaluation.splits import folds_by_person
from core.projections.linear import LinearMap
from core.workspace.study import Study

MAP_FOLDS = 10


class MapValidation(Frozen):
    people: int
    error: float
    baseline_error: float
    auroc: float


def model_performance(study: Study, cohort: Cohort) -> Performance:
    """Over rows, not people: which row is a person's last may itself depend on the outcome."""
    known = member_rows(study, cohort) & study.rows.trainable
    return measure(study.rows.case[known], saved_risks(study, study.rows)[known], study.rows.person[known])


def map_validation(study: Study, cohort: Cohort, projection: Projection) -> MapValidation:
    """The separator as a classifier, with scaling, axes and line all refitted in each fold."""
    sample = fitting_people(study)
    X, y = sample.matrix(), sample.case
    fold = folds_by_person(y, MAP_FOLDS)
    score = np.empty(len(y))
    for k in range(MAP_FOLDS):
        held = fold == k
        score[held] = (
            LinearMap(study.schema.predictors, projection).fit(X[~held], y[~held]).decision_function(X[held])
        )
    chosen = np.isin(sample.positions, study.people.positions[members(study, cohort)])
    y, score = y[chosen], score[chosen]
    return MapValidation(
        people=len(y),
        auroc=Ranking.of(y, score).auroc[0],
        error=np.mean((score > 0) != y),
        baseline_error=min(y.mean(), 1 - y.mean()),
    )
