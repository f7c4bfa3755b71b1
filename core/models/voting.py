"""The classes of each row's nearest neighbours.

scikit-learn keeps a heap of them for each row, which takes several times as long when k is in the dozens.
"""

from collections.abc import Callable

import numpy as np

from core.base import Floats, Ints

ROWS_A_BLOCK = 128


def voters(known: Floats, y: Ints, k: int) -> Callable[[Floats], Floats]:
    """Gives each class's share of the k nearest known rows. All that tie for the last place vote."""
    against = np.vstack([-2 * known.T, (known**2).sum(axis=1)])
    ballots = np.eye(y.max() + 1, dtype=np.float32)[y]

    def shares(Z: Floats) -> Floats:
        Z, counts = np.column_stack([Z, np.ones(len(Z), np.float32)]), np.empty((len(Z), ballots.shape[1]))
        for start in range(0, len(Z), ROWS_A_BLOCK):
            apart = Z[block := slice(start, start + ROWS_A_BLOCK)] @ against
            counts[block] = (apart <= np.partition(apart, k - 1)[:, k - 1 : k]) @ ballots
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    return shares
