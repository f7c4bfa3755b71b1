"""Conditions as people type them. They are matched against patterns, never evaluated."""

import re
from collections.abc import Sequence
from typing import cast

from core.data.columns import Column
from core.data.conditions import Condition, Criterion, Op, Value, any_of
from core.errors import UserError

MAX_LENGTH = 5_000

_TEST = re.compile(
    r"\s*(?P<sign><=|>=|!=|==|<|>|=)\s*(?P<value>[^<>=\s].*|(?<=\s)\S.*)"
    r"|\s+between\s+(?P<low>.+?)\s+and\s+(?P<high>.+)"
    r"|\s+(?P<not>not\s+)?in\s+(?P<values>.+)"
    r"|\s+is\s+(?P<state>missing|known)",
    re.IGNORECASE,
)
_OR = re.compile(r"\s+or\s+", re.IGNORECASE)
_ITEM = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,]+)\s*(?:,|$)""")


def parse_criterion(text: str, columns: Sequence[Column]) -> Criterion:
    """Read `age >= 40`, `bmi between 25 and 30`, `region in North, East` or `smoker = yes or bmi > 30`."""
    if len(text) > MAX_LENGTH:
        raise UserError(f"A condition has at most {MAX_LENGTH:,} characters.")
    rest, found = text.strip(), []
    while True:
        # `or` may be part of a name or value (`Black or Asian`), so the longest reading that works wins.
        faults = []
        for end, resume in [(len(rest), len(rest)), *reversed([m.span() for m in _OR.finditer(rest)])]:
            try:
                found.append(_condition(rest[:end], columns))
            except UserError as fault:
                faults.append(fault)
            else:
                rest = rest[resume:]
                break
        else:
            raise faults[-1]
        if not rest:
            return any_of(found)


def _condition(text: str, columns: Sequence[Column]) -> Condition:
    # A name may itself hold an operator (`age<50`), so the longest name that fits wins.
    names = sorted((column.name for column in columns), key=len, reverse=True)
    fits = (_TEST.fullmatch(text, len(name)) for name in names if text.lower().startswith(name.lower()))
    test = next(filter(None, fits), None) or _TEST.search(text)
    name = text[: test.start()] if test else ""
    if test is None or test.end() < len(text) or (name.endswith(("=", "<", ">", "!")) and name not in names):
        raise UserError(
            f"Cannot read the condition '{text}'. Write it like 'age >= 40', 'bmi between 25 and 30', "
            "'sex = F', 'region in North, East' or 'bmi is missing'."
        )
    if re.search(
        r"\s(and|&&?)\s.+[<>=]", test["value"] or test["values"] or test["high"] or "", re.IGNORECASE
    ):
        raise UserError(
            f"'{text}' holds several conditions. Give each on its own; people must meet them all."
        )
    value: Value
    if test["state"]:
        op, value = test["state"].lower(), None
    elif test["low"]:
        op, value = "between", (_unquote(test["low"]), _unquote(test["high"]))
    elif test["values"]:
        op, value = "not in" if test["not"] else "in", tuple(map(_unquote, _ITEM.findall(test["values"])))
    else:
        op, value = test["sign"].replace("==", "="), _unquote(test["value"])
    return Condition(column=_unquote(name), op=cast(Op, op), value=value).checked(columns)


def _unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
