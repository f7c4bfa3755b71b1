"""The columns that a map, or a search for rules or patterns, may use."""

from collections.abc import Sequence

from core.data.columns import Column, Kind, Role
from core.data.schema import Schema
from core.errors import UserError
from core.rules.ranks import Ranks
from core.workspace.study import Study


def variables(schema: Schema) -> tuple[Column, ...]:
    """The predictors first. Never a column that was left out, since it may give the outcome away."""
    offered = (*schema.predictors, *schema.having(Role.GROUP, Role.PRACTICE, Role.SCORE))
    return tuple(column for column in offered if column.kind in (Kind.NUMBER, Kind.CATEGORY))


def study_ranks(study: Study) -> Ranks:
    return study.remember("ranks", lambda: Ranks.of(study.people, variables(study.schema)))


def chosen_variables(schema: Schema, names: Sequence[str]) -> tuple[Column, ...]:
    """In the order of `variables`. With no names, the predictors."""
    chosen, offered = {schema.column(name) for name in names}, variables(schema)
    if barred := [column.name for column in chosen if column not in offered]:
        raise UserError(
            f"'{min(barred)}' is no predictor, group, practice or score, so it cannot be used here."
        )
    return tuple(column for column in offered if column in chosen) or schema.predictors
