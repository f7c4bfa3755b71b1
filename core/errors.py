"""The one error that a user is meant to read."""

import traceback
from collections.abc import Iterable

NAMES_SHOWN = 12


class UserError(Exception):
    """Something the user can put right. The message names the value and the remedy."""


def listing(names: Iterable[str]) -> str:
    """Quote names for a message, cutting a long list short."""
    quoted = [f"'{name}'" for name in names]
    more = len(quoted) - NAMES_SHOWN
    return ", ".join(quoted[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def trace_without_values(error: Exception) -> str:
    """For a log: where an unexpected error arose, but not its text, which may quote a patient's values."""
    return f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__))}"
