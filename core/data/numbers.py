"""Cells into numbers, however they are spelled."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.base import Floats, Mask

NOTHING = frozenset(["?", ".", "-", "–", "—", "null", "nan", "#n/a", "#div/0!", "#value!", "\\n"])
"""Spellings of a missing value in any column."""
NO_NUMBER = NOTHING | {"na", "n/a", "n.a.", "n.a", "none", "unknown", "missing", "inf", "-inf"}
"""Among words, `NA` may be a region and `None` an answer. Among numbers they are missing."""

EVIDENCE = 5_000
"""How many of a column's spellings have a say in the whole file's decimal mark."""

_SPACES = "[ '’]"
_DIGITS = {
    ".": r"(\d+|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+",
    ",": r"(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+",
}


@dataclass(frozen=True)
class Numbers:
    values: Floats
    bounded: int = 0
    """Cells such as `<5`, read as their bound."""
    stray: Mask | None = None
    """Cells that are neither a number nor a spelling of missing, where there are any."""


def is_text(cells: pd.Series) -> bool:
    return isinstance(cells.dtype, pd.CategoricalDtype)


def spellings(cells: pd.Series) -> pd.Series:
    """The distinct texts of a column; its codes are positions in these."""
    return pd.Series(cells.cat.categories, dtype="str")


def decimal_marks(columns: Iterable[pd.Series]) -> set[str]:
    """The decimal marks that the columns prove: `28,7` proves a comma, and `1,204` nothing."""
    marks = set()
    for cells in filter(is_text, columns):
        text = _tidy(spellings(cells).head(EVIDENCE))
        point, comma = _fits(text, "."), _fits(text, ",")
        if (point | comma).mean() > 0.5:
            marks |= {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}
    return marks


def two_way_number(cells: pd.Series) -> str | None:
    """A cell, such as `1,204`, whose value depends on the decimal mark."""
    text = spellings(cells)
    return next(iter(text[text.str.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")]), None)


def read_numbers(cells: pd.Series, decimal: str) -> Numbers:
    """Each distinct spelling is parsed once. A column's own evidence overrules `decimal`."""
    if not is_text(cells):
        values = cells.to_numpy(dtype=float)
        return Numbers(np.where(np.isfinite(values), values, np.nan))
    given = spellings(cells)
    text = _tidy(given)
    fits = {mark: _fits(text, mark) for mark in _DIGITS}
    mark = max(fits, key=lambda candidate: (fits[candidate].sum(), candidate == decimal))
    plain = text.where(fits[mark]).str.replace("," if mark == "." else ".", "").str.replace(",", ".")
    parsed = plain.astype("float64[pyarrow]").to_numpy(dtype=float, na_value=np.nan)
    stray = ~fits[mark] & ~given.str.lower().isin(NO_NUMBER)
    bounded = fits[mark] & given.str.match("[<>≤≥]")

    codes = cells.cat.codes.to_numpy()
    return Numbers(
        values=np.append(np.where(np.isfinite(parsed), parsed, np.nan), np.nan)[codes],
        bounded=int(np.append(bounded, False)[codes].sum()) if bounded.any() else 0,
        stray=np.append(stray, False)[codes] if stray.any() else None,
    )


def _tidy(text: pd.Series) -> pd.Series:
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC")
    unbounded = text.str.replace(r"^([<>≤≥]=?\s*|\+)", "", regex=True).str.replace("−", "-")
    grouped = unbounded.str.fullmatch(rf"-?\d{{1,3}}({_SPACES}\d{{3}})+([.,]\d+)?")
    return (
        unbounded.mask(grouped, unbounded.str.replace(_SPACES, "", regex=True))
        if grouped.any()
        else unbounded
    )


def _fits(text: pd.Series, mark: str) -> pd.Series:
    return text.str.fullmatch(rf"-?({_DIGITS[mark]})([eE][-+]?\d+)?")
