"""FHIR resources from JSON: bundles, which may hold others, and NDJSON a line at a time."""

import io
import json
from collections.abc import Iterator
from typing import Any

import orjson

from core.errors import UserError
from core.sources.members import Member

SUFFIXES = (".json", ".ndjson", ".jsonl")
MAX_DOCUMENT = 200 * 1024**2
"""Characters of one bundle or line, which has to be held whole."""
HEAD_BYTES = 2**16

Resource = dict[str, Any]


def holds_resources(member: Member) -> bool:
    with member.open() as stream:
        head = stream.read(HEAD_BYTES)
    return '"resourceType"' in head.decode(json.detect_encoding(head), "replace")


def resources(member: Member) -> Iterator[tuple[int, str, Resource]]:
    """Each with its line and its address in a bundle. Other JSON, such as a manifest, gives none."""
    for line, document in _documents(member):
        for address, resource in _within(document, ""):
            yield line, address, resource


def _documents(member: Member) -> Iterator[tuple[int, Any]]:
    with member.open() as stream:
        encoding = json.detect_encoding(stream.read(4))
        stream.seek(0)
        text, line, first = io.TextIOWrapper(stream, encoding), 0, True
        try:
            while document := text.readline(MAX_DOCUMENT + 1):
                line += 1
                if document.isspace():
                    continue
                # A first line that is whole in itself starts NDJSON. Otherwise the file is one document.
                try:
                    parsed = _parsed(document, member)
                except orjson.JSONDecodeError:
                    if not first:
                        raise
                    parsed = _parsed(document + text.read(MAX_DOCUMENT + 1 - len(document)), member)
                yield line, parsed
                first = False
        except orjson.JSONDecodeError as error:
            at = line + error.doc.count("\n", 0, min(error.pos, len(error.doc) - 1))
            raise UserError(
                f"Line {at:,} of '{member.name}' is not JSON: {error.msg}. Was the file cut short?"
            ) from None
        except UnicodeError:
            raise UserError(f"'{member.name}' is not in UTF-8, as FHIR must be. Export it again.") from None


def _parsed(document: str, member: Member) -> Any:
    if len(document) > MAX_DOCUMENT:
        raise UserError(
            f"'{member.name}' has a bundle of over {MAX_DOCUMENT // 1024**2} MB, which is the limit. "
            "Export it as NDJSON, or as a bundle for each patient."
        )
    return orjson.loads(document)


def _within(document: Any, address: str) -> Iterator[tuple[str, Resource]]:
    if isinstance(document, list):
        for part in document:
            yield from _within(part, "")
    elif not isinstance(document, dict):
        return
    elif document.get("resourceType") == "Bundle":
        yield from _within(document.get("entry"), "")
    elif "resourceType" in document:
        yield address, document
    elif "resource" in document:
        yield from _within(document["resource"], document.get("fullUrl") or "")
