"""Independent pieces of work, on this machine's cores or on a Dask cluster, with the same results."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

SCHEDULER = "RISKMAP_SCHEDULER"
"""The variable that names a cluster. Dask's own settings never do, since patients' values go there."""
AHEAD = 2
"""Pieces under way for each thread. No more are made, which bounds the memory that they hold."""

R = TypeVar("R")
Piece = Callable[[], R]
Start = Callable[[Piece[Any]], Piece[Any]]
"""Starts a piece, and gives what waits for its result."""


def cores() -> int:
    """Those that one piece of work may use. A container may be allowed far fewer than its host has."""
    from joblib import cpu_count

    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return int(allowed) if allowed.isdigit() and int(allowed) else int(cpu_count())


def on_cores(pieces: Iterable[Piece[R]]) -> Iterator[R]:
    """Their results, in order. Those not yet begun are dropped if the caller stops asking."""
    with _threads() as start:
        yield from _in_order(pieces, start, cores())


def on_cluster(pieces: Iterable[Piece[R]]) -> Iterator[R]:
    """As `on_cores`, which it is unless a scheduler is named. A piece must be small enough to send."""
    if not (address := os.environ.get(SCHEDULER)):
        yield from on_cores(pieces)
        return
    from core.cluster import connected

    with connected(address) as (start, threads):
        yield from _in_order(pieces, start, threads)


def _in_order(pieces: Iterable[Piece[R]], start: Start, threads: int) -> Iterator[R]:
    started: deque[Piece[R]] = deque()
    for piece in pieces:
        started.append(start(piece))
        if len(started) > AHEAD * threads:
            yield started.popleft()()
    while started:
        yield started.popleft()()


def use_one_thread() -> None:
    """For the libraries that this thread calls, so that their sums are taken in one order on any machine."""
    _libraries(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _libraries(_modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and they change only with an import."""
    return ThreadpoolController()


@contextmanager
def _threads() -> Iterator[Start]:
    with (
        _libraries(len(sys.modules)).limit(limits=1, user_api="blas"),
        ThreadPoolExecutor(cores(), initializer=use_one_thread) as pool,
    ):
        try:
            yield lambda piece: pool.submit(piece).result
        finally:
            pool.shutdown(cancel_futures=True)
