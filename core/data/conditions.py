"""`column operator value`: the one type and evaluator behind filters, eligibility and rules."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from core.base import Frozen, Mask
from core.data.columns import Column, Kind, find_column
from core.errors import UserError

Op = Literal["<", "<=", ">", ">=", "=", "!=", "in", "missing", "known"]

WORDS: dict[Op, str] = {
    ">=": "at least",
    ">": "over",
    "<=": "up to",
    "<": "under",
    "=": "is",
    "!=": "is not",
    "in": "is",
    "missing": "is missing",
    "known": "is known",
}
_COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_TEST = re.compile(
    r"\s*(?P<sign><=|>=|!=|==|<|>|=)\s*(?P<value>[^<>=\s].*|(?<=\s)\S.*)"
    r"|\s+in\s+(?P<values>.+)"
    r"|\s+is\s+(?P<state>missing|known)",
    re.IGNORECASE,
)


class Condition(Frozen):
    """A test on one column. A missing value fails every test but `missing`."""

    column: str
    op: Op
    value: float | str | tuple[str, ...] | None = None

    def checked(self, columns: Sequence[Column]) -> "Condition":
        """This condition in the study's own spelling, or an error if it cannot apply."""
        column = find_column(self.column, columns)
        return Condition(column=column.name, op=self.op, value=self._checked_value(column))

    def _checked_value(self, column: Column) -> float | str | tuple[str, ...] | None:
        if self.op in ("missing", "known"):
            return None
        if self.value in (None, "", ()):
            raise UserError(f"Give a value for {column.label}.")
        if column.kind is Kind.TEXT:
            raise UserError(
                f"'{column.name}' holds ids or free text; it can only be tested as missing or known."
            )
        if column.kind is Kind.CATEGORY:
            if self.op not in ("=", "!=", "in") and not column.ordered:
                raise UserError(f"The values of '{column.name}' have no order. Use =, != or in.")
            given = self.value if isinstance(self.value, tuple) else (str(self.value),)
            levels = tuple(column.level(text) for text in given)
            if self.op != "in" and len(levels) > 1:
                raise UserError(f"'{self.op}' takes one value. Use 'in' for several.")
            return levels if self.op == "in" else levels[0]
        if self.op == "in":
            raise UserError(f"'in' is for categories. Compare '{column.name}' with <, <=, >, >=, = or !=.")
        try:
            if column.kind is Kind.DATE:
                return date.fromisoformat(str(self.value)).isoformat()
            if math.isfinite(value := float(str(self.value))):
                return value
        except ValueError:
            pass
        example = "a date such as 2026-03-31" if column.kind is Kind.DATE else "a number such as 28.5"
        raise UserError(f"{column.label} needs {example}, not '{self.value}'.")

    def mask(self, frame: pd.DataFrame) -> Mask:
        cells = frame[self.column]
        if self.op in ("missing", "known"):
            return np.asarray(cells.isna() if self.op == "missing" else cells.notna())
        if isinstance(cells.dtype, pd.CategoricalDtype):
            levels = cells.cat.categories
            if isinstance(self.value, tuple):
                passes = levels.isin(self.value)
            else:
                passes = _COMPARE[self.op](np.arange(len(levels)), levels.get_loc(str(self.value)))
            return np.asarray(np.append(passes, False)[cells.cat.codes.to_numpy()])
        if isinstance(self.value, str):
            return np.asarray(
                _COMPARE[self.op](cells.dt.normalize(), pd.Timestamp(self.value)) & cells.notna()
            )
        numbers = cells.to_numpy()
        return np.asarray(_COMPARE[self.op](numbers, self.value) & ~np.isnan(numbers))

    def describe(self, columns: Sequence[Column]) -> str:
        """`Waist over 104 cm`."""
        column = find_column(self.column, columns)
        if self.value is None:
            return f"{column.label} {WORDS[self.op]}"
        value = " or ".join(self.value) if isinstance(self.value, tuple) else column.show(self.value)
        return f"{column.label} {WORDS[self.op]} {value}"


def all_of(conditions: Iterable[Condition], frame: pd.DataFrame) -> Mask:
    mask = np.ones(len(frame), dtype=bool)
    for condition in conditions:
        mask &= condition.mask(frame)
    return mask


def describe_all(conditions: Sequence[Condition], columns: Sequence[Column]) -> str:
    return " and ".join(condition.describe(columns) for condition in conditions)


def parse_condition(text: str, columns: Sequence[Column]) -> Condition:
    """Read `age >= 40`, `sex = F`, `region in North, East` or `bmi is missing`. Nothing is evaluated."""
    text = text.strip()
    # A name may itself hold an operator (`age<50`), so the longest name that fits wins.
    names = sorted((column.name for column in columns), key=len, reverse=True)
    fits = (_TEST.fullmatch(text, len(name)) for name in names if text.lower().startswith(name.lower()))
    test = next(filter(None, fits), None) or _TEST.search(text)
    if test is None or (
        text[: test.start()].endswith(("=", "<", ">", "!")) and text[: test.start()] not in names
    ):
        raise UserError(
            f"Cannot read the condition '{text}'. "
            "Write it like 'age >= 40', 'sex = F', 'region in North, East' or 'bmi is missing'."
        )
    if re.search(r"\s(and|or|&&?)\s.+[<>=]", text[test.start() :], re.IGNORECASE):
        raise UserError(
            f"'{text}' holds several conditions. Give each on its own; people must meet them all."
        )
    name = _unquote(text[: test.start()])
    if test["state"]:
        condition = Condition(column=name, op=cast(Op, test["state"].lower()))
    elif test["values"]:
        condition = Condition(column=name, op="in", value=tuple(map(_unquote, test["values"].split(","))))
    else:
        op = cast(Op, test["sign"].replace("==", "="))
        condition = Condition(column=name, op=op, value=_unquote(test["value"]))
    return condition.checked(columns)


def _unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
