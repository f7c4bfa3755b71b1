"""An entropy tree with binary splits, pruned by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import xlogy
from sklearn.tree import DecisionTreeClassifier

from core.base import Floats, Ints, Mask
from core.data.columns import Column
from core.models.calibration import inner_splits
from core.models.encoding import common_levels

# A larger tree would no longer be something to read.
MAX_DEPTH = 6
MAX_LEAVES = 24
LEAST_IN_LEAF = 5
SMOOTHING = 3
"""Each leaf also counts this many average people, so that none is ever certain."""
PENALTIES = np.geomspace(2e-5, 0.3, 40)
"""The prices of a leaf that are tried, in nats a person."""
LEAF = -1


@dataclass(frozen=True)
class Test:
    """What a node asks about: a predictor's value or, for a category with no order, being in one level."""

    slot: int
    level: int | None


class Grown:
    """An unpruned tree. A node's children come after it."""

    def __init__(self, Z: Floats, y: Ints, weights: Floats, classes: int) -> None:
        self.fitted = DecisionTreeClassifier(
            criterion="entropy",
            max_depth=MAX_DEPTH,
            max_leaf_nodes=MAX_LEAVES,
            min_samples_leaf=LEAST_IN_LEAF,
            random_state=0,
        ).fit(Z, y, weights)
        self.classes = classes
        self.children: Ints = np.column_stack(
            [self.fitted.tree_.children_left, self.fitted.tree_.children_right]
        )
        self.counts = self.count(Z, y, weights)
        average = (self.counts[0] + 0.5) / (self.counts[0] + 0.5).sum()
        smoothed = self.counts + SMOOTHING * average
        self.shares: Floats = smoothed / smoothed.sum(axis=1, keepdims=True)

    def count(self, Z: Floats, y: Ints, weights: Floats) -> Floats:
        """The weight of each class at each node."""
        return np.asarray(self.fitted.decision_path(Z).T @ (np.eye(self.classes)[y] * weights[:, None]))

    def splits(self, penalties: Floats) -> Mask:
        """Cost-complexity pruning at every penalty at once: whether each node would keep its children."""
        entropy = -xlogy(self.counts, self.counts / self.counts.sum(axis=1, keepdims=True)).sum(axis=1)
        cost = entropy[:, None] / self.counts[0].sum() + penalties
        kept = np.zeros(cost.shape, dtype=bool)
        for node in np.flatnonzero(self.children[:, 0] != LEAF)[::-1]:
            apart = cost[self.children[node]].sum(axis=0)
            kept[node], cost[node] = apart < cost[node], np.minimum(apart, cost[node])
        return kept

    def ends(self, penalties: Floats) -> Ints:
        """For each node and penalty, the node at which someone on their way to it would stop."""
        kept = self.splits(penalties)
        end = np.zeros(kept.shape, dtype=int)
        for node in np.flatnonzero(self.children[:, 0] != LEAF):
            for child in self.children[node]:
                end[child] = np.where(kept[node] & (end[node] == node), child, end[node])
        return end

    def losses(self, Z: Floats, y: Ints, weights: Floats) -> Floats:
        """The log loss of other rows, at each of PENALTIES."""
        leaves = self.children[:, 0] == LEAF
        log_shares = np.log(self.shares)[self.ends(PENALTIES)[leaves]]
        return np.asarray(-np.einsum("lc,lpc->p", self.count(Z, y, weights)[leaves], log_shares))


class PrunedTree:
    tests: list[Test]
    grown: Grown
    end: Ints

    def __init__(self, columns: Sequence[Column], penalty: float | None = None) -> None:
        """Without a penalty, fitting chooses one."""
        self.columns, self.penalty = columns, penalty

    def fit(self, X: Floats, y: Ints, case: Mask, person: Ints, weights: Floats) -> Self:
        self.tests = [Test(slot, None) for slot, column in enumerate(self.columns) if not column.nominal]
        for slot, x in enumerate(X.T):
            if self.columns[slot].nominal:
                levels = common_levels(x[~np.isnan(x)]).tolist() or [0]
                either = len(self.columns[slot].levels) == 2 and not np.isnan(x).any()
                self.tests += [Test(slot, level) for level in (levels[:1] if either else levels)]
        Z, classes = self._answers(X), int(y.max()) + 1
        if self.penalty is None:
            loss = sum(
                Grown(Z[~held], y[~held], weights[~held], classes).losses(Z[held], y[held], weights[held])
                for held in inner_splits(case, person)
            )
            # Of penalties that do equally well, the highest.
            self.penalty = float(PENALTIES[::-1][np.argmin(np.flip(loss))])
        self.grown = Grown(Z, y, weights, classes)
        self.end = self.grown.ends(np.array([self.penalty]))[:, 0]
        return self

    def leaves(self, X: Floats) -> Ints:
        return np.asarray(self.end[self.grown.fitted.apply(self._answers(X))])

    def __call__(self, X: Floats) -> Floats:
        """Each class's probability."""
        return self.grown.shares[self.leaves(X)]

    def branches(self, node: int) -> tuple[Test, int, int] | None:
        """A node's test, its child for low values or other levels, and its other child. None at a leaf."""
        low, high = self.grown.children[node].tolist()
        if low == LEAF or self.end[low] != low:
            return None
        return self.tests[self.grown.fitted.tree_.feature[node]], low, high

    def beneath(self, node: int) -> list[int]:
        """The leaves that a node leads to."""
        branches = self.branches(node)
        return [node] if branches is None else self.beneath(branches[1]) + self.beneath(branches[2])

    def _answers(self, X: Floats) -> Floats:
        answers = [X[:, t.slot] if t.level is None else X[:, t.slot] == t.level for t in self.tests]
        return np.array(answers, dtype=np.float32).T
