"""One group's model, asked about one set of values. It gives an estimate, and never a person's risk."""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache
from sklearn.neighbors import NearestNeighbors

from core.analysis.labs.groups import Holdings, Query, holdings
from core.analysis.labs.panels import Panel, trained
from core.base import Floats
from core.data.fences import fences
from core.labs.eclat import Group
from core.labs.paths import Paths, follow
from core.labs.training import PanelModel
from core.workspace.study import Study

MODELS_KEPT = 32
MAX_COMPARED, PROBES = 50_000, 500
LONELY, LEAST_LONELY = 0.995, 0.5
"""Values are unusual if their nearest neighbour is farther than this share of people's are, and than this
many standard deviations."""
SEED = 0


@dataclass(frozen=True)
class Probe:
    held: Holdings
    group: Group
    panel: Panel
    model: PanelModel | None

    def estimate(self, values: Floats) -> float:
        assert self.model is not None
        return float(self.model.estimates(values[None, :].astype(np.float32))[0])

    def paths(self, values: Floats) -> Paths:
        return follow(self._trees, values)

    def is_unusual(self, values: Floats) -> bool:
        """Whether they are, taken together, unlike those of anyone in the group."""
        _, scale, search = self._crowd
        return bool(search.kneighbors(values[None, :] / scale, 1)[0][0, 0] > self._lonely)

    @cached_property
    def _trees(self) -> list[dict[str, Any]]:
        assert self.model is not None
        return self.model.trees

    @cached_property
    def _crowd(self) -> tuple[Any, Floats, NearestNeighbors]:
        rows = np.random.default_rng(SEED).permutation(self.held.rows(self.held.having(self.group)))[
            :MAX_COMPARED
        ]
        X = self.held.matrix(self.group, rows).astype(float)
        scale = np.array([x.clip(*fences(x)).std() or 1 for x in X.T])
        return rows, scale, NearestNeighbors(algorithm="brute").fit(X / scale)

    @cached_property
    def _lonely(self) -> float:
        rows, scale, search = self._crowd
        apart = search.kneighbors(self.held.matrix(self.group, rows[:PROBES]) / scale, 2)[0][:, 1]
        return max(LEAST_LONELY, float(np.quantile(apart, LONELY)))


def probe(study: Study, query: Query, group: Group) -> Probe:
    """Trained at once, without waiting for the job, which gives the very same model."""
    held = holdings(study, query)
    guard, kept = study.remember(("probes", query), lambda: (Lock(), LRUCache[Group, Probe](MODELS_KEPT)))
    with guard:
        found = kept.get(group)
    if found is None:
        found = Probe(held, group, *trained(held, group))
        with guard:
            kept[group] = found
    return found
