"""How much a map tells: the variance that it shows, and its error beside other classifiers'."""

from math import isqrt

import numpy as np
from scipy.special import logit
from sklearn.neighbors import KNeighborsClassifier

from core.analysis import contest
from core.analysis.designs import MAX_FITTED, fitting_people, weighted_columns
from core.analysis.plane import plane
from core.analysis.risks import risks
from core.analysis.selection import members
from core.analysis.trials import ACTIVE, Order, is_done, predictions
from core.base import Floats, Frozen, Mask
from core.data.cohort import EVERYONE, Cohort, Design
from core.data.table import Table
from core.errors import UserError
from core.evaluation.performance import Ranking
from core.evaluation.splits import at_most, folds_by_person
from core.models.recipes import LearnerName, Recipe
from core.phrasing import percent
from core.projections.linear import LinearMap
from core.workspace.study import Study

MAP_FOLDS = 10
RIVALS: tuple[LearnerName, ...] = ("logistic", "bayes", "tree", "knn")


class Score(Frozen):
    error: float
    """At even odds."""
    auroc: float

    @classmethod
    def of(cls, case: Mask, log_odds: Floats) -> "Score":
        return cls(auroc=Ranking.of(case, log_odds).auroc[0], error=np.mean((log_odds > 0) != case))


class MapValidation(Score):
    people: int
    baseline_error: float


class Explained(Frozen):
    across: float
    up: float

    @property
    def sentence(self) -> str:
        across, up, both = map(percent, (self.across, self.up, self.across + self.up))
        return f"It shows {both} of the variance: {across} on the horizontal axis, and {up} on the vertical."


class Sides(Frozen):
    """The cohort, by the separator and by the threshold."""

    past: int
    flagged: int
    both: int


def map_validation(study: Study, cohort: Cohort, design: Design) -> MapValidation:
    """The separator as a classifier, with scaling, axes and line all refitted in each fold.

    UMAP has none, and never sees an outcome; it is judged by the vote of each person's neighbours on it.
    """
    sample, measured = fitting_people(study, design), _measured(study, cohort)
    out_of_fold = study.whole.remember(("map log-odds", design), lambda: _out_of_fold(study, design, sample))
    case, fitted = measured.case, np.isin(measured.positions, sample.positions)
    log_odds = np.empty(len(case))
    log_odds[fitted] = out_of_fold[np.searchsorted(sample.positions, measured.positions[fitted])]
    if not fitted.all():  # the map has not seen these
        log_odds[~fitted] = _fit_and_ask(study, design, sample, measured.take(~fitted))
    return MapValidation(
        **Score.of(case, log_odds).model_dump(),
        people=len(case),
        baseline_error=min(case.mean(), 1 - case.mean()),
    )


def rivals(study: Study) -> Order:
    return Order(viewer=study.viewer, recipes=tuple(Recipe(learner=n) for n in RIVALS), cohorts=(EVERYONE,))


def rival_scores(study: Study, cohort: Cohort) -> dict[str, Score]:
    """By title, those that have been trained, on the people that the map is measured on."""
    measured = _measured(study, cohort)
    rows, scores = np.searchsorted(study.rows.positions, measured.positions), {}
    for trial in (ACTIVE, *rivals(study).trials):
        if is_done(study, trial):
            try:
                risk = predictions(study, trial).risk[rows]
            except UserError:
                continue
            scores[contest.title(study, trial)] = Score.of(measured.case, logit(risk))
    return scores


def explained(study: Study, design: Design) -> Explained:
    """Of a linear map, among the people that it was fitted on."""
    fitted = plane(study, design).fitted
    assert fitted is not None
    across, up = fitted.explained(fitting_people(study, design).matrix(fitted.columns))
    return Explained(across=across, up=up)


def sides(study: Study, cohort: Cohort, design: Design, threshold: float) -> Sides:
    flat, chosen = plane(study, design), members(study, cohort)
    assert flat.fitted is not None
    past = chosen & (flat.points @ flat.fitted.normal_ + flat.fitted.intercept_ > 0)
    flagged = chosen & (risks(study) >= threshold)
    return Sides(past=past.sum(), flagged=flagged.sum(), both=(past & flagged).sum())


def _measured(study: Study, cohort: Cohort) -> Table:
    people = study.people
    return people.take(
        at_most(MAX_FITTED, np.flatnonzero(members(study, cohort) & people.labelled), people.case)
    )


def _out_of_fold(study: Study, design: Design, sample: Table) -> Floats:
    fold, log_odds = folds_by_person(sample.case, MAP_FOLDS, sample.kin), np.empty(len(sample))
    for held in (fold == k for k in range(MAP_FOLDS)):
        log_odds[held] = _fit_and_ask(study, design, sample.take(~held), sample.take(held))
    return log_odds


def _fit_and_ask(study: Study, design: Design, training: Table, asked: Table) -> Floats:
    if design.projection == "umap":
        everyone, points = study.whole.people.positions, plane(study.whole, design).drawn
        seen, new = (points[np.searchsorted(everyone, rows.positions)] for rows in (training, asked))
        vote = KNeighborsClassifier(isqrt(len(seen))).fit(seen, training.case)
        return np.asarray(logit(vote.predict_proba(new)[:, 1].clip(1e-6, 1 - 1e-6)))
    columns, emphasis = weighted_columns(study.schema, design)
    fitted = LinearMap(columns, design.projection, emphasis)
    return fitted.fit(training.matrix(columns), training.case, training.classes).decision_function(
        asked.matrix(columns)
    )
