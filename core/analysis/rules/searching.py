"""Running a search for rules on a cohort."""

import time
from collections.abc import Callable

import numpy as np

from core import phrasing
from core.analysis.lengthy import Lengthy
from core.analysis.rules.query import Query
from core.analysis.rules.remedies import Remedy, explain_none, remedies_for
from core.analysis.rules.target import Ground, Labels
from core.analysis.selection import widen
from core.analysis.variables import chosen_variables, study_ranks
from core.base import Frozen, Progress, unwatched
from core.errors import UserError
from core.rules import exact, hotspot, tally
from core.rules.ranks import Ranks
from core.rules.settings import Found, Settings
from core.rules.shortlist import tightest
from core.workspace.study import Study

LEAST_TO_SEARCH = 5
MAX_TESTED = 1_000


class Search(Frozen):
    found: tuple[Found, ...] = ()
    total: int = 0
    seconds: float = 0.0
    why_none: str = ""
    remedies: tuple[Remedy, ...] = ()


def search_half(study: Study, query: Query, progress: Progress = unwatched) -> Search:
    """The best distinct rules, the best first. The other half of the people is left to confirm them."""
    query.target.prepare(study, progress)
    ground, noun = Ground.of(study, query.cohort, query.target), query.target.noun(study.schema)
    half = ground.searched
    if min(np.count_nonzero(half.among & side) for side in (half.hit, ~half.hit)) < LEAST_TO_SEARCH:
        everyone = ground.known.cover(ground.covers(()))
        held = f"Of {phrasing.people(everyone.people)} with a known outcome, {everyone.cases:,} "
        held += f"{'is' if everyone.cases == 1 else 'are'} {noun}. That leaves too few of one kind"
        held = f"{held} to find a rule in one half and check it in the other."
        told = held if everyone.people else "Nobody here has a known outcome."
        return Search(why_none=told + widen(query.cohort))
    # With no improvement asked for, HotSpot also gives rules that say nothing.
    floor = 0 if query.is_exact else half.cover(ground.covers(())).confidence or 0

    def distinct(found: list[Found]) -> list[Found]:
        rules = (rule.model_copy(update={"conditions": tightest(rule.conditions)}) for rule in found)
        best_first = sorted(rules, key=lambda rule: (-abs(rule.quality), len(rule.conditions)))
        first: dict[object, Found] = {}
        for rule in best_first:
            if abs(rule.quality) > floor:
                first.setdefault(frozenset(rule.conditions), rule)
        return list(first.values())

    found = _search(study, query, half, distinct, progress)
    return found.model_copy(update={"found": found.found[:MAX_TESTED]})


def search_everyone(study: Study, query: Query, progress: Progress = unwatched) -> Search:
    """Every rule, in the search's own order. Nobody is left to confirm them on."""
    query.target.prepare(study, progress)
    known = Ground.of(study, query.cohort, query.target).known
    if not np.any(known.among & known.hit):
        return Search(why_none=f"None of these people are known to be {query.target.noun(study.schema)}.")
    return _search(study, query, known, list, progress)


def _kept_search(study: Study, query: Query, progress: Progress) -> Search:
    try:
        return search_half(study, query, progress)
    except UserError as error:
        return Search(why_none=str(error))


SEARCH = Lengthy(
    "rules",
    Query,
    Search,
    _kept_search,
    worth_trying=lambda study, query: query.target.is_ready(study),
    rests_on_model=lambda query: query.target.model is not None,
)


def _search(
    study: Study, query: Query, labels: Labels, tidy: Callable[[list[Found]], list[Found]], progress: Progress
) -> Search:
    settings, rows = query.settings, np.flatnonzero(labels.among)
    if 0 < settings.max_length < settings.min_length:
        raise UserError("The least length of a rule is above the greatest.")

    def ranks_of(settings: Settings) -> Ranks:
        return study_ranks(study).only(chosen_variables(study.schema, settings.columns))

    def run(settings: Settings, progress: Progress) -> list[Found]:
        ranks = ranks_of(settings)
        if labels.predicted is not None:
            adds = tally.of_departures(rows, labels.hit, labels.predicted, settings)
            return exact.exact(ranks, adds, settings, progress)
        if query.is_exact:
            return exact.exact(ranks, tally.of_hits(rows, labels.hit, settings), settings, progress)
        grown = hotspot.hotspot(ranks, rows, labels.hit, settings, progress)
        return [Found(conditions=rule.conditions, quality=rule.hits / rule.covered) for rule in grown]

    def long_enough(found: list[Found], settings: Settings) -> list[Found]:
        return [rule for rule in tidy(found) if len(rule.conditions) >= settings.min_length]

    def finds(settings: Settings) -> bool:
        """Rules of the least length are enough to tell, and much quicker."""
        short = settings.model_copy(update={"max_length": settings.min_length})
        try:
            return bool(long_enough(run(short, lambda *_: progress(1, "Trying other settings")), short))
        except UserError:
            return False

    code_type = ranks_of(settings).codes.dtype
    exact.load_kernels() if query.is_exact else hotspot.load_kernels(code_type)
    start = time.perf_counter()
    raw = run(settings, progress)
    seconds = time.perf_counter() - start
    if found := long_enough(raw, settings):
        return Search(found=tuple(found), total=len(found), seconds=seconds)
    remedies = tuple(remedies_for(query, finds))
    return Search(
        seconds=seconds, why_none=explain_none(study, query, hopeless=not remedies), remedies=remedies
    )
