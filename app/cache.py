"""Typed results of core, shared between web processes as JSON under content keys."""

import json
from collections.abc import Callable
from typing import IO, Any, Concatenate, ParamSpec, TypeVar, get_type_hints

from cachelib.serializers import FileSystemSerializer
from flask import Flask
from flask_caching import Cache
from flask_caching.backends import FileSystemCache

from core.base import Frozen, Live
from core.workspace.folder import Workspace
from core.workspace.study import Study

MAX_ENTRIES = 500
LOCKS = 64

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


def attach(server: Flask, workspace: Workspace) -> None:
    # Entries never expire, since a key names its content; the oldest go once there are too many.
    config = {
        "CACHE_TYPE": f"{__name__}.{JsonFileCache.__name__}",
        "CACHE_DIR": str(workspace.cache_folder),
        "CACHE_THRESHOLD": MAX_ENTRIES,
        "CACHE_DEFAULT_TIMEOUT": 0,
    }
    cache.init_app(server, config)


def cached(ask: Callable[Concatenate[Study, P], R], study: Study, /, *args: P.args, **kwargs: P.kwargs) -> R:
    """`ask(study, ...)`, computed once however many ask for it together."""
    kind: type[R] = get_type_hints(ask)["return"]
    decided = study.calls_key if issubclass(kind, Live) else study.policy and study.policy.threshold
    key = study.key(ask.__module__, ask.__name__, study.model_key, decided, args, kwargs)
    if (stored := cache.get(key)) is None:
        with study.workspace.lock(f"cache-{int(key, 16) % LOCKS}"):
            if (stored := cache.get(key)) is None:
                result = ask(study, *args, **kwargs)
                cache.set(key, result.model_dump_json())
                if not study.exists:
                    cache.delete(key)
                return result
    return kind.model_validate_json(stored)
