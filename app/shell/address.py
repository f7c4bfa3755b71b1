"""The query string, which carries the study and the cohort's key and never a patient's id."""

from urllib.parse import parse_qsl, urlencode

URL = "url"
REOPEN = "reopen"
"""The id of a store; a change to it lays the page out again."""


def query(study: str, cohort: str | None = None) -> str:
    return "?" + urlencode({"study": study} | ({"cohort": cohort} if cohort else {}))


def read_query(search: str | None) -> tuple[str | None, str | None]:
    given = dict(parse_qsl((search or "").removeprefix("?")))
    return given.get("study"), given.get("cohort")
