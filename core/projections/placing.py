"""Placing people on a layout of landmarks, by the landmarks that are most like them."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TypeVar

import numpy as np

from core.base import Floats, Ints, Progress
from core.kernels import kernel
from core.parallel import on_cores

VOTERS = 15
ROWS_A_BLOCK, BLOCKS_A_TURN = 128, 256
SHARPNESS = 8.0
"""Of UMAP's attraction, 1 / (1 + SHARPNESS d²)."""
STEPS = 4
SAME = 0.02
"""A distance that rounding can leave between equal rows."""

T = TypeVar("T")


def nearest(landmarks: Floats, count: int) -> tuple[Ints, Floats]:
    """Each landmark's neighbours and their distances, itself first."""
    search = _searcher(landmarks, count)
    found = [part for turn in _in_turns(search, landmarks) for part in turn]
    which, apart = (np.vstack(parts) for parts in zip(*found, strict=True))
    apart[:, 0] = 0
    return which, apart


def place(Z: Floats, landmarks: Floats, layout: Floats, progress: Progress) -> Floats:
    """Where most of a row's nearest landmarks agree. Their mean would often lie between two islands."""
    search, placed = _searcher(landmarks, VOTERS), []
    for turn in _in_turns(lambda rows: _settled(*search(rows), layout), Z):
        placed += turn
        progress(min(1, len(placed) * ROWS_A_BLOCK / len(Z)), "Placing everyone")
    return np.vstack(placed)


def _searcher(landmarks: Floats, count: int) -> Callable[[Floats], tuple[Ints, Floats]]:
    """By one product of matrices, in single precision: several times quicker than scikit-learn's search."""
    against = np.vstack([-2 * landmarks.T, (landmarks**2).sum(axis=1)])

    def search(rows: Floats) -> tuple[Ints, Floats]:
        which, apart = _lowest(np.column_stack([rows, np.ones(len(rows), np.float32)]) @ against, count)
        return which, np.sqrt((apart + (rows**2).sum(axis=1, keepdims=True)).clip(min=0))

    return search


def _in_turns(work: Callable[[Floats], T], Z: Floats) -> Iterator[list[T]]:
    """Blocks small enough for the processor's cache, on all its cores."""
    blocks = [Z[start : start + ROWS_A_BLOCK] for start in range(0, len(Z), ROWS_A_BLOCK)]
    results = on_cores(partial(work, block) for block in blocks)
    while turn := list(islice(results, BLOCKS_A_TURN)):
        yield turn


@kernel
def _lowest(scores: Floats, count: int) -> tuple[Ints, Floats]:
    which = np.zeros((len(scores), count), dtype=np.int32)
    best = np.full((len(scores), count), np.inf, dtype=np.float32)
    for i in range(len(scores)):
        row, worst = scores[i], best[i, -1]
        for j in range(len(row)):
            if row[j] < worst:
                slot = count - 1
                while slot and best[i, slot - 1] > row[j]:
                    which[i, slot], best[i, slot] = which[i, slot - 1], best[i, slot - 1]
                    slot -= 1
                which[i, slot], best[i, slot] = j, row[j]
                worst = best[i, -1]
    return which, best


@kernel
def _settled(which: Ints, apart: Floats, layout: Floats) -> Floats:
    """From the voter that the others attract most, a few steps up the same attraction."""
    count = which.shape[1]
    points, vote = np.empty((len(which), 2), dtype=np.float32), np.empty((3, count), dtype=np.float32)
    xs, ys, weights = vote
    for i in range(len(which)):
        reach = apart[i, -1] - apart[i, 0] + 1e-9
        for j in range(count):
            xs[j], ys[j] = layout[which[i, j], 0], layout[which[i, j], 1]
            weights[j] = np.exp((apart[i, 0] - apart[i, j]) / reach)
        x, y, most = xs[0], ys[0], 0.0
        if apart[i, 0] > SAME:
            for k in range(count):
                total = 0.0
                for j in range(count):
                    total += weights[j] / (1 + SHARPNESS * ((xs[k] - xs[j]) ** 2 + (ys[k] - ys[j]) ** 2))
                if total > most:
                    x, y, most = xs[k], ys[k], total
            for _ in range(STEPS):
                across = up = total = 0.0
                for j in range(count):
                    pull = weights[j] / (1 + SHARPNESS * ((x - xs[j]) ** 2 + (y - ys[j]) ** 2))
                    across, up, total = across + pull * xs[j], up + pull * ys[j], total + pull
                x, y = across / total, up / total
        points[i, 0], points[i, 1] = x, y
    return points
