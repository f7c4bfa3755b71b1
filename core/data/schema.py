"""The design of a study: its columns, its outcome and who is eligible."""

from core.base import Frozen
from core.data.columns import Column, Role, find_column
from core.data.conditions import Condition


class Outcome(Frozen):
    """The outcome's classes are the levels of its column; a blank is unlabelled, never negative."""

    column: str
    positive: tuple[str, ...]
    """The classes that count as a case. Risk is the probability of any of them."""
    negatives_callable: bool
    """True where a negative only means "not diagnosed", so that screening is for them too."""


class Schema(Frozen):
    columns: tuple[Column, ...]
    outcome: Outcome
    eligibility: tuple[Condition, ...] = ()

    def column(self, name: str) -> Column:
        return find_column(name, self.columns)

    def having(self, *roles: Role) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role in roles)

    def name_of(self, role: Role) -> str | None:
        """The column with a role that only one can have."""
        return next((column.name for column in self.having(role)), None)

    @property
    def predictors(self) -> tuple[Column, ...]:
        return self.having(Role.PREDICTOR)

    @property
    def outcome_column(self) -> Column:
        return self.column(self.outcome.column)
