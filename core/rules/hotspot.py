"""HotSpot, with the semantics of Weka 3.9. docs/methods.md spells them out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from core.base import Ints, Mask, Progress, unwatched
from core.data.columns import Kind
from core.data.conditions import Condition, Op
from core.errors import UserError
from core.kernels import kernel
from core.rules.ranks import Ranks
from core.rules.settings import Settings

MAX_RULES = 50_000
MAX_DEPTH = 200
AT_ONCE = 4

AT_MOST, OVER, EQUAL = 0, 1, 2
_OPS: tuple[Op, ...] = ("<=", ">", "=")


@dataclass(frozen=True)
class Counted:
    conditions: tuple[Condition, ...]
    covered: int
    hits: int


def hotspot(
    ranks: Ranks, rows: Ints, hit: Mask, settings: Settings, progress: Progress = unwatched
) -> list[Counted]:
    """Every rule for `hit` among `rows`, depth first. `hit` is indexed as the people of `ranks` are."""
    all_hits = int(hit[rows].sum())
    if not all_hits:
        return []
    least = settings.least_hits(all_hits)
    sizes = np.array([len(values) for values in ranks.values], dtype=np.int64)
    numeric = np.array([column.kind is Kind.NUMBER for column in ranks.columns])
    max_length = settings.max_length if 0 < settings.max_length < MAX_DEPTH else MAX_DEPTH
    registered: set[frozenset[tuple[int, tuple[int, int]]]] = set()
    found: list[Counted] = []

    def grow(
        hits: Ints,
        misses: Ints,
        above: tuple[Condition, ...],
        latest: dict[int, tuple[int, int]],
        span: tuple[float, float],
    ) -> None:
        """`span` is where this branch starts in the whole work, and its share of it."""
        progress(span[0], f"Searching; {len(found):,} rules so far")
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
        share = span[1] / max(1, len(children))
        for place, (j, op, code, covered, hit_count, tests) in enumerate(children):
            conditions = (
                *above,
                Condition(column=ranks.columns[j].name, op=_OPS[op], value=ranks.values[j][code - 1]),
            )
            found.append(Counted(conditions, covered, hit_count))
            if len(conditions) < max_length:
                kept = [_passing(ranks.codes[j], side, op, code) for side in (hits, misses)]
                grow(kept[0], kept[1], conditions, tests, (span[0] + place * share, share))

    rows = rows.astype(np.uint32)
    grow(rows[hit[rows]], rows[~hit[rows]], (), {}, (0, 1))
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


def load_kernels(code_type: DTypeLike = np.uint16) -> None:
    """Compile or load the loops, so that a timed search is the search alone."""
    codes, rows = np.zeros((1, 1), dtype=code_type), np.zeros(1, dtype=np.uint32)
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
def _count(codes: Ints, sizes: Ints, first: int, rows: Ints) -> Ints:
    """The codes of four columns in one pass, since each count must wait for the last of the same code."""
    last = len(codes) - 1
    a, b, c, d = (
        codes[first],
        codes[min(first + 1, last)],
        codes[min(first + 2, last)],
        codes[min(first + 3, last)],
    )
    counts = np.zeros((AT_ONCE, sizes[first : first + AT_ONCE].max() + 1), dtype=np.uint32)
    of_a, of_b, of_c, of_d = counts[0], counts[1], counts[2], counts[3]
    for row in rows:
        of_a[a[row]] += 1
        of_b[b[row]] += 1
        of_c[c[row]] += 1
        of_d[d[row]] += 1
    return counts


@kernel
def _candidates(
    codes: Ints, sizes: Ints, numeric: Mask, hits: Ints, misses: Ints, least: int, min_improvement: float
) -> Ints:
    """The tests that improve on a node, as rows of (column, operator, code, covered, hits)."""
    merit = len(hits) / (len(hits) + len(misses))
    out = np.empty((np.where(numeric, 1, sizes).sum(), 5), dtype=np.int64)
    count = 0
    for j in range(len(sizes)):
        if j % AT_ONCE == 0:
            hit_counts, miss_counts = _count(codes, sizes, j, hits), _count(codes, sizes, j, misses)
        hits_at = hit_counts[j % AT_ONCE].astype(np.int64)
        covered_at = hits_at + miss_counts[j % AT_ONCE]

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
