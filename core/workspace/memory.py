"""Large immutable results, such as tables and map coordinates, kept in this process by content key."""

from collections.abc import Callable, Iterator
from threading import Condition
from typing import TypeVar, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from cachetools import Cache, LRUCache, cached

MOST_KEPT = 256
LEAST_KEPT = 24
"""What one request works with. Putting any of it out would only have it worked out again at once."""
DEPTH = 4

T = TypeVar("T")
Key = tuple[str, str]


class _Kept(LRUCache[Key, tuple[object, dict[int, int]]]):
    """With each result go the sizes of its arrays by address, so that one which is shared counts once."""

    most_bytes = 2 * 2**30

    def __setitem__(self, key: Key, value: tuple[object, dict[int, int]]) -> None:
        super().__setitem__(key, value)
        while value[1] and len(self) > LEAST_KEPT and self.bytes > self.room:
            self.popitem()

    @property
    def room(self) -> int:
        """However large a table is, what is worked out from it may take as much again."""
        return max(self.most_bytes, *(2 * sum(Cache.__getitem__(self, key)[1].values()) for key in self))

    @property
    def bytes(self) -> int:
        sizes: dict[int, int] = {}
        for key in self:
            sizes |= Cache.__getitem__(self, key)[1]  # which leaves the order of use alone
        return sum(sizes.values())


_kept = _Kept(MOST_KEPT)
_guard = Condition()


def limit_to(most_bytes: int) -> None:
    _kept.most_bytes = most_bytes


def remember(study_id: str, key: str, compute: Callable[[], T]) -> T:
    """Threads that ask for one key together wait for a single computation."""
    return cast(T, _remember(study_id, key, compute)[0])


def held_bytes() -> int:
    with _guard:
        return _kept.bytes


def forget_all() -> None:
    with _guard:
        _kept.clear()


def forget(study_id: str) -> None:
    with _guard:
        for key in [key for key in _kept if key[0] == study_id]:
            del _kept[key]


@cached(_kept, key=lambda study_id, key, _: (study_id, key), condition=_guard)
def _remember(study_id: str, key: str, compute: Callable[[], object]) -> tuple[object, dict[int, int]]:
    result = compute()
    return result, dict(_arrays(result, DEPTH))


def _arrays(value: object, depth: int) -> Iterator[tuple[int, int]]:
    """The address and the size of each."""
    if isinstance(value, np.ndarray):
        yield value.__array_interface__["data"][0], value.nbytes
    elif isinstance(value, pd.Series):
        cells = value.array
        if isinstance(cells, pd.arrays.ArrowExtensionArray):
            yield from (
                (b.address, b.size) for part in pa.table({"": value})[0].chunks for b in part.buffers() if b
            )
        else:
            yield from _arrays(cells.codes if isinstance(cells, pd.Categorical) else value.to_numpy(), 0)
    elif isinstance(value, pd.DataFrame):
        for _, cells_of in value.items():
            yield from _arrays(cells_of, 0)
    elif depth:
        fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        for part in list(value if isinstance(value, tuple | list) else fields.values()):
            yield from _arrays(part, depth - 1)
