"""Cells into numbers, however they are spelled."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.base import Floats, Ints
from core.reading.cells import DIGITS, Cells, Text

NOTHING = frozenset(["?", ".", "-", "–", "—", "___", "null", "nan", "#n/a", "#div/0!", "#value!", "\\n"])
"""Spellings of a missing value in any column."""
NO_NUMBER = NOTHING | {"na", "n/a", "n.a.", "n.a", "none", "unknown", "missing", "inf", "-inf"}
"""Among words, `NA` may be a region and `None` an answer. Among numbers they are missing."""

DASHES = frozenset("-–")

EVIDENCE = 2_000
"""How many of a column's spellings have a say in what is true of the whole column or file."""

_TWO_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_SPACES = "[ '’]"
_DIGITS = {
    ".": r"(\d+|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+",
    ",": r"(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+",
}
_ABOVE = r"[>≥]|.*\d\+$"
_TRIMMINGS = r"^([<>≤≥]=?\s*|\+|[$£€] ?)|( ?[$£€]|\+| [HL]| ?\*)$"
"""Bounds, currencies, and a lab's flags for high and low."""
LARGEST = 1e100
"""Beyond it are only the marks that programs use for missing, and their squares would overflow."""


@dataclass(frozen=True)
class Numbers:
    values: Floats
    bounds: Ints | None = None
    """Where any cell is such as `<5`, and so read as its bound: -1 for below, 1 for above, else 0."""
    stray: Mapping[str, int] = field(default_factory=dict)
    """Words that are neither a number nor a spelling of missing, and how many cells hold each."""

    @property
    def bounded(self) -> int:
        return 0 if self.bounds is None else int(np.count_nonzero(self.bounds))


def missing_words(text: Text) -> frozenset[str]:
    """What stands for missing among these spellings. Beside `+`, a dash is a negative result."""
    words = written(text)
    if any(re.fullmatch(r"\++|[1-4]\+|\+/-|±", word) for word in words):
        return NOTHING - DASHES
    return NO_NUMBER if words and all(re.fullmatch(r"-?[\d.,]+", word) for word in words) else NOTHING


def decimal_marks(text: Text) -> set[str]:
    """The decimal marks that a column proves: `28,7` proves a comma, and `1,204` nothing."""
    if not (text.uses(".,") and text.uses(DIGITS)):
        return set()
    sample = text.spellings.head(EVIDENCE)
    if text.plain:
        return {"."} if any("." in cell and not _TWO_WAY.fullmatch(cell) for cell in sample) else set()
    tidy = _tidy(sample)
    point, comma = _fits(tidy, "."), _fits(tidy, ",")
    if (point | comma).mean() <= 0.5:
        return set()
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def two_way_number(text: Text) -> str | None:
    """A cell, such as `1,204`, whose value depends on the decimal mark."""
    return next(filter(_TWO_WAY.fullmatch, text.spellings), None) if text.uses(".,") else None


def mostly_figures(text: Text) -> bool:
    """A quick look, which spares a million names the parser."""
    if text.plain:
        return True
    sample = written(text)
    return 2 * sum(bool(re.match(r"[^A-Za-z]*\d", cell)) for cell in sample) >= len(sample)


def written(text: Text) -> list[str]:
    """Enough of the spellings that stand for a value to tell what the column holds."""
    return [cell for cell in text.spellings.array[:EVIDENCE].tolist() if cell.lower() not in NO_NUMBER]


def read_numbers(cells: Cells, decimal: str) -> Numbers:
    """A spelling that fits one decimal mark is read by it. The rest follow the column, else `decimal`."""
    if not isinstance(cells, Text):
        return Numbers(within_reason(cells))
    given = cells.spellings
    if cells.plain and (decimal == "." or not cells.uses(".")):
        return Numbers(cells.spread(_floats(given), np.nan))

    text = _tidy(given)
    fits = {mark: _fits(text, mark).to_numpy() for mark in _DIGITS}
    usual = max(fits, key=lambda candidate: (fits[candidate].sum(), candidate == decimal))
    parsed = np.full(len(text), np.nan)
    for mark in sorted(fits, key=lambda candidate: candidate == usual):
        plain = text[fits[mark]].str.replace("," if mark == "." else ".", "").str.replace(",", ".")
        parsed[fits[mark]] = _floats(plain)
    number = fits["."] | fits[","]
    stray = ~number & ~given.str.lower().isin(NO_NUMBER).to_numpy()
    side = number * (given.str.match(_ABOVE).to_numpy(np.int8) - given.str.match("[<≤]").to_numpy(np.int8))
    return Numbers(
        values=cells.spread(parsed, np.nan),
        bounds=cells.spread(side, 0) if side.any() else None,
        stray=dict(zip(given[stray], cells.counts[stray].tolist(), strict=True)) if stray.any() else {},
    )


def _floats(plain: pd.Series) -> Floats:
    parsed = pa.array(plain).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return within_reason(parsed)


def within_reason(values: Floats) -> Floats:
    beyond = (values > LARGEST) | (values < -LARGEST)
    return np.where(beyond, np.nan, values) if beyond.any() else values


def _tidy(text: pd.Series) -> pd.Series:
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC")
    unbounded = pd.Series(
        pc.replace_substring_regex(pa.array(text), _TRIMMINGS, ""), dtype="str"
    ).str.replace("−", "-")
    grouped = unbounded.str.fullmatch(rf"-?\d{{1,3}}({_SPACES}\d{{3}})+([.,]\d+)?")
    return (
        unbounded.mask(grouped, unbounded.str.replace(_SPACES, "", regex=True))
        if grouped.any()
        else unbounded
    )


def _fits(text: pd.Series, mark: str) -> pd.Series:
    return text.str.fullmatch(rf"-?({_DIGITS[mark]})([eE][-+]?\d+)?") & text.str.isascii()
