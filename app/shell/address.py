"""The query string, which carries the study and the cohort's key and never a patient's id."""

from urllib.parse import parse_qsl, urlencode
from uuid import uuid4

from dash import set_props
from flask import request

URL = "url"
REOPEN = "reopen"
"""The id of a store; a change to it lays the page out again."""


def query(study: str, cohort: str | None = None) -> str:
    return "?" + urlencode({"study": study} | ({"cohort": cohort} if cohort else {}))


def link(path: str, search: str = "") -> str:
    """One of Riskmap's own addresses, under whatever prefix it is served."""
    return request.script_root + path + search


def read_query(search: str | None) -> dict[str, str]:
    return dict(parse_qsl((search or "").removeprefix("?")))


def go_to(path: str, search: str = "") -> None:
    """From within any callback."""
    # The location component ignores an empty query.
    set_props(URL, {"pathname": link(path), "search": search or "?"})


def reopen() -> None:
    set_props(REOPEN, {"data": uuid4().hex})
