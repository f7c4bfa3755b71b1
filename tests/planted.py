"""Simulated tables with known patterns in them."""

import numpy as np

from core.data.columns import Column, Kind, Role
from core.patterns.attributes import Holders, attribute_values
from core.patterns.discovery import discover
from core.patterns.settings import STRENGTH

COLUMNS = [Column(name=f"a{j}", kind=Kind.NUMBER, role=Role.PREDICTOR, label="") for j in range(14)]
COMMON = [{0: 0, 1: 0, 2: 0, 3: 0}, {4: 1, 5: 1, 6: 1}, {0: 0, 1: 0, 4: 2, 5: 2}, {2: 1, 3: 1, 6: 1, 7: 1}]
RARE = {0: 0, 3: 1, 5: 2, 8: 3, 9: 3}


def planted(seed, *, noise_only=False):
    rng, group = np.random.default_rng(seed), np.arange(2_100) // 500
    X = rng.integers(0, 5, (len(group), 14)).astype(float)
    for k, pattern in enumerate([] if noise_only else [*COMMON, RARE]):
        for j, value in pattern.items():
            X[(group == k) & (rng.random(len(group)) >= 0.1), j] = value
    return X, group // 2


def patterns_of(X, y=None):
    values = attribute_values(X, COLUMNS[: X.shape[1]])
    found = discover(Holders.of(values, X, [] if y is None else [y == k for k in range(3)]), STRENGTH)
    return [{values[m].attribute: values[m].high for m in members} for members in found.patterns]
