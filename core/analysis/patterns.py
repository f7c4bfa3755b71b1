"""A cohort's patterns and the spaces that they come from."""

from collections import Counter

import numpy as np
import pandas as pd

from core.analysis import contest, trials
from core.analysis.lengthy import Lengthy
from core.analysis.selection import members, widen
from core.analysis.variables import chosen_variables
from core.base import Floats, Frozen, Ints, Progress, unwatched
from core.data.bitsets import Coverer, count, pack
from core.data.cohort import EVERYONE, Cohort
from core.data.conditions import Condition, describe_all
from core.data.schema import Schema
from core.errors import UserError
from core.models.recipes import Recipe
from core.patterns.attributes import Holders, Value, attribute_values
from core.patterns.counting import adjusted_residual, load_kernels
from core.patterns.discovery import Discovery, Members, discover
from core.patterns.settings import LEAST_RESIDUAL, Settings, least_residual
from core.patterns.spaces import Space
from core.patterns.votes import voters
from core.phrasing import people as people_text
from core.workspace.study import Study

FOLDS = 5
LEAST_PEOPLE = 20
MAX_CELLS = 6_000_000
MAX_IN_MATRIX = 90
MAX_IN_SPACE = 24
SEED = 0


class Query(Frozen):
    cohort: Cohort = EVERYONE
    settings: Settings = Settings()
    with_outcome: bool = True

    def trial(self) -> trials.Trial:
        """The classifier that goes with it. Under the default settings it is that of the Models page."""
        return trials.Trial(recipe=Recipe(learner="patterns", patterns=self.settings), trained_on=self.cohort)


class AttributeValue(Frozen):
    conditions: tuple[Condition, ...]
    is_class: bool = False

    @property
    def column(self) -> str:
        return self.conditions[0].column


class Pattern(Frozen):
    members: Members
    """Places among the attribute values."""
    space: int
    covered: int
    classes: tuple[int, ...]
    """The covered who have a known outcome, by class."""
    link: int | None
    """The class that it is most closely tied to, if that tie is significant."""
    residual: float | None
    """Of the closest tie."""
    weight: float | None
    """The evidence for being a case."""
    recurs: int
    """In how many of the folds exactly this pattern is found again."""


class Vote(Frozen):
    members: Members
    weight: float


class DrawnSpace(Frozen):
    """Its most prominent values, in their order along the component."""

    eigenvalue: float
    members: Members
    component: tuple[float, ...]
    clusters: tuple[int | None, ...]
    linked: int
    """How many values are in a cluster, drawn or not."""


