"""The best rules of up to three conditions on a grid, with none overlooked. See docs/methods.md."""

import heapq
from functools import partial
from itertools import permutations
from math import comb

import numpy as np

from core.base import Progress, unwatched
from core.data.columns import Column, Kind, Role
from core.errors import UserError
from core.parallel import on_cores
from core.rules import histograms
from core.rules.grid import Grid
from core.rules.histograms import Board, Leaders, Objective
from core.rules.ranks import Ranks
from core.rules.settings import EXACT_LENGTH, Found, Settings
from core.rules.tally import Tally, of_hits

KEPT = 100
PAIRS_A_PIECE = 8
MAX_CONDITIONS = 5_000
"""Every pair of them is kept in a table."""
MAX_STEPS = 2 * 10**12
"""People times triples of columns: about a quarter of an hour, where nothing can be pruned."""


class _Kept:
    def __init__(self, min_length: int) -> None:
        self.min_length = min_length
        self.heap: list[tuple[float, float, int, list[int], float]] = []

    @property
    def bar(self) -> float:
        return self.heap[0][0] if len(self.heap) == KEPT else 0.0

    def offer(self, leaders: Leaders) -> None:
        for quality, gain, *conditions in leaders[leaders[:, 0] != 0].tolist():
            if len(rule := sorted(set(map(int, conditions)))) >= self.min_length:
                push = heapq.heappush if len(self.heap) < KEPT else heapq.heappushpop
                push(self.heap, (abs(quality), gain, -len(rule), rule, quality))


def exact(ranks: Ranks, tally: Tally, settings: Settings, progress: Progress = unwatched) -> list[Found]:
    """The best KEPT rules, the best first. Of those that differ only in their cuts, just the best counts."""
    if not 1 <= settings.max_length <= EXACT_LENGTH:
        raise UserError(
            f"The exact search goes up to {EXACT_LENGTH} conditions. Set the greatest length to 1, 2 or 3."
        )
    grid = Grid.of(ranks, tally.rows, settings.bins)
    _require_feasible(grid, settings.max_length)
    pairs = np.zeros((len(grid.conditions),) * 2, dtype=np.int64)
    board = Board(grid.codes, grid.sizes, grid.starts, grid.ranges, grid.form, grid.forms, pairs)
    aim = Objective.of(tally)
    leaders, width, triples = _Kept(settings.min_length), len(grid.sizes), settings.max_length == 3

    strength = np.zeros(width)
    for i in range(width):
        progress(0 if triples else (i / width) ** 2, "Trying pairs of conditions")
        histograms.count_pairs(board, tally.adds, i)
        leaders.offer(single := histograms.best_pairs(board, aim, i, i, True))
        strength[i] = np.abs(single[:, 0]).max()
        for j in range(i + 1 if settings.max_length > 1 else 0):
            leaders.offer(histograms.best_pairs(board, aim, i, j, False))

    # The strongest columns go first, so that the bar rises early. A column twice over encloses a range.
    order = np.argsort(-strength, kind="stable")

    def with_thirds(i: int, middles: range) -> list[Leaders]:
        """The bar may be out of date, which only lets through some rules that are then dropped."""
        reached = []
        for middle in middles:
            j = int(order[middle])
            thirds = order[: middle + (grid.ordered[j] and i != j)]
            reached += histograms.best_triples(board, tally.adds, tally.hits, aim, i, j, thirds, leaders.bar)
        return reached

    pieces = [
        partial(with_thirds, i, range(last + grid.ordered[i])[start : start + PAIRS_A_PIECE])
        for last, i in enumerate(order.tolist() if triples else ())
        for start in range(0, last + 1, PAIRS_A_PIECE)
    ]
    for done, reached in enumerate(on_cores(pieces)):
        progress((done / len(pieces)) ** 1.5, "Trying three conditions")
        for best in reached:
            leaders.offer(best)

    def found(rule: list[int], quality: float) -> Found:
        def promise(steps: tuple[int, ...]) -> list[float]:
            return [quality * histograms.quality(pairs[steps[0], step], aim) for step in steps[:2]]

        strongest_first = max(permutations(rule), key=promise)
        return Found(conditions=tuple(grid.conditions[step] for step in strongest_first), quality=quality)

    return [found(rule, quality) for *_, rule, quality in sorted(leaders.heap, reverse=True)]


def load_kernels() -> None:
    """Compile or load the loops, so that a timed search is the search alone."""
    column = Column(name="x", kind=Kind.NUMBER, role=Role.PREDICTOR, label="")
    ranks = Ranks((column,) * 2, np.array([[1, 2, 3]] * 2), (np.arange(3.0),) * 2)
    exact(ranks, of_hits(np.arange(3), np.arange(3) > 1, Settings()), Settings())


def _require_feasible(grid: Grid, length: int) -> None:
    width, rows = grid.codes.shape
    if len(grid.conditions) > MAX_CONDITIONS:
        raise UserError(
            f"These variables give {len(grid.conditions):,} conditions, and the exact search takes "
            f"{MAX_CONDITIONS:,}. Use fewer variables or fewer bins."
        )
    if rows * comb(width, length) > MAX_STEPS:
        raise UserError(
            f"An exact search of {width} variables in {rows:,} people would take too long. "
            "Use fewer variables, a smaller cohort, or at most two conditions."
        )
