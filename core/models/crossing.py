"""A recipe tried on some people: five folds, everyone's out-of-fold prediction, and what it learned."""

import numpy as np
from scipy.special import expit

from core.base import Floats, Progress
from core.data.table import Table
from core.evaluation.performance import Ranking, places
from core.evaluation.splits import at_most
from core.models.candidates import Candidate, Corrected, case_classes, decide, sample_of
from core.models.findings import Findings
from core.models.folds import FOLDS, Folds, sample_size, training_rows
from core.models.outline import outline
from core.models.recipes import Recipe
from core.models.reliance import reliance
from core.models.tree import PrunedTree


def cross_fit(recipe: Recipe, rows: Table, progress: Progress) -> tuple[Findings, Floats]:
    """The array has each row's risk, its risk before recalibration and its class; shape (3, rows)."""
    training = training_rows(rows)
    sample, cases = sample_of(recipe, training), case_classes(recipe, rows)
    limit = sample_size(rows, recipe.most_rows)
    model = Folds.learn(
        training, lambda some: Candidate.fit(recipe, cases, sample.take(some)), limit, progress
    )

    progress(FOLDS / (FOLDS + 1), "Scoring everyone")
    answers = model.route(rows.take(rows.eligible), Candidate.answers, (1 + len(cases),), sample.columns)
    found = np.full((3, len(rows)), np.nan)
    found[:, rows.eligible] = expit(answers[:, 0]), answers[:, 1:] @ cases, decide(recipe, answers[:, 1:])

    tree = None
    if recipe.learner == "tree":
        everyone = at_most(limit or len(training), np.arange(len(training)), training.case)
        fitted = Corrected.fit(recipe, sample.take(everyone)).predict
        assert isinstance(fitted, PrunedTree)
        tree = outline(fitted, rows.people())
    relied = reliance(
        lambda k, X: model.folds[k].decision_function(X),
        model.fold_of(training.keys),
        training,
        sample.columns,
    )
    falls = recipe.column is not None and Ranking.of(sample.case, places(sample.X[:, 0])).auroc[0] < 0.5
    return Findings(sampled_rows=limit, reliance=relied, tree=tree, lower_is_riskier=falls), found
