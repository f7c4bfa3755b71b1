"""The loops of the exact search. One joint histogram, summed up, gives every rule on its columns.

`pairs[a, b]` is the total of the people who meet conditions a and b, so its diagonal is of single ones.
"""

import math
from typing import NamedTuple

import numpy as np

from core.base import Floats, Ints
from core.kernels import kernel
from core.rules.tally import CONFIDENCE, DEPARTURE, HALF, Tally

STEADYING = 2.0
"""Added to the variance of a departure, so that one case where none was expected is no discovery."""
WEIGHT = (1 << HALF) - 1

Leaders = Floats
"""A row for each form of rule: the best one's quality, or 0; its gain; and its three conditions.

A shorter rule repeats a condition.
"""


class Board(NamedTuple):
    """The arrays of a `Grid`, with what has been counted on it."""

    codes: Ints
    sizes: Ints
    starts: Ints
    ranges: Ints
    form: Ints
    forms: Ints
    pairs: Ints


class Objective(NamedTuple):
    kind: int
    least: int
    improvement: float
    unit: float
    everyone: int

    @staticmethod
    def of(tally: Tally) -> "Objective":
        return Objective(tally.kind, tally.least, float(tally.improvement), tally.unit, int(tally.adds.sum()))


@kernel
def quality(total: int, aim: Objective) -> float:
    gain, weight = total >> HALF, total & WEIGHT
    if aim.kind == DEPARTURE:
        return gain / aim.unit / math.sqrt(weight / aim.unit + STEADYING)
    if aim.kind == CONFIDENCE:
        return gain / max(weight, 1)
    people = aim.everyone & WEIGHT
    return (gain * people - (aim.everyone >> HALF) * weight) / people**2


@kernel
def _size(total: int, aim: Objective) -> float:
    """A departure counts in either direction."""
    return abs(quality(total, aim)) if aim.kind == DEPARTURE else quality(total, aim)


@kernel
def _falls_short(total: int, bar: float, aim: Objective) -> bool:
    """Asked billions of times, so a departure is compared as its square, and errs towards no."""
    if aim.kind != DEPARTURE:
        return quality(total, aim) < bar
    return float(total >> HALF) ** 2 < 0.999999 * bar**2 * aim.unit * (
        (total & WEIGHT) + STEADYING * aim.unit
    )


@kernel
def _misses(total: int) -> int:
    return (total & WEIGHT) - (total >> HALF)


@kernel
def _improves(total: int, shorter: int, aim: Objective) -> bool:
    own, other = quality(total, aim), quality(shorter, aim)
    if own < 0 and aim.kind == DEPARTURE:
        own, other = -own, -other
    return own > max(other, 0) and own >= other * (1 + aim.improvement)


@kernel
def _count(cells: Ints, codes: Ints, size: int, adds: Ints, histogram: Ints) -> None:
    for row in range(len(adds)):
        # Unsigned, so that numba does not test each index for being negative.
        histogram[np.uint32(cells[row] * size + codes[row])] += adds[row]


@kernel
def _sum_up(histogram: Ints, first: int, second: int, third: int) -> Ints:
    sums = histogram.copy().reshape(first, second, third)
    for i in range(first):
        for j in range(second):
            for k in range(1, third):
                sums[i, j, k] += sums[i, j, k - 1]
        for j in range(1, second):
            for k in range(third):
                sums[i, j, k] += sums[i, j - 1, k]
        for j in range(second if i else 0):
            for k in range(third):
                sums[i, j, k] += sums[i - 1, j, k]
    return sums


@kernel
def count_pairs(board: Board, adds: Ints, i: int) -> None:
    """Fill in `pairs` for column i with each column up to it."""
    cells = board.codes[i].astype(np.uint16)
    for j in range(i + 1):
        histogram = np.zeros(board.sizes[i] * board.sizes[j], dtype=np.int64)
        _count(cells, board.codes[j], board.sizes[j], adds, histogram)
        sums = _sum_up(histogram, 1, board.sizes[i], board.sizes[j])[0]
        for a in range(board.starts[i], board.starts[i + 1]):
            line = sums[board.ranges[a, 1]] - sums[board.ranges[a, 0]]
            for b in range(board.starts[j], board.starts[j + 1]):
                board.pairs[a, b] = board.pairs[b, a] = line[board.ranges[b, 1]] - line[board.ranges[b, 0]]


@kernel
def _leads(leader: Floats, total: int, aim: Objective) -> bool:
    return (_size(total, aim), float(total >> HALF)) > (abs(leader[0]), leader[1])


