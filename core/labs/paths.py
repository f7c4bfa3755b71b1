"""The way that one set of values takes through every tree, merged layer by layer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from core.base import Floats

LEAF = -1
"""Stands for a test, in the layers after a tree has ended."""


@dataclass(frozen=True)
class Span:
    """From `low` up to but not including `high`, in single precision, as XGBoost compares."""

    low: float = -np.inf
    high: float = np.inf

    def __and__(self, other: "Span") -> "Span":
        return Span(max(self.low, other.low), min(self.high, other.high))


@dataclass(frozen=True)
class Node:
    layer: int
    test: int
    trees: int
    """How many ask about this test in this layer."""
    span: Span
    """Where all of them answer as they do now."""


@dataclass(frozen=True)
class Paths:
    leaves: tuple[int, ...]
    layers: int
    nodes: tuple[Node, ...]
    flows: Mapping[tuple[int, int, int], int]
    """By a layer, the test asked there and the one asked next, how many trees go that way."""
    steady: tuple[Span, ...]
    """For each test. No values within these change any path."""


def follow(trees: Sequence[Mapping[str, Any]], values: Floats) -> Paths:
    """`trees` are as XGBoost saves them."""
    x, leaves, routes = values.astype(np.float32), [], []
    spans: dict[tuple[int, int], Span] = {}
    steady = [Span()] * len(x)
    for tree in trees:
        node, route = 0, list[int]()
        while tree["left_children"][node] != -1:
            test, cut = tree["split_indices"][node], np.float32(tree["split_conditions"][node])
            below = x[test] < cut
            span = Span(high=float(cut)) if below else Span(low=float(cut))
            spans[len(route), test] = spans.get((len(route), test), Span()) & span
            steady[test] &= span
            route.append(test)
            node = tree["left_children" if below else "right_children"][node]
        leaves.append(node)
        routes.append(route)
    layers = max(map(len, routes), default=0)
    asked = Counter(step for route in routes for step in enumerate(route))
    padded = (route + [LEAF] * (layers + 1 - len(route)) for route in routes if route)
    return Paths(
        leaves=tuple(leaves),
        layers=layers,
        nodes=tuple(Node(*step, asked[step], span) for step, span in sorted(spans.items())),
        flows=Counter((layer, *step) for route in padded for layer, step in enumerate(pairwise(route))),
        steady=tuple(steady),
    )
