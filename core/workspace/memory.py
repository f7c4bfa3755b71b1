"""Large immutable results, such as tables and map coordinates, kept in this process by content key."""

from collections.abc import Callable
from threading import Condition
from typing import TypeVar, cast

from cachetools import LRUCache, cached

KEPT = 48

T = TypeVar("T")

_kept: LRUCache[tuple[str, str], object] = LRUCache(KEPT)
_guard = Condition()


def remember(study_id: str, key: str, compute: Callable[[], T]) -> T:
    """Threads that ask for one key together wait for a single computation."""
    return cast(T, _remember(study_id, key, compute))


def forget(study_id: str) -> None:
    with _guard:
        for key in [key for key in _kept if key[0] == study_id]:
            del _kept[key]


@cached(_kept, key=lambda study_id, key, _: (study_id, key), condition=_guard)
def _remember(study_id: str, key: str, compute: Callable[[], object]) -> object:
    return compute()
