"""HotSpot, with the semantics of Weka 3.9. docs/methods.md spells them out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.base import Frozen, Ints, Mask
from core.data.columns import Kind
from core.data.conditions import Condition, Op
from core.errors import UserError
from core.kernels import kernel
from core.rules.ranks import Ranks

MAX_RULES = 50_000
MAX_DEPTH = 200

AT_MOST, OVER, EQUAL = 0, 1, 2
_OPS: tuple[Op, ...] = ("<=", ">", "=")


class Settings(Frozen):
    """The defaults are those of the Interactive Medical Miner."""

    min_support: float = 1 / 3
    """The least number of hits in a rule: below 1, as a share of all hits."""
    branching: int = 20
    min_improvement: float = 0.1
    max_length: int = 3
    """Below 1, no limit."""


@dataclass(frozen=True)
class Found:
    conditions: tuple[Condition, ...]
    covered: int
    hits: int


def hotspot(ranks: Ranks, rows: Ints, hit: Mask, settings: Settings) -> list[Found]:
    """Every rule for `hit` among `rows`, depth first. `hit` is indexed as the people of `ranks` are."""
    all_hits = int(hit[rows].sum())
    if not all_hits:
        return []
    support = settings.min_support
    least = max(1, math.floor(support * all_hits + 0.5)) if support < 1 else min(int(support), all_hits + 1)
    sizes = np.array([len(values) for values in ranks.values], dtype=np.int64)
    numeric = np.array([column.kind is Kind.NUMBER for column in ranks.columns])
    max_length = settings.max_length if 0 < settings.max_length < MAX_DEPTH else MAX_DEPTH
    registered: set[frozenset[tuple[int, tuple[int, int]]]] = set()
    found: list[Found] = []

    def grow(
        hits: Ints, misses: Ints, above: tuple[Condition, ...], latest: dict[int, tuple[int, int]]
    ) -> None:
        candidates = _candidates(ranks.codes, sizes, numeric, hits, misses, least, settings.min_improvement)
        children = []
        for j, op, code, covered, hit_count in _best_first(candidates.tolist()):
            tests = latest | {j: (op, code)}
            if (signature := frozenset(tests.items())) not in registered:
                registered.add(signature)
                children.append((j, op, code, covered, hit_count, tests))
                if len(children) == settings.branching:
                    break
        if len(registered) > MAX_RULES:
            raise UserError(
                f"These settings give over {MAX_RULES:,} rules. "
                "Raise the support or the improvement, or lower the branching or the length."
            )
        for j, op, code, covered, hit_count, tests in children:
            conditions = (
                *above,
                Condition(column=ranks.columns[j].name, op=_OPS[op], value=ranks.values[j][code - 1]),
            )
            found.append(Found(conditions, covered, hit_count))
            if len(conditions) < max_length:
                column = ranks.codes[j]
                grow(_passing(column, hits, op, code), _passing(column, misses, op, code), conditions, tests)

    rows = rows.astype(np.uint32)
    grow(rows[hit[rows]], rows[~hit[rows]], (), {})
    return found


def _best_first(candidates: list[list[int]]) -> Iterator[list[int]]:
    """By merit, then hits. Exact ties come out as Java's binary heap gives them to Weka; heapq's differs."""
    places = [(-hits / covered, -hits) for *_, covered, hits in candidates]
    heap: list[int] = []
    for entry in range(len(candidates)):
        heap.append(entry)
        at = entry
        while at and places[entry] < places[heap[parent := (at - 1) // 2]]:
            heap[at], heap[parent], at = heap[parent], entry, parent
    while heap:
        yield candidates[heap[0]]
        last, at = heap.pop(), 0
        while children := range(2 * at + 1, min(2 * at + 3, len(heap))):
            child = min(children, key=lambda slot: places[heap[slot]])
            if places[last] <= places[heap[child]]:
                break
            heap[at], at = heap[child], child
        if heap:
            heap[at] = last


def load_kernels() -> None:
    """Compile or load the loops, so that a timed search is the search alone."""
    codes, rows = np.zeros((1, 1), dtype=np.uint32), np.zeros(1, dtype=np.uint32)
    _candidates(codes, np.zeros(1, dtype=np.int64), np.ones(1, dtype=bool), rows, rows, 1, 0.0)
    _passing(codes[0], rows, EQUAL, 1)


@kernel
def _passing(codes: Ints, rows: Ints, op: int, code: int) -> Ints:
    low = 1 if op == AT_MOST else code + 1 if op == OVER else code
    high = 2**32 if op == OVER else code
    kept = np.empty_like(rows)
    count = 0
    for row in rows:
        kept[count] = row
        count += (codes[row] >= low) & (codes[row] <= high)
    return kept[:count]


@kernel
def _candidates(
    codes: Ints, sizes: Ints, numeric: Mask, hits: Ints, misses: Ints, least: int, min_improvement: float
) -> Ints:
    """The tests that improve on a node, as rows of (column, operator, code, covered, hits)."""
    merit = len(hits) / (len(hits) + len(misses))
    out = np.empty((np.where(numeric, 1, sizes).sum(), 5), dtype=np.int64)
    count = 0
    for j in range(len(sizes)):
        column = codes[j]
        hits_at = np.zeros(sizes[j] + 1, dtype=np.int64)
        covered_at = np.zeros(sizes[j] + 1, dtype=np.int64)
        for row in hits:
            hits_at[column[row]] += 1
        for row in misses:
            covered_at[column[row]] += 1
        covered_at += hits_at

        tests = [(EQUAL, 0, 1, 0)]
        if numeric[j]:
            known, known_hits = len(hits) + len(misses) - covered_at[0], len(hits) - hits_at[0]
            below = below_hits = 0
            for code in range(1, sizes[j] + 1 if known > least else 0):
                if covered_at[code]:
                    below += covered_at[code]
                    below_hits += hits_at[code]
                    for op, n, k in (
                        (AT_MOST, below, below_hits),
                        (OVER, known - below, known_hits - below_hits),
                    ):
                        _, _, best_n, best_k = tests[0]
                        # Cross-multiplied, so that equal merits are exactly equal.
                        if k >= least and (k * best_n, k) > (best_k * n, best_k):
                            tests[0] = (op, code, n, k)
        else:
            for code in range(1, sizes[j] + 1):
                tests.append((EQUAL, code, covered_at[code], hits_at[code]))

        for op, code, n, k in tests:
            if k >= least and (k / n - merit) / merit >= min_improvement:
                out[count] = (j, op, code, n, k)
                count += 1
    return out[:count]
