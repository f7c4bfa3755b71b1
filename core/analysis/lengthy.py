"""Questions that are answered at once when they are small, and by a job when they are not."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

from core.base import Frozen, Progress
from core.workspace.kept import keep
from core.workspace.study import Study
from core.workspace.viewer import Viewer

AT_ONCE_SECONDS = 1.5
REPORT_SECONDS = 0.25
FOLDER = "answers"

Q = TypeVar("Q", bound=Frozen)
A = TypeVar("A", bound=Frozen)


class _Asked(Frozen):
    viewer: Viewer
    question: str
    model: str | None = None
    """The one that the asker has in use, where the answer rests on it."""


class _TooLongError(Exception):
    pass


@dataclass(frozen=True)
class Lengthy(Generic[Q, A]):
    """The answer is kept either way, so that it has one place to be read from."""

    task: str
    question: type[Q]
    answer: type[A]
    compute: Callable[[Study, Q, Progress], A]
    """It must report its progress often, since that is where it is stopped."""
    worth_trying: Callable[[Study, Q], bool] = lambda _study, _question: True
    rests_on_model: Callable[[Q], bool] = lambda _question: False

    def arguments(self, study: Study, question: Q) -> str:
        model = study.model_key if self.rests_on_model(question) else None
        return _Asked(viewer=study.viewer, question=question.model_dump_json(), model=model).model_dump_json()

    def is_answered(self, study: Study, question: Q) -> bool:
        return self._path(study, question).exists()

    def read(self, study: Study, question: Q) -> A | None:
        with suppress(FileNotFoundError):
            return self.answer.model_validate_json(self._path(study, question).read_bytes())
        return None

    def attempt(self, study: Study, question: Q) -> None:
        """Gives up soon after the first report, so that loading the table and the loops does not count."""
        started = cache(time.monotonic)

        def watch(_share: float, _message: str) -> None:
            if time.monotonic() - started() > AT_ONCE_SECONDS:
                raise _TooLongError

        if not self.is_answered(study, question) and self.worth_trying(study, question):
            with suppress(_TooLongError):
                self._settle(study, question, watch)

    def work(self, study: Study, arguments: str, progress: Progress) -> None:
        asked = _Asked.model_validate_json(arguments)
        question = self.question.model_validate_json(asked.question)
        chosen = next((model for model in study.models() if model.id == asked.model), None)
        self._settle(replace(study, viewer=asked.viewer, chosen=chosen), question, now_and_then(progress))

    def _settle(self, study: Study, question: Q, progress: Progress) -> None:
        text = self.compute(study, question, progress).model_dump_json()
        keep(study, self._path(study, question), lambda draft: draft.write_bytes(text.encode()))

    def _path(self, study: Study, question: Q) -> Path:
        model = study.model_key if self.rests_on_model(question) else None
        return study.path(FOLDER) / f"{study.key(self.task, model, question)}.json"


def now_and_then(progress: Progress, seconds: float = REPORT_SECONDS) -> Progress:
    """A search reports thousands of times a second, which is too often to write down."""
    last = time.monotonic()

    def report(share: float, message: str) -> None:
        nonlocal last
        if time.monotonic() - last >= seconds:
            progress(share, message)
            last = time.monotonic()

    return report
