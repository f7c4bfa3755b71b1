"""Typed results of core, shared between web processes as JSON under content keys."""

import base64
import hashlib
import itertools
import json
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache as memoised
from pathlib import Path
from typing import IO, Any, Concatenate, ParamSpec, TypeVar, get_type_hints

from cachelib.serializers import FileSystemSerializer, RedisSerializer
from cryptography.fernet import Fernet, InvalidToken
from flask import Flask
from flask_caching import Cache
from flask_caching.backends import FileSystemCache, RedisCache

from core.base import Frozen, Live
from core.errors import UserError
from core.workspace.folder import Workspace
from core.workspace.study import Study

MAX_ENTRIES, MAX_ENTRY_BYTES = 500, 2**21
PRUNED_EVERY = 50
LOCKS = 256
REDIS_SECONDS = {"kept": 24 * 60 * 60, "wait": 0.25, "rest": 10}
"""How long an entry lives; how long an answer is waited for; and how long a failing server is left alone."""

P = ParamSpec("P")
R = TypeVar("R", bound=Frozen)

cache = Cache()


class _JsonSerializer(FileSystemSerializer):
    def dump(self, value: Any, f: IO[bytes], protocol: int = 0) -> None:
        f.write(json.dumps(value).encode())

    def load(self, f: IO[bytes]) -> Any:
        try:
            return json.load(f)
        except ValueError:
            return None  # a damaged entry is a miss


class JsonFileCache(FileSystemCache):
    """The default is pickle, which would run whatever somebody put in the folder."""

    serializer = _JsonSerializer()
    _sets = itertools.count()

    def set(self, *given: Any, **more: Any) -> Any:
        # The library's own limit opens every file at every write.
        if next(self._sets) % PRUNED_EVERY == 0:
            with suppress(OSError):  # another worker is at it
                for entry in sorted(os.scandir(self._path), key=lambda entry: -entry.stat().st_mtime)[
                    MAX_ENTRIES:
                ]:
                    Path(entry).unlink()
        return super().set(*given, **more)


class _Bytes(RedisSerializer):
    def dumps(self, value: Any, protocol: int = 0) -> Any:
        return value

    def loads(self, value: Any) -> Any:
        return value


class SealedRedisCache(RedisCache):
    """Redis may be shared, so it sees only hashes and ciphertext. When it fails, everything is a miss.

    Each entry is sealed under its own key, which cannot be worked out without the study's random id. So
    deleting a study makes its entries unreadable.
    """

    serializer = _Bytes()
    _resting_until = 0.0

    def get(self, key: str) -> str | None:
        sealed = self._ask(super().get, key)
        try:
            return _seal(key).decrypt(sealed).decode() if sealed else None
        except InvalidToken:
            return None

    def set(self, key: str, value: str, timeout: Any = None) -> Any:
        return self._ask(super().set, key, _seal(key).encrypt(value.encode()))

    def delete(self, key: str) -> Any:
        return self._ask(super().delete, key)

    def _ask(self, ask: Callable[..., Any], key: str, *more: bytes) -> Any:
        from redis import RedisError

        if time.monotonic() < self._resting_until:
            return None
        try:
            return ask(hashlib.sha256(f"name {key}".encode()).hexdigest(), *more)
        except RedisError as error:
            logging.getLogger(__name__).warning(
                "Redis failed (%s), so results are worked out afresh.", type(error).__name__
            )
            self._resting_until = time.monotonic() + REDIS_SECONDS["rest"]
            return None


def _seal(key: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(f"seal {key}".encode()).digest()))


def attach(server: Flask, workspace: Workspace, redis_url: str) -> None:
    # Files never expire, since a key names its content; the oldest go once there are too many.
    config: dict[str, Any] = {
        "CACHE_TYPE": f"{__name__}.{JsonFileCache.__name__}",
        "CACHE_DIR": str(workspace.cache_folder),
        "CACHE_THRESHOLD": 0,
        "CACHE_DEFAULT_TIMEOUT": 0,
    }
    if redis_url:
        if not redis_url.startswith(("redis://", "rediss://", "unix://")):
            raise UserError("RISKMAP_REDIS_URL must start with redis://, rediss:// or unix://.")
        config = {
            "CACHE_TYPE": f"{__name__}.{SealedRedisCache.__name__}",
            "CACHE_REDIS_URL": redis_url,
            "CACHE_KEY_PREFIX": "riskmap:",
            "CACHE_DEFAULT_TIMEOUT": REDIS_SECONDS["kept"],
            "CACHE_OPTIONS": {"retry": None}
            | dict.fromkeys(("socket_timeout", "socket_connect_timeout"), REDIS_SECONDS["wait"]),
        }
    cache.init_app(server, config)


def cached(ask: Callable[Concatenate[Study, P], R], study: Study, /, *args: P.args, **kwargs: P.kwargs) -> R:
    """`ask(study, ...)`, computed once however many ask for it together."""
    kind: type[R] = _returned(ask)
    decided = study.calls_key if issubclass(kind, Live) else study.policy and study.policy.threshold
    key = study.key(ask.__module__, ask.__name__, study.model_key, decided, args, kwargs)
    if (stored := cache.get(key)) is None:
        with study.workspace.lock(f"cache-{int(key, 16) % LOCKS}"):
            if (stored := cache.get(key)) is None:
                result = ask(study, *args, **kwargs)
                if len(text := result.model_dump_json()) <= MAX_ENTRY_BYTES:
                    cache.set(key, text)
                if not study.exists:
                    cache.delete(key)
                return result
    return kind.model_validate_json(stored)


@memoised
def _returned(ask: Callable[..., Any]) -> Any:
    return get_type_hints(ask)["return"]
