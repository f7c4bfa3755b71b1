"""The residual matrix taken apart into spaces, each with its clusters of linked values."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from core.base import Floats, Ints


@dataclass(frozen=True)
class Space:
    eigenvalue: float
    component: Floats
    """Of unit length, its largest entry positive. Re-projected, a residual is `eigenvalue * v_i * v_j`."""
    links: Ints
    """Shape (links, 2), the lower value first."""
    cluster: Ints
    """For each value, from 0; -1 where it has no link."""


def disentangle(residuals: Floats, least: float) -> list[Space]:
    """Those spaces that hold a link, the strongest first."""
    eigenvalues, components = np.linalg.eigh(residuals)
    pairs, spaces = np.argwhere(np.triu(residuals > least)), []
    for eigenvalue, v in zip(eigenvalues[::-1].tolist(), components.T[::-1], strict=True):
        links = np.ascontiguousarray(pairs[eigenvalue * v[pairs[:, 0]] * v[pairs[:, 1]] > least])
        if eigenvalue > 0 and len(links):
            v = v * np.sign(v[np.argmax(np.abs(v))])
            linked, ends = np.unique(links, return_inverse=True)
            graph = np.zeros((len(linked), len(linked)), dtype=bool)
            graph[tuple(ends.reshape(-1, 2).T)] = True
            cluster = np.full(len(v), -1)
            cluster[linked] = connected_components(graph, directed=False)[1]
            spaces.append(Space(eigenvalue, v, links, cluster))
    return spaces
