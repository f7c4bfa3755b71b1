"""The design of a study: its columns, its outcome and who is eligible."""

from core.base import Frozen
from core.data.columns import Column, Kind, Role, find_column
from core.data.conditions import Criterion

YES = frozenset(["1", "yes", "y", "true", "t", "positive", "pos", "present", "+", "+ve"])
NO = frozenset(["0", "no", "n", "false", "f", "negative", "neg", "absent", "-", "-ve"])


class Outcome(Frozen):
    """The outcome's classes are the levels of its column; a blank is unlabelled, never negative."""

    column: str
    positive: tuple[str, ...]
    """The classes that count as a case. Risk is the probability of any of them."""
    negatives_callable: bool
    """True where a negative only means "not diagnosed", so that screening is for them too."""
    source: str | None = None
    """The number that was cut into the classes, if one was."""


class Schema(Frozen):
    columns: tuple[Column, ...]
    outcome: Outcome
    eligibility: tuple[Criterion, ...] = ()
    first_rows: bool = False
    """Whether only each person's first row counts. Otherwise all are learned from, and the latest speaks."""

    def column(self, name: str) -> Column:
        return find_column(name, self.columns)

    def having(self, *roles: Role) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role in roles)

    def name_of(self, role: Role) -> str | None:
        """The column with a role that only one can have."""
        return next((column.name for column in self.having(role)), None)

    @property
    def other_rows(self) -> str:
        """A word for those that do not speak for their person."""
        return "later" if self.first_rows else "earlier"

    @property
    def predictors(self) -> tuple[Column, ...]:
        return self.having(Role.PREDICTOR)

    @property
    def filterable(self) -> tuple[Column, ...]:
        """The columns that describe people without naming them, predictors first."""
        described = (c for c in self.columns if c.kind is not Kind.TEXT)
        return tuple(sorted(described, key=lambda column: column.role is not Role.PREDICTOR))

    @property
    def class_names(self) -> tuple[str, ...]:
        """The outcome's classes, each saying whether it is a case."""
        levels, positive = self.outcome_column.levels, self.outcome.positive
        if len(levels) == 2 and not self.outcome.source:
            return tuple("Case" if level in positive else "Not a case" for level in levels)
        return tuple(f"{level}: case" if level in positive else level for level in levels)

    def class_name(self, level: str | None) -> str:
        return "Not known" if level is None else self.class_names[self.outcome_column.levels.index(level)]

    @property
    def outcome_column(self) -> Column:
        return self.column(self.outcome.column)
