"""The one error that a user is meant to read."""

from collections.abc import Iterable

NAMES_SHOWN = 12


class UserError(Exception):
    """Something the user can put right. The message names the value and the remedy."""


def listing(names: Iterable[str]) -> str:
    """Quote names for a message, cutting a long list short."""
    quoted = [f"'{name}'" for name in names]
    more = len(quoted) - NAMES_SHOWN
    return ", ".join(quoted[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
