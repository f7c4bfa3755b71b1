"""A recipe tried on some people: five folds, everyone's out-of-fold prediction, and what it learned."""

from functools import partial

import numpy as np
from scipy.special import expit

from core.base import Floats, Ints, Progress
from core.data.table import Table
from core.evaluation.performance import Ranking, places
from core.evaluation.splits import at_most
from core.models.candidates import Candidate, Corrected, case_classes, decide, sample_of
from core.models.findings import Findings
from core.models.folds import FOLDS, Folds, sample_size, training_rows
from core.models.learners import Sample
from core.models.outline import outline
from core.models.recipes import Recipe
from core.models.reliance import reliance
from core.models.tree import PrunedTree


def cross_fit(recipe: Recipe, rows: Table, progress: Progress) -> tuple[Findings, Floats]:
    """The array has each row's risk, its risk before recalibration and its class; shape (3, rows)."""
    columns, cases = recipe.columns(rows.schema), case_classes(recipe, rows)
    limit = sample_size(rows, recipe.most_rows)

    def sample(allowed: Ints) -> Sample:
        return sample_of(recipe, rows, at_most(limit or len(rows), allowed, rows.case))

    model = Folds.learn(
        rows, lambda allowed: partial(Candidate.fit, recipe, cases, sample(allowed)), progress
    )

    progress(FOLDS / (FOLDS + 1), "Scoring everyone")
    answers = model.route(rows, columns, partial(model.as_fold, ask=Candidate.answers), (1 + len(cases),))
    decided = np.where(rows.eligible, decide(recipe, answers[:, 1:]), np.nan)
    found = np.array([expit(answers[:, 0]), answers[:, 1:] @ cases, decided])

    known = training_rows(rows)
    tree = None
    if recipe.learner == "tree":
        fitted = Corrected.fit(recipe, sample(known)).predict
        assert isinstance(fitted, PrunedTree)
        tree = outline(fitted, rows.people())
    log_odds = partial(model.as_fold, ask=Candidate.decision_function)
    relied = reliance(log_odds, model.fold_of(rows.keys), rows, rows.trainable, columns)
    falls = False
    if recipe.column is not None:
        falls = Ranking.of(rows.case[known], places(rows.matrix(columns, rows=known)[:, 0])).auroc[0] < 0.5
    return Findings(sampled_rows=limit, reliance=relied, tree=tree, lower_is_riskier=falls), found
