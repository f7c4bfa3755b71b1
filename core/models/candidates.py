"""A recipe fitted to some rows: its learner, its correction, and a recalibration to the true prevalence."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import logit

from core.base import Floats, Ints, Mask
from core.data.table import Table
from core.errors import UserError
from core.models.calibration import holds_out, inner_splits, weigh
from core.models.imbalance import cheapest, class_weights, information_gain, smote
from core.models.learners import FIT, Predict, Sample
from core.models.recipes import Costs, Recipe, Selection, Smote
from core.models.tree import PrunedTree

SLOPE_PRIOR = 0.25
_NEVER_CERTAIN = 1e-7


def sample_of(recipe: Recipe, rows: Table, some: Ints) -> Sample:
    """Some labelled rows as the recipe sees them."""
    columns, classes = recipe.columns(rows.schema), len(case_classes(recipe, rows))
    X, y = rows.matrix(columns, rows=some), (rows.classes if recipe.variant else rows.case)[some].astype(int)
    costs = recipe.variant
    weights = class_weights(np.array(costs.matrix)) if isinstance(costs, Costs) else np.ones(classes)
    return Sample(columns, X, y, rows.case[some], rows.kin[some], weights, strength=recipe.patterns.strength)


def case_classes(recipe: Recipe, rows: Table) -> Mask:
    """Which of the classes that the recipe learns are cases."""
    schema = rows.schema
    return (
        np.isin(schema.outcome_column.levels, schema.outcome.positive) if recipe.variant else np.arange(2) > 0
    )


@dataclass(frozen=True)
class Corrected:
    """A learner under its variant. Its probabilities are not yet risks."""

    predict: Predict
    slots: Ints
    """The predictors that it uses."""
    spread: Floats
    """From the classes that it met to all of them; shape (met, classes)."""

    @classmethod
    def fit(cls, recipe: Recipe, sample: Sample) -> Self:
        variant, slots = recipe.variant, np.arange(len(sample.columns))
        if sample.case.all() or not sample.case.any():
            raise UserError("The cases, or the others, come from too few people to learn from.")
        if isinstance(variant, Selection):
            gain = information_gain(sample.X, sample.y, sample.columns)
            slots = np.sort(np.argsort(-gain, kind="stable")[: variant.keep])
            sample = replace(sample, columns=tuple(sample.columns[j] for j in slots), X=sample.X[:, slots])
        elif isinstance(variant, Smote):
            sample = _oversampled(sample, variant)
        met, y = np.unique(sample.y, return_inverse=True)
        predict = FIT[recipe.learner](replace(sample, y=y, class_weights=sample.class_weights[met]))
        return cls(predict, slots, np.eye(len(sample.class_weights))[met])

    def probabilities(self, X: Floats) -> Floats:
        return self.predict(X if len(self.slots) == X.shape[1] else X[:, self.slots]) @ self.spread


@dataclass(frozen=True)
class Candidate:
    corrected: Corrected
    cases: Mask
    """For each class."""
    intercept: float = 0.0
    slope: float = 1.0

    @classmethod
    def fit(cls, recipe: Recipe, cases: Mask, sample: Sample) -> Self:
        """The line is fitted to real rows that were held out before any correction was made."""
        if recipe.learner == "default" and recipe.variant is None:
            return cls(Corrected.fit(recipe, sample), cases)  # it calibrates itself
        whole = None if holds_out(sample.case) else Corrected.fit(recipe, sample)
        if whole and isinstance(whole.predict, PrunedTree):
            sample = replace(sample, penalty=whole.predict.penalty)  # or each inner fold would need its own
        log_odds = np.full((len(sample.y), 1), np.nan)
        for held in inner_splits(sample.case, sample.person):
            inner = cls(Corrected.fit(recipe, sample.take(~held)), cases)
            log_odds[held, 0] = inner.decision_function(sample.X[held])
        return cls(whole or inner.corrected, cases, *weigh(log_odds, sample.case, (1.0,), SLOPE_PRIOR))

    def answers(self, X: Floats) -> Floats:
        """The calibrated log-odds of being a case, then the learner's own probability of each class."""
        shares = self.corrected.probabilities(X)
        raw = (shares @ self.cases).clip(_NEVER_CERTAIN, 1 - _NEVER_CERTAIN)
        return np.column_stack([self.intercept + self.slope * logit(raw), shares])

    def decision_function(self, X: Floats) -> Floats:
        return self.answers(X)[:, 0]


def decide(recipe: Recipe, shares: Floats) -> Ints:
    """The class that the model itself would give each row."""
    if isinstance(recipe.variant, Costs):
        return cheapest(shares, np.array(recipe.variant.matrix))
    return np.asarray(shares.argmax(axis=1))


def _oversampled(sample: Sample, variant: Smote) -> Sample:
    """A made-up row belongs to the person that it was made from."""
    rows, values = [np.arange(len(sample.y))], [sample.X]
    for k, rate in enumerate(variant.rates):
        members = np.flatnonzero(sample.y == k)
        made, seeds = smote(sample.X[members], sample.columns, rate)
        rows.append(members[seeds])
        values.append(made)
    return replace(sample.take(np.concatenate(rows)), X=np.concatenate(values))
