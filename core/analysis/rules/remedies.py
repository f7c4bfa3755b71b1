"""When a search finds nothing: why, and which setting stood in the way."""

from collections.abc import Callable, Iterator
from typing import Any

from core import phrasing
from core.analysis.rules.query import Query
from core.analysis.selection import widen
from core.base import Frozen
from core.rules.settings import EXACT_LENGTH, Settings
from core.workspace.study import Study

HALVINGS = 6


class Remedy(Frozen):
    text: str
    settings: Settings
    """They have been tried, and find something."""


def remedies_for(query: Query, finds: Callable[[Settings], bool]) -> Iterator[Remedy]:
    """For each setting that is enough by itself, the least change; failing that, a change to them all."""
    settings, halves = query.settings, [2.0**-k for k in range(1, HALVINGS + 1)]
    support, gain = settings.min_support, settings.min_improvement
    supports = [
        float(f"{support * half:.2g}") if support < 1 else max(1, int(support * half)) for half in halves
    ]
    supports = [*(v for v in supports if support >= 1 or v), 1] if query.target.model is None else []
    gains = [float(f"{gain * half:.2g}") for half in halves[:3]]
    tries: list[list[tuple[str, dict[str, Any]]]] = [
        [(f"Lower the least length to {n}", {"min_length": n}) for n in (2, 1) if n < settings.min_length],
        [(f"Lower the least count to {_least_count(v)}", {"min_support": v}) for v in supports],
        [(f"Lower the improvement to {phrasing.threshold(v)}", {"min_improvement": v}) for v in (*gains, 0)],
        [("Use every predictor", {"columns": ()})],
    ]
    loosest = {"min_length": 1, "min_support": 1, "min_improvement": 0, "columns": ()}
    # A remedy is tried at the least length only, and long rules under looser limits can run away.
    length = max(EXACT_LENGTH, settings.min_length)
    shorter = {} if 0 < settings.max_length <= length else {"max_length": length}
    helped = False
    for changes in (*tries, [("Drop every limit", loosest)]):
        for text, change in changes:
            eased = settings.model_copy(update=change)
            if eased != settings and not (helped and change is loosest) and finds(eased):
                helped = True
                text += f", and the greatest length to {length}" * bool(shorter)
                yield Remedy(text=text, settings=eased.model_copy(update=shorter))
                break


def _least_count(support: float) -> str:
    return phrasing.threshold(support) if support < 1 else f"{int(support):,}"


def explain_none(study: Study, query: Query, *, hopeless: bool) -> str:
    settings, noun = query.settings, query.target.noun(study.schema)
    if hopeless:
        return "No predictor tells these people apart, whatever the settings." + widen(query.cohort)
    length = f" of {settings.min_length} or more conditions" if settings.min_length > 1 else ""
    gain = phrasing.threshold(settings.min_improvement)
    if query.target.model is not None:
        return f"No group{length} departs from the model {gain} further than the cohort as a whole does."
    return (
        f"No group{length} holds {_least_count(settings.min_support)} of those who are {noun}, "
        f"with each condition bringing a gain of {gain}."
    )
