"""What the options of `import` say about each column."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from core.data.columns import Formula, require_name
from core.data.conditions import parse_number
from core.errors import UserError
from core.importing.constructing import parse_formula

Texts = list[str] | None


class ColumnOptions:
    def __init__(self, names: list[str]) -> None:
        self.names = list(dict.fromkeys(names))
        self.columns: dict[str, dict[str, Any]] = {}
        self.formulas: dict[str, Formula] = {}

    def construct(self, given: Texts) -> None:
        for name, text in pairs(given, (), "name=ratio(a, b)"):
            self.formulas[name] = parse_formula(text, self.names)
            self.names = list(dict.fromkeys([*self.names, name]))

    def say(self, name: str, **choice: Any) -> None:
        held = self.columns.setdefault(require_name(name, self.names), {})
        if "role" in choice and held.get("role", choice["role"]) != choice["role"]:
            raise UserError(f"'{name}' is given two roles, {held['role']} and {choice['role']}. Choose one.")
        held |= choice | {"cleaning": held.get("cleaning", {}) | choice.get("cleaning", {})}

    def each(self, given: Texts, **choice: Any) -> None:
        for name in split(given, self.names):
            self.say(name, **choice)

    def pairs(self, given: Texts, example: str, choice: Callable[[str], dict[str, Any]]) -> None:
        for name, text in pairs(given, self.names, example):
            self.say(name, **choice(text))


def split(given: Texts, whole: Collection[object] = ()) -> tuple[str, ...]:
    """`A,B` is two names, unless it is one of `whole` as it stands."""
    parts = (part for text in given or () for part in ([text] if text in whole else text.split(",")))
    return tuple(part.strip() for part in parts if part.strip())


def pairs(given: Texts, names: Collection[str], example: str) -> Iterator[tuple[str, str]]:
    """`name=value`, where the name may itself hold an equals sign."""
    for text in given or ():
        name = max(
            (name for name in names if text.startswith(f"{name}=")), key=len, default=text.split("=")[0]
        )
        if name == text or not name.strip():
            raise UserError(f"Cannot read '{text}'. Write it like '{example}'.")
        yield name.strip(), text[len(name) + 1 :].strip()


def read_range(text: str) -> dict[str, float]:
    low, dots, high = text.partition("..")
    if not dots:
        raise UserError(f"Cannot read the range '{text}'. Write it like 50..300, or 50.. for no upper end.")
    return {
        field: parse_number(end, "A range") for field, end in (("low", low), ("high", high)) if end.strip()
    }
