"""The errors that a user is meant to read."""

import traceback
from collections.abc import Iterable, Mapping

NAMES_SHOWN = 12


class UserError(Exception):
    """Something the user can put right. The message names the value and the remedy."""


class ClusterError(UserError):
    """The work could not be done just now, through no fault of the data."""


class Question(UserError):  # noqa: N818
    """A choice that must not be guessed. A page offers the answers, and a command names its option."""

    def __init__(self, message: str, topic: str, answers: Mapping[str, object]) -> None:
        super().__init__(message)
        self.topic = topic
        self.answers = answers
        """From the words on a button to the value that it gives."""


def listing(names: Iterable[str]) -> str:
    """Quote names for a message, cutting a long list short."""
    quoted = [f"'{name}'" for name in names]
    more = len(quoted) - NAMES_SHOWN
    return ", ".join(quoted[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def trace_without_values(error: Exception) -> str:
    """For a log: where an unexpected error arose, but not its text, which may quote a patient's values."""
    return f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__))}"
