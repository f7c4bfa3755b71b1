"""What a search found, tested on the people that it did not see, and put in order."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from core.analysis.rules.query import Query
from core.analysis.rules.searching import SEARCH, Search, search_half
from core.analysis.rules.target import Ground
from core.base import Frozen
from core.data.bitsets import pack
from core.data.cohort import Cohort
from core.data.conditions import Condition, describe_all
from core.data.schema import Schema
from core.errors import UserError
from core.rules.confirmation import ALPHA, against_the_model, against_the_rest, holm
from core.rules.measures import MEASURES, Cover
from core.rules.shortlist import shortlist
from core.workspace.study import Study

Verdict = Literal["confirmed", "unconfirmed", "exploratory"]
BEST, ALPHABET, EXCESS = "best", "alphabet", "excess"
MAX_ALIKE = 5


class Rule(Frozen):
    conditions: tuple[Condition, ...]
    cover: Cover
    """Over all the labelled people of the cohort, so that it agrees with the map and the matrix."""
    held_out: Cover | None = None
    p_value: float | None = None
    verdict: Verdict = "unconfirmed"
    folded: int = 0
    """How many rules cover nearly the same people, and are folded into this one."""
    alike: tuple[tuple[Condition, ...], ...] = ()
    """The best of those."""


class RuleList(Frozen):
    rules: tuple[Rule, ...]
    search: Search
    """Without what it found."""
    everyone: Cover | None = None
    last_rows: bool = False
    """Whether some people have earlier rows, which rules do not count."""

    @property
    def overall(self) -> str:
        """How a model does on the whole cohort. A group is only listed if it is further off than that."""
        whole = self.everyone
        if whole is None or whole.expected is None:
            return ""
        fewer = whole.hits < whole.expected
        off = f", so its risks are too {'high' if fewer else 'low'} here"
        if self.last_rows:
            off = " in people’s latest rows, which can mislead: the Threshold page checks every row"
        return (
            f"In the whole cohort the model predicts {whole.expected:,.0f} cases and there are {whole.hits:,}"
            f"{off if against_the_model(whole, fewer=fewer) <= ALPHA / 2 else ', which agrees'}."
        )


def confirmed_rules(study: Study, cohort: Cohort) -> RuleList:
    """The short list under the default settings."""
    query = Query(cohort=cohort)
    return confirm(study, query, search_half(study, query))


def kept_rules(study: Study, query: Query, short: bool) -> RuleList:
    """Of a search that has been answered."""
    if (search := SEARCH.read(study, query)) is None:
        raise UserError("This search is no longer kept. Reload the page.")
    if not (search.found or search.remedies):
        return RuleList(rules=(), search=search)
    return confirm(study, query, search, short=short)


def confirm(study: Study, query: Query, search: Search, *, short: bool = True) -> RuleList:
    """The confirmed come first. Which rules are listed rests on what the search saw."""
    ground, found = Ground.of(study, query.cohort, query.target), search.found
    seen = pack(ground.searched.among)
    folded = shortlist(ground.covers(rule.conditions) & seen for rule in found) if short else {}
    listed = [(found[k], folded.get(k, [])) for k in (folded if short else range(len(found)))]
    tests = [ground.unseen.cover(ground.covers(rule.conditions)) for rule, _ in listed]
    p_values = holm(
        [
            against_the_model(test, fewer=rule.quality < 0) if query.target.model else against_the_rest(test)
            for (rule, _), test in zip(listed, tests, strict=True)
        ]
    )
    rules = [
        Rule(
            conditions=rule.conditions,
            cover=ground.known.cover(ground.covers(rule.conditions)),
            held_out=test,
            p_value=p,
            verdict="exploratory"
            if query.cohort.saw_outcome
            else "confirmed"
            if p <= ALPHA
            else "unconfirmed",
            folded=len(alike),
            alike=tuple(found[k].conditions for k in alike[:MAX_ALIKE]),
        )
        for (rule, alike), test, p in zip(listed, tests, p_values.tolist(), strict=True)
    ]
    if query.target.model is None:
        rules = in_order(rules, query.settings.best_by if query.is_exact else "confidence", study.schema)
    return _list(study, sorted(rules, key=lambda rule: rule.verdict != "confirmed"), search, ground)


def unconfirmed(study: Study, query: Query, search: Search) -> RuleList:
    ground = Ground.of(study, query.cohort, query.target)
    rules = [
        Rule(conditions=rule.conditions, cover=ground.known.cover(ground.covers(rule.conditions)))
        for rule in search.found
    ]
    return _list(study, rules, search, ground)


def in_order(rules: Sequence[Rule], by: str, schema: Schema) -> list[Rule]:
    """`by` is a measure, from its highest; or ALPHABET; or BEST, which leaves them as they are."""
    if by == ALPHABET:
        return sorted(rules, key=lambda rule: describe_all(rule.conditions, schema.columns).casefold())
    if by == EXCESS:
        return sorted(rules, key=lambda rule: -abs(rule.cover.excess or 0))
    return sorted(rules, key=lambda rule: -(getattr(rule.cover, by) or 0)) if by in MEASURES else list(rules)


def table_of(rules: Sequence[Rule], schema: Schema) -> pd.DataFrame:
    """For export."""

    def row(rule: Rule) -> dict[str, object]:
        unseen = rule.held_out.rate if rule.held_out else None
        low, high = (unseen and unseen.interval) or (None, None)
        return {
            "rule": describe_all(rule.conditions, schema.columns),
            **rule.cover.model_dump(include={"covered", "hits", "expected"}, exclude_none=True),
            **{measure: getattr(rule.cover, measure) for measure in MEASURES},
            "unseen_confidence": unseen and unseen.value,
            "unseen_low": low,
            "unseen_high": high,
            "p_value": rule.p_value,
            "verdict": rule.verdict,
        }

    return pd.DataFrame(map(row, rules), columns=None if rules else ["rule"])


def _list(study: Study, rules: Sequence[Rule], search: Search, ground: Ground) -> RuleList:
    return RuleList(
        rules=tuple(rules),
        search=search.model_copy(update={"found": ()}),
        everyone=ground.known.cover(ground.covers(())),
        last_rows=study.rows.learns_from_more_rows,
    )
