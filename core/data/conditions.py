"""`column operator value`: the one type and evaluator behind filters, eligibility and rules."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import reduce
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from core.base import Frozen, Mask
from core.data.columns import Column, Kind, find_column
from core.errors import UserError
from core.phrasing import number

MAX_ALTERNATIVES = 20
LEVELS_NAMED = 3

Op = Literal["<", "<=", ">", ">=", "=", "!=", "between", "in", "not in", "missing", "known"]
Value = float | str | tuple[float | str, ...] | None

SETS: tuple[Op, ...] = ("in", "not in")
WORDS: dict[Op, str] = {
    ">=": "at least",
    ">": "over",
    "<=": "up to",
    "<": "under",
    "=": "is",
    "!=": "is not",
    "between": "between",
    "in": "is",
    "not in": "is not",
    "missing": "is missing",
    "known": "is known",
}
DATE_WORDS: dict[Op, str] = {">=": "on or after", ">": "after", "<=": "on or before", "<": "before"}
_COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


class Condition(Frozen):
    """A test on one column. A missing value fails every test but `missing`."""

    column: str
    op: Op
    value: Value = None

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def checked(self, columns: Sequence[Column]) -> "Condition":
        """This condition in the study's own spelling, or an error if it cannot apply."""
        column = find_column(self.column, columns)
        return Condition(column=column.name, op=self.op, value=self._checked_value(column))

    def _checked_value(self, column: Column) -> Value:
        if self.op in ("missing", "known"):
            return None
        if column.kind is Kind.TEXT:
            raise UserError(
                f"'{column.name}' holds ids or free text; it can only be tested as missing or known."
            )
        given = self.value if isinstance(self.value, tuple) else () if self.value is None else (self.value,)
        if not given or "" in given:
            raise UserError(f"Give {'both ends' if self.op == 'between' else 'a value'} for {column.label}.")
        if self.op in SETS:
            if column.kind is not Kind.CATEGORY:
                raise UserError(
                    f"'{self.op}' is for categories. Compare '{column.name}' with <, >, = or between."
                )
            return tuple(dict.fromkeys(_one_value(column, value) for value in given))
        if column.nominal and self.op not in ("=", "!="):
            raise UserError(f"The values of '{column.name}' have no order. Use =, != or in.")
        if len(given) != (2 if self.op == "between" else 1):
            raise UserError("'between' takes two values, and a comparison one. Use 'in' for several.")
        values = [_one_value(column, value) for value in given]
        if self.op != "between":
            return values[0]
        return tuple(sorted(values, key=lambda end: column.levels.index(str(end)) if column.levels else end))

    def mask(self, frame: pd.DataFrame) -> Mask:
        cells = frame[self.column]
        if self.op in ("missing", "known"):
            return np.asarray(cells.isna() if self.op == "missing" else cells.notna())
        if self.op == "between" and isinstance(self.value, tuple):
            low, high = self.value
            ends = (
                Condition(column=self.column, op=">=", value=low),
                Condition(column=self.column, op="<=", value=high),
            )
            return all_of(ends, frame)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            levels = cells.cat.categories
            if isinstance(self.value, tuple):
                passes = levels.isin(self.value) == (self.op == "in")
            else:
                passes = _COMPARE[self.op](np.arange(len(levels)), levels.get_loc(str(self.value)))
            return np.asarray(np.append(passes, False)[cells.cat.codes.to_numpy()])
        if isinstance(self.value, str):
            return np.asarray(
                _COMPARE[self.op](cells.dt.normalize(), pd.Timestamp(self.value)) & cells.notna()
            )
        numbers = cells.to_numpy()
        passed = _COMPARE[self.op](numbers, self.value)
        return np.asarray(passed & ~np.isnan(numbers) if self.op == "!=" else passed)

    def describe(self, columns: Sequence[Column]) -> str:
        """`Waist over 104 cm`."""
        column = find_column(self.column, columns)
        if self.value is None:
            return f"{column.label} {WORDS[self.op]}"
        if column.ordered and self.op in ("<", "<=", ">", ">=") and self.value in column.levels:
            # "Activity over vigorous" would leave the reader to guess which way the levels run.
            place = column.levels.index(str(self.value))
            met = [level for k, level in enumerate(column.levels) if _COMPARE[self.op](k, place)]
            if 0 < len(met) <= LEVELS_NAMED:
                return f"{column.label} is {' or '.join(met)}"
        if not isinstance(self.value, tuple):
            return f"{column.label} {words_for(column)[self.op]} {column.show(self.value)}"
        if self.op == "between":
            low, high = self.value
            return f"{column.label} {low if isinstance(low, str) else number(low)} to {column.show(high)}"
        return f"{column.label} {WORDS[self.op]} {' or '.join(map(str, self.value))}"


