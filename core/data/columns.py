"""What is known about one column of a study."""

import math
import unicodedata
from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from typing import Literal

import numpy as np

from core import phrasing
from core.base import Floats, Frozen
from core.data.names import CHANGEABLE, says
from core.errors import UserError, listing

SHOWN_DIGITS = 5

_AS_TYPED = str.maketrans("‘’ʼ“”‐–—−", "'''\"\"----", "\u00ad\u200b\ufeff")
"""Word processors curl quotation marks and lengthen dashes, and pasted text brings invisible characters."""


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"


class Role(StrEnum):
    ID = "id"
    OUTCOME = "outcome"
    PREDICTOR = "predictor"
    GROUP = "group"
    PRACTICE = "practice"
    INDEX_DATE = "index_date"
    CONTACT = "contact"
    SCORE = "score"
    EXCLUSION = "exclusion"
    IGNORED = "ignored"


class Cleaning(Frozen):
    """What is done to a column's values on the way in, in every later file too."""

    blanks: tuple[str, ...] = ()
    """Values that mean missing."""
    low: float | None = None
    high: float | None = None
    """Numbers beyond these become missing."""
    unit: str = ""
    """Where cells state their unit, the one to convert to."""


class Formula(Frozen):
    """How a column is worked out from others."""

    op: Literal["ratio", "difference", "bmi", "age"]
    first: str
    second: str | None = None
    constant: float | None = None
    """Stands in for `second`. For a BMI, it is what turns the two columns' units into kg/m²."""
    on: date | None = None
    """The day of an age, where no column gives it."""

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.first,) if self.second is None else (self.first, self.second)


class Column(Frozen):
    name: str
    kind: Kind
    role: Role
    label: str
    unit: str = ""
    levels: tuple[str, ...] = ()
    """A category's values; a stored cell is a position in this list."""
    ordered: bool = False
    group: bool = False
    """Whether results are to be checked for fairness by this column. A predictor can be a group too."""
    changeable: bool | None = None
    """What the user said of `can_change`."""
    cleaning: Cleaning = Cleaning()
    formula: Formula | None = None
    note: str = ""
    """Why the column is left out, or what was done to its values."""

    @property
    def nominal(self) -> bool:
        """Whether it is a category whose values have no order."""
        return self.kind is Kind.CATEGORY and not self.ordered

    @property
    def can_change(self) -> bool:
        """Whether a person could bring its value up or down. Unless that is clear, they cannot."""
        return says(self.label, CHANGEABLE) if self.changeable is None else self.changeable

    def show(self, value: float | str | date) -> str:
        """A value as a reader sees it, with its unit."""
        if isinstance(value, str):
            return value
        if isinstance(value, date):
            return f"{value:%Y-%m-%d}"
        gap = "" if self.unit in ("", "%") else " "
        return f"{phrasing.number(value)}{gap}{self.unit}"

    def show_coded(self, value: float) -> str | None:
        """As `show`, of a cell of `Table.matrix`, but rounded. None where it is missing."""
        if math.isnan(value):
            return None
        digits = max(SHOWN_DIGITS, len(f"{abs(value):.0f}") + 1)
        return self.show(self.levels[int(value)] if self.levels else float(f"{value:z.{digits}g}"))

    def level(self, text: str) -> str:
        """The level that `text` spells, whatever its case and spacing. `B` will do for `B (over 10)`."""
        for level in self.levels:
            if fold(level) == fold(text):
                return level
        short = [level for level in self.levels if fold(level.partition(" (")[0]) == fold(text)]
        if len(short) == 1:
            return short[0]
        raise UserError(f"'{self.name}' has no value '{text}'. Its values are {listing(self.levels)}.")


def fold(text: str) -> str:
    """The form in which spellings of one name or value are equal."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_AS_TYPED)
    folded = " ".join(plain.split()).casefold()
    return folded.removesuffix(".") or folded


def recoding(levels: Sequence[str], into: Sequence[str]) -> Floats:
    """Each level's position among the others, or NaN; and last a NaN, for the code -1."""
    places = {fold(level): place for place, level in enumerate(into)}
    return np.array([*(places.get(fold(level), np.nan) for level in levels), np.nan])


def find_name(wanted: str, names: Sequence[str]) -> str | None:
    """The name that `wanted` spells exactly, or else the only one it spells but for case and spacing."""
    if wanted in names:
        return wanted
    alike = [name for name in names if fold(name.replace("_", " ")) == fold(wanted.replace("_", " "))]
    return alike[0] if len(alike) == 1 else None


def require_name(wanted: str, names: Sequence[str]) -> str:
    name = find_name(wanted, names)
    if name is None:
        raise UserError(f"There is no column '{wanted}'. The columns are {listing(names)}.")
    return name


def find_column(wanted: str, columns: Sequence[Column]) -> Column:
    names = [column.name for column in columns]
    return columns[names.index(require_name(wanted, names))]