class Patterns(Frozen):
    why_none: str = ""
    people: int = 0
    sampled: int | None = None
    with_outcome: bool = False
    classes: tuple[int, ...] = ()
    least: float = 0.0
    values: tuple[AttributeValue, ...] = ()
    in_matrix: Members = ()
    residuals: tuple[tuple[float, ...], ...] = ()
    spaces: tuple[DrawnSpace, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    votes: tuple[Vote, ...] = ()
    """In the order in which they are heard."""

    def conditions(self, members: Members) -> tuple[Condition, ...]:
        return tuple(condition for member in members for condition in self.values[member].conditions)


def checked(study: Study, query: Query) -> Query:
    """With the columns in the study's order and spelling, so that equal searches share their results."""
    columns = chosen_variables(study.schema, query.settings.columns)
    names = () if columns == study.schema.predictors else tuple(column.name for column in columns)
    return query.model_copy(update={"settings": query.settings.model_copy(update={"columns": names})})


def find_patterns(study: Study, query: Query, progress: Progress = unwatched) -> Patterns:
    schema, inside = study.schema, members(study, query.cohort)
    columns, rows = chosen_variables(schema, query.settings.columns), np.flatnonzero(inside)
    if len(rows) < LEAST_PEOPLE:
        return Patterns(why_none=f"Patterns need {LEAST_PEOPLE} people or more." + widen(query.cohort))
    # Shuffled, so that the first are a sample, and every fifth is a fold.
    used = study.people.take(
        np.random.default_rng(SEED).permutation(rows)[: MAX_CELLS // max(len(columns), 20)]
    )
    with_outcome = query.with_outcome and len(np.unique(used.classes[used.labelled])) > 1
    levels = schema.outcome_column.levels if with_outcome else ()
    X = used.matrix(columns, np.float64)
    values = attribute_values(X, columns)
    holders, fold = (
        Holders.of(values, X, [used.classes == k for k in range(len(levels))]),
        pd.factorize(used.kin)[0] % FOLDS,
    )

    def run(step: int, holders: Holders, told: str) -> Discovery:
        return discover(
            holders, query.settings.strength, lambda share, _: progress((step + share) / (FOLDS + 1), told)
        )

    load_kernels()
    found = run(0, holders, "Growing patterns")
    again = [
        run(k + 1, holders.among(fold != k), f"Looking again: fold {k + 1} of {FOLDS}") for k in range(FOLDS)
    ]
    can_vote = with_outcome and 0 < np.count_nonzero(used.case) < np.count_nonzero(used.labelled)
    votes = voters(holders, found.patterns, pack(used.case), pack(used.labelled)) if can_vote else []
    weights = {vote.members: vote.weight for vote in votes}
    covers = Coverer(study.people.frame, inside)
    in_class = [pack(inside & (study.people.classes == k)) for k in range(len(levels))]

    def pattern(members: Members, space: int) -> Pattern:
        cover = covers(condition for member in members for condition in values[member].conditions)
        link, residual = _closest_class(holders, members, query.settings.strength)
        return Pattern(
            members=members,
            space=space,
            covered=count(cover),
            classes=tuple(count(cover & bits) for bits in in_class),
            link=link,
            residual=residual,
            weight=weights.get(members),
            recurs=sum(members in other.patterns for other in again),
        )

    patterns = [pattern(*entry) for entry in found.patterns.items()]
    in_matrix = _most_prominent(np.abs(found.residuals).max(axis=1, initial=0), holders, MAX_IN_MATRIX)
    return Patterns(
        why_none="" if patterns else _why_none(found, query, values, len(used)),
        people=len(rows),
        sampled=len(used) if len(used) < len(rows) else None,
        with_outcome=with_outcome,
        classes=tuple(map(count, in_class)),
        least=found.least,
        values=_attribute_values(values, schema.outcome.column, levels),
        in_matrix=tuple(in_matrix.tolist()),
        residuals=found.residuals[np.ix_(in_matrix, in_matrix)].round(2).tolist(),
        spaces=tuple(_drawn(space, holders) for space in found.spaces),
        patterns=tuple(
            sorted(patterns, key=lambda p: (p.link is None, -p.recurs, -(p.residual or p.covered)))
        ),
        votes=tuple(Vote(members=vote.members, weight=vote.weight) for vote in votes),
    )


def _kept_patterns(study: Study, query: Query, progress: Progress) -> Patterns:
    try:
        return find_patterns(study, query, progress)
    except UserError as error:
        return Patterns(why_none=str(error))


PATTERNS = Lengthy("patterns", Query, Patterns, _kept_patterns)


def standing(study: Study, query: Query) -> contest.Standing:
    """Of the classifier, once its trial has been run."""
    return contest.standing(study, query.cohort, query.trial())


def table_of(found: Patterns, schema: Schema) -> pd.DataFrame:
    """For export."""
    levels = schema.outcome_column.levels if found.with_outcome else ()
    return pd.DataFrame(
        [
            {
                "pattern": describe_all(found.conditions(pattern.members), schema.columns),
                "covered": pattern.covered,
                **{f"class {level}": n for level, n in zip(levels, pattern.classes, strict=True)},
                "linked_class": None if pattern.link is None else levels[pattern.link],
                **pattern.model_dump(include={"residual", "weight", "recurs"}),
                "space": pattern.space + 1,
            }
            for pattern in found.patterns
        ],
        columns=None if found.patterns else ["pattern"],
    )


def _closest_class(holders: Holders, members: Members, strength: float) -> tuple[int | None, float | None]:
    """Among those for whom the class and all the pattern's attributes are known."""
    classes = holders.bits[holders.features :]
    if not len(classes):
        return None, None
    counted = np.bitwise_and.reduce(holders.known[[*holders.attribute[list(members)], -1]])
    cover = holders.cover(members) & counted
    ties = [
        adjusted_residual(count(cover & bits), count(cover), count(counted & bits), count(counted))
        for bits in classes
    ]
    return int(np.argmax(ties)) if max(ties) > least_residual(strength, count(counted)) else None, max(ties)


def _attribute_values(
    values: list[Value], outcome: str, levels: tuple[str, ...]
) -> tuple[AttributeValue, ...]:
    classes = (Condition(column=outcome, op="=", value=level) for level in levels)
    return (
        *(AttributeValue(conditions=value.conditions) for value in values),
        *(AttributeValue(conditions=(condition,), is_class=True) for condition in classes),
    )


def _most_prominent(prominence: Floats, holders: Holders, most: int) -> Ints:
    """In their own order. The classes are always among them."""
    first = np.arange(len(prominence)) >= holders.features
    return np.sort(np.lexsort((-prominence, ~first))[:most])


def _drawn(space: Space, holders: Holders) -> DrawnSpace:
    linked = space.cluster >= 0
    size = int(np.clip(linked.sum() + 6, 12, MAX_IN_SPACE))
    drawn = _most_prominent(np.abs(space.component) + linked, holders, size)
    drawn = drawn[np.argsort(-space.component[drawn], kind="stable")]
    return DrawnSpace(
        eigenvalue=space.eigenvalue,
        members=tuple(drawn.tolist()),
        component=tuple(space.component[drawn].tolist()),
        clusters=tuple(None if k < 0 else k for k in space.cluster[drawn].tolist()),
        linked=int(linked.sum()),
    )


def _why_none(found: Discovery, query: Query, values: list[Value], size: int) -> str:
    held = Counter(value.attribute for value in values)
    if sum(kinds > 1 for kinds in held.values()) < 2:
        return "A pattern needs two variables that differ between these people."
    if found.least > LEAST_RESIDUAL:
        return "No values go together this strongly. Lower the least strength, under Settings."
    return f"Among {people_text(size)}, no set of values stands out from chance." + widen(query.cohort)
