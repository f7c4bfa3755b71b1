"""Content keys: equal contents give equal keys, in any process."""

import hashlib
from functools import cache
from pathlib import Path

from pydantic_core import to_json

KEY_LENGTH = 32


def content_key(*parts: object) -> str:
    """Hash the JSON of the parts. A table or an array has no JSON and raises: pass its key instead."""
    return hashlib.sha256(to_json(parts)).hexdigest()[:KEY_LENGTH]


def file_key(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:KEY_LENGTH]


@cache
def code_key() -> str:
    """Changes with the code of core, so that an upgrade never meets a result cached before it."""
    return content_key(*(file_key(path) for path in sorted(Path(__file__).parent.rglob("*.py"))))