class AnyOf(Frozen):
    """Met by meeting any one of its conditions."""

    any_of: Annotated[tuple[Condition, ...], Field(min_length=2)]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(condition.column for condition in self.any_of)

    def checked(self, columns: Sequence[Column]) -> "AnyOf":
        return AnyOf(any_of=tuple(condition.checked(columns) for condition in self.any_of))

    def mask(self, frame: pd.DataFrame) -> Mask:
        return np.asarray(reduce(operator.or_, (condition.mask(frame) for condition in self.any_of)))

    def describe(self, columns: Sequence[Column]) -> str:
        return ", or ".join(condition.describe(columns) for condition in self.any_of)


Criterion = Condition | AnyOf


def words_for(column: Column) -> dict[Op, str]:
    return WORDS | DATE_WORDS if column.kind is Kind.DATE else WORDS


def any_of(conditions: Iterable[Condition]) -> Criterion:
    distinct = tuple(dict.fromkeys(conditions))
    if len(distinct) > MAX_ALTERNATIVES:
        raise UserError(f"A filter can have {MAX_ALTERNATIVES} alternatives.")
    return distinct[0] if len(distinct) == 1 else AnyOf(any_of=distinct)


def all_of(conditions: Iterable[Criterion], frame: pd.DataFrame) -> Mask:
    mask = np.ones(len(frame), dtype=bool)
    for condition in conditions:
        mask &= condition.mask(frame)
    return mask


def describe_all(conditions: Sequence[Criterion], columns: Sequence[Column]) -> str:
    """The two ends of a range are said together: `Age over 40, up to 60 years`."""
    lower = {
        c.column: c
        for c in conditions
        if isinstance(c, Condition) and c.op == ">" and isinstance(c.value, float)
    }
    upper = {
        c.column: c for c in conditions if isinstance(c, Condition) and c.op == "<=" and c.column in lower
    }
    said = []
    for c in conditions:
        if isinstance(c, AnyOf):
            said.append(f"({c.describe(columns)})" if len(conditions) > 1 else c.describe(columns))
        elif c.column in upper and c is lower[c.column]:
            column = find_column(c.column, columns)
            start = c.describe([column.model_copy(update={"unit": ""})])
            said.append(f"{start},{upper[c.column].describe(columns).removeprefix(column.label)}")
        elif c is not upper.get(c.column):
            said.append(c.describe(columns))
    return " and ".join(said)


def shortest_cut(last: float, following: float) -> float:
    """The number with the fewest decimals for which `<=` takes `last` and leaves `following`."""
    shortened = (math.ceil(round(float(last) * 10**places, 6)) / 10**places for places in range(8))
    return next((cut for cut in shortened if last <= cut < following), float(last))


def _one_value(column: Column, value: float | str) -> float | str:
    if column.kind is Kind.CATEGORY:
        return column.level(value if isinstance(value, str) else number(value))
    if column.kind is not Kind.DATE:
        return parse_number(value, column.label)
    try:
        return date.fromisoformat(str(value)).isoformat()
    except ValueError:
        raise UserError(f"{column.label} needs a date such as 2026-03-31, not '{value}'.") from None


def parse_number(typed: float | str, what: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(typed)):
            return value
    raise UserError(f"{what} needs a number such as 28.5, not '{typed}'.")
