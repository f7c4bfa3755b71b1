"""Cells into categories: one level for all the spellings of a value."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.data.columns import fold
from core.data.numbers import NOTHING, is_text, spellings

SCALES = (
    ("vigorous", "moderate", "light", "sedentary"),
    ("never", "former", "current"),
    ("very low", "low", "medium", "high", "very high"),
    ("very low", "low", "moderate", "high", "very high"),
    ("none", "mild", "moderate", "severe"),
    ("excellent", "very good", "good", "fair", "poor"),
    ("never", "rarely", "sometimes", "often", "always"),
)
"""Words whose order is known without being told."""


def as_text(cells: pd.Series) -> pd.Series:
    """Any column as a categorical of text, with whole numbers written without a fraction."""
    if is_text(cells):
        return cells
    return cells.astype("category").cat.rename_categories(lambda value: str(value).removesuffix(".0"))


def find_levels(cells: pd.Series, missing: frozenset[str] = NOTHING) -> tuple[tuple[str, ...], bool]:
    """The column's values, each in its commonest spelling, and whether their order means something."""
    commonest: dict[str, str] = {}
    for text in (
        cells.value_counts(sort=False).loc[lambda n: n > 0].sort_values(ascending=False, kind="stable").index
    ):
        if fold(text) not in missing:
            commonest.setdefault(fold(text), " ".join(text.split()))
    if cells.cat.ordered:
        order = list(dict.fromkeys(map(fold, cells.cat.categories)))
    else:
        order = next((list(s) for s in SCALES if len(commonest) > 2 and set(s) >= set(commonest)), [])
    return tuple(commonest[key] for key in order or sorted(commonest) if key in commonest), bool(order)


def read_category(cells: pd.Series, levels: Sequence[str]) -> tuple[pd.Series, int]:
    """The cells over the given levels, and how many held some other value and so became missing."""
    position = {fold(level): code for code, level in enumerate(levels)}
    folded = [fold(text) for text in spellings(cells)]
    recode = np.array([*(position.get(key, -1) for key in folded), -1])
    unseen = np.array([*(key not in position and key not in NOTHING for key in folded), False])
    codes = cells.cat.codes.to_numpy()
    typed = pd.Categorical.from_codes(recode[codes], pd.Index(list(levels), dtype="str"))
    return pd.Series(typed), int(unseen[codes].sum())
