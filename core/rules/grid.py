"""The conditions that the exact search may combine, each as a range of one column's bins."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.base import Ints
from core.data.columns import Column
from core.data.conditions import Condition, shortest_cut
from core.data.cuts import commonest, even_cuts
from core.rules.ranks import Ranks, Values

MAX_LEVELS = 20

_Test = tuple[Condition, int, int]


@dataclass(frozen=True)
class Grid:
    codes: Ints
    """Shape (columns, rows). Bin 0 holds whoever fails every test: the missing, and rare levels."""
    sizes: Ints
    """Each column's number of bins, with bin 0."""
    ordered: tuple[bool, ...]
    """Whether a column has bounds that can enclose a range."""
    conditions: tuple[Condition, ...]
    starts: Ints
    """Column j's conditions are those from `starts[j]` up to `starts[j + 1]`."""
    ranges: Ints
    """Shape (conditions, 2). A condition takes the bins over the first number, up to the second."""
    form: Ints
    """Conditions on a column have one form if they differ only in where they cut."""
    forms: Ints
    """How many each column has."""

    @classmethod
    def of(cls, ranks: Ranks, rows: Ints, bins: int) -> Self:
        """Cuts follow the values of `rows` alone. A column that does not vary among them is left out."""
        codes, sizes, ordered, forms, starts = [], [], [], [], [0]
        form: list[int] = []
        tests: list[_Test] = []
        for column, coded, values in zip(ranks.columns, ranks.codes, ranks.values, strict=True):
            own = coded.take(rows)
            counts = np.bincount(own, minlength=len(values) + 1)[1:]
            by_level = column.nominal or len(column.levels) == 2
            bin_of, offered = _levels(column, counts) if by_level else _bounds(column, counts, values, bins)
            if offered:
                codes.append(np.append(0, bin_of).astype(np.uint8).take(own))
                sizes.append(bin_of.max() + 1)
                ordered.append(not by_level and sizes[-1] > 3)
                forms.append(len(offered) if by_level else 2)
                form += [k % forms[-1] for k in range(len(offered))]
                tests += offered
                starts.append(len(tests))
        return cls(
            np.array(codes, dtype=np.uint8).reshape(len(codes), len(rows)),
            np.array(sizes, dtype=np.int64),
            tuple(ordered),
            tuple(condition for condition, _, _ in tests),
            np.array(starts, dtype=np.int64),
            np.array([ends for _, *ends in tests], dtype=np.int64).reshape(-1, 2),
            np.array(form, dtype=np.int64),
            np.array(forms, dtype=np.int64),
        )


def _levels(column: Column, counts: Ints) -> tuple[Ints, list[_Test]]:
    levels, bin_of = commonest(counts, MAX_LEVELS), np.zeros(len(counts), dtype=np.int64)
    bin_of[levels] = np.arange(1, len(levels) + 1)
    return bin_of, [
        (Condition(column=column.name, op="=", value=column.levels[level]), k, k + 1)
        for k, level in enumerate(levels)
    ]


def _bounds(column: Column, counts: Ints, values: Values, bins: int) -> tuple[Ints, list[_Test]]:
    cuts, tests = even_cuts(counts, bins), []
    for k, last in enumerate(cuts, 1):
        value = values[last] if isinstance(values, tuple) else shortest_cut(values[last], values[last + 1])
        tests.append((Condition(column=column.name, op="<=", value=value), 0, k))
        tests.append((Condition(column=column.name, op=">", value=value), k, len(cuts) + 1))
    return 1 + np.searchsorted(cuts, np.arange(len(counts))), tests
