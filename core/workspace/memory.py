"""Large immutable results, such as tables and map coordinates, kept in this process by content key."""

from collections.abc import Callable
from threading import Condition
from typing import TypeVar, cast

from cachetools import LRUCache, cached

KEPT = 48

T = TypeVar("T")


def remember(key: str, compute: Callable[[], T]) -> T:
    """Threads that ask for one key together wait for a single computation."""
    return cast(T, _remember(key, compute))


@cached(LRUCache(KEPT), key=lambda key, _: key, condition=Condition())
def _remember(key: str, compute: Callable[[], object]) -> object:
    return compute()