@kernel
def _crown(leader: Floats, total: int, aim: Objective, a: int, b: int, c: int) -> None:
    leader[0], leader[1], leader[2], leader[3], leader[4] = quality(total, aim), total >> HALF, a, b, c


@kernel
def best_pairs(board: Board, aim: Objective, i: int, j: int, alone: bool) -> Leaders:
    """On columns i and j; or, if `alone`, the single conditions on i."""
    pairs, starts, forms = board.pairs, board.starts, board.forms
    leaders = np.zeros((forms[i], forms[j], 5))
    for a in range(starts[i], starts[i + 1]):
        for b in range(a, a + 1) if alone else range(a + 1 if i == j else starts[j], starts[j + 1]):
            total, leader = pairs[a, b], leaders[board.form[a], board.form[b]]
            if (
                total >> HALF >= aim.least
                and _leads(leader, total, aim)
                and _improves(total, aim.everyone, aim)
                and (alone or (_improves(total, pairs[a, a], aim) and _improves(total, pairs[b, b], aim)))
            ):
                _crown(leader, total, aim, a, b, b)
    return leaders.reshape(-1, 5)


@kernel
def best_triples(
    board: Board, adds: Ints, hits: int, aim: Objective, i: int, j: int, thirds: Ints, bar: float
) -> list[Leaders]:
    """On columns i and j with each of `thirds`, where a rule reaches the bar."""
    cells = np.empty(len(adds), dtype=np.uint16)
    for row in range(len(adds)):
        cells[row] = board.codes[i, row] * board.sizes[j] + board.codes[j, row]
    found = []
    for k in thirds:
        codes, shape = board.codes[k], (board.sizes[i], board.sizes[j], board.sizes[k])
        histogram = np.zeros(shape[0] * shape[1] * shape[2], dtype=np.int64)
        leaders = np.zeros((board.forms[i] * board.forms[j] * board.forms[k], 5))
        if hits:
            _count(cells[:hits], codes[:hits], shape[2], adds[:hits], histogram)
            if not _try_triples(board, _sum_up(histogram, *shape), aim, (i, j, k), bar, leaders, True):
                continue
        _count(cells[hits:], codes[hits:], shape[2], adds[hits:], histogram)
        if _try_triples(board, _sum_up(histogram, *shape), aim, (i, j, k), bar, leaders, False):
            found.append(leaders)
    return found


@kernel
def _try_triples(
    board: Board,
    sums: Ints,
    aim: Objective,
    columns: tuple[int, int, int],
    bar: float,
    leaders: Leaders,
    hopeful: bool,
) -> bool:
    """Whether a rule reaches the bar; or, if `hopeful` and only the hits are counted, whether one yet may."""
    i, j, k = columns
    pairs, starts, ranges, form, reached = board.pairs, board.starts, board.ranges, board.form, False
    line = np.empty(sums.shape[2], dtype=np.int64)
    for a in range(starts[i], starts[i + 1]):
        for b in range(a + 1 if i == j else starts[j], starts[j + 1]):
            if pairs[a, b] >> HALF < aim.least:
                continue
            a0, a1, b0, b1 = ranges[a, 0], ranges[a, 1], ranges[b, 0], ranges[b, 1]
            for at in range(len(line)):
                line[at] = sums[a1, b1, at] - sums[a0, b1, at] - sums[a1, b0, at] + sums[a0, b0, at]
            for c in range(b + 1 if j == k else starts[k], starts[k + 1]):
                total = line[ranges[c, 1]] - line[ranges[c, 0]]
                if total >> HALF < aim.least:
                    continue
                ab, ac, bc = pairs[a, b], pairs[a, c], pairs[b, c]
                if hopeful:
                    # Within a, the misses who meet b and those who meet c can only avoid each other so far.
                    total += max(
                        0,
                        _misses(ab) + _misses(ac) - _misses(pairs[a, a]),
                        _misses(ab) + _misses(bc) - _misses(pairs[b, b]),
                        _misses(ac) + _misses(bc) - _misses(pairs[c, c]),
                    )
                if _falls_short(total, bar, aim):
                    continue
                for shorter in (ab, ac, bc, pairs[a, a], pairs[b, b], pairs[c, c], aim.everyone):
                    if not _improves(total, shorter, aim):
                        break
                else:
                    if hopeful:
                        return True
                    reached, leader = (
                        True,
                        leaders[(form[a] * board.forms[j] + form[b]) * board.forms[k] + form[c]],
                    )
                    if _leads(leader, total, aim):
                        _crown(leader, total, aim, a, b, c)
    return reached
