"""Whether a study has enough cases for what it asks."""

from core.data.headcount import Headcount
from core.data.schema import Schema
from core.data.table import LEAST_IN_CLASS, TELLING_PREDICTORS
from core.importing.values import MANY_LEVELS
from core.phrasing import counted, people, percent

CASES_PER_TERM = 10
MANY_REPEATS = 0.1
UNLIKE = 1.25
"""The ratio of two shares of cases from which the latest rows are not like the others."""


def size_advice(schema: Schema, count: Headcount) -> str:
    return f"{_on_cases(schema, count)} {_on_repeats(schema, count)}".strip()


def row_advice(count: Headcount) -> str:
    """Where which row is the latest seems to depend on the outcome. A readmission, for one, adds a row."""
    if min(count.cases, count.labelled_rows - count.labelled) < LEAST_IN_CLASS:
        return ""
    latest, every = count.cases / count.labelled, count.case_rows / count.labelled_rows
    if 1 / UNLIKE < latest / every < UNLIKE:
        return ""
    return (
        f"{percent(every)} of all rows are cases, but {percent(latest)} of people’s latest rows, which "
        "the matrix and the rules count. To study such a history, count only each person’s first row."
    )


def terms(schema: Schema) -> int:
    """The numbers that a model must learn, at the least."""
    return sum(min(len(c.levels), MANY_LEVELS) - 1 if c.nominal else 1 for c in schema.predictors)


def _on_repeats(schema: Schema, count: Headcount) -> str:
    if count.repeated < MANY_REPEATS or len(schema.predictors) < TELLING_PREDICTORS:
        return ""
    return (
        f"About {count.repeated:.0%} of the rows repeat another exactly. With no id, each is taken for "
        "another person. If they are the same people, add an id or remove them, or they will be counted "
        "and listed twice."
    )


def _on_cases(schema: Schema, count: Headcount) -> str:
    """Empty where there are ten of the rarer outcome for each number that the model must learn."""
    scarce = min(count.cases, count.labelled - count.cases)
    kind = counted(scarce, "case" if scarce == count.cases else "non-case")
    if not count.enough_to_learn:
        return (
            f"{kind} among {people(count.labelled)} of known outcome is too few for a model or a map, which "
            f"need {LEAST_IN_CLASS}. Cohorts, comparisons and exports still work."
        )
    if scarce >= CASES_PER_TERM * (needed := terms(schema)):
        return ""
    counting = f" ({needed:,}, counting each value of a category)" if needed > len(schema.predictors) else ""
    return (
        f"Too few cases for so many predictors, so risks will be less stable. {kind} are enough for about "
        f"{counted(max(1, scarce // CASES_PER_TERM), 'predictor')}, "
        f"and you have {len(schema.predictors):,}{counting}."
    )
