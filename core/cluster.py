"""A Dask scheduler as somewhere to run pieces of work."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from core.errors import ClusterError
from core.keys import code_key
from core.parallel import Piece, Start, use_one_thread

try:
    import dask.config
    from distributed import Client, Future, KilledWorker
    from distributed.client import FutureCancelledError
except ModuleNotFoundError:
    raise ClusterError("A cluster needs Dask. Install Riskmap with its `dask` extra.") from None

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60.0
"""How long to wait while the cluster has no worker."""
_PLAIN_ON_LOOPBACK = r"(tcp://)?(localhost|127\.0\.0\.1|\[::1\]):\d+"
_ENCRYPTED = r"tls://[\w.:\[\]-]+:\d+"
_SAME_CODE = "Install this version of Riskmap on the scheduler and on every worker."


@contextmanager
def connected(address: str) -> Iterator[tuple[Start, int]]:
    """What starts a piece, and how many threads the cluster has."""
    if not re.fullmatch(f"{_PLAIN_ON_LOOPBACK}|{_ENCRYPTED}", address):
        raise ClusterError(
            f"The scheduler's address is '{address}'. Patients' values travel to it, so give "
            "tls://HOST:PORT, or tcp://127.0.0.1:PORT for one on this machine."
        )
    # Each piece carries its data, which the scheduler keeps, so that it can run again if its worker is lost.
    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}),
        _client(address) as client,
    ):

        def start(piece: Piece[Any]) -> Piece[Any]:
            return partial(_result, client, client.submit(_checked, code_key(), piece, pure=False))

        try:
            yield start, _threads(client)
        except KilledWorker:
            raise ClusterError(
                f"Workers keep dying on one piece of the work. Give them more memory. {_SAME_CODE}"
            ) from None
        except FutureCancelledError:
            raise ClusterError(f"The scheduler at {address} went away. Start it, and try again.") from None


def _client(address: str) -> Client:
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError) as error:  # the second is for a tls:// address with no certificates
        raise ClusterError(
            f"Cannot reach the scheduler at {address}. Check that it runs and, for TLS, Dask's certificates."
        ) from error


def _threads(client: Client) -> int:
    deadline = time.monotonic() + WORKERLESS_SECONDS
    while not (threads := sum(client.nthreads().values())):
        if time.monotonic() > deadline:
            raise ClusterError("The cluster has no worker. Start one, and try again.")
        time.sleep(0.1)
    return int(threads)


def _result(client: Client, future: "Future[Any]") -> Any:
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=1)
            break
        _threads(client)
    try:
        return future.result()
    except ImportError:
        raise ClusterError(_SAME_CODE) from None


def _checked(code: str, piece: Piece[Any]) -> Any:
    if code != code_key():
        raise ClusterError(_SAME_CODE)
    use_one_thread()
    return piece()
