"""Cells into categories: one level for all the spellings of a value."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from core.data.columns import fold
from core.reading.cells import BLANK, Cells, Text
from core.reading.numbers import NOTHING, written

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

_BAND = re.compile(r"[\[(]?\d+(\.\d+)? ?([-–,]|to) ?\d+(\.\d+)?[\])]?|[<>≤≥]=? ?\d+(\.\d+)?|\d+\+")


def as_text(cells: Cells) -> Text:
    """Any column as text, with whole numbers written without a fraction."""
    if not isinstance(cells, Text):
        codes, values = pd.factorize(cells)
        return Text(pd.Series(values).astype("str").str.removesuffix(".0"), codes)
    # A tool that took codes for measurements wrote 123 as 123.0, and they must still be recognised.
    if cells.uses(".") and all(re.fullmatch(r"-?\d+\.0", cell) for cell in written(cells)):
        return cells.respelled(cells.spellings.str.removesuffix(".0"))
    return cells


def find_levels(text: Text, missing: Collection[str]) -> tuple[tuple[str, ...], bool]:
    """The column's values, each in its commonest spelling, and whether their order means something."""
    commonest: dict[str, str] = {}
    spellings = text.spellings.tolist()
    for slot in np.argsort(-text.counts, kind="stable"):
        if text.counts[slot] and (key := fold(spellings[slot])) not in missing:
            commonest.setdefault(key, " ".join(spellings[slot].split()))
    natural = sorted(commonest, key=_natural)
    if text.ordered:
        order = list(dict.fromkeys(map(fold, spellings)))
    elif len(natural) > 2 and all(map(_BAND.fullmatch, natural)):
        order = natural
    else:
        order = next((list(s) for s in SCALES if len(natural) > 2 and set(s) >= set(natural)), [])
    return tuple(commonest[key] for key in order or natural if key in commonest), bool(order)


def read_category(
    text: Text, levels: Sequence[str], missing: Collection[str] = NOTHING
) -> tuple[pd.Series, int]:
    """The cells over the given levels, and how many held some other value and so became missing."""
    position = {fold(level): code for code, level in enumerate(levels)}
    folded = [fold(spelling) for spelling in text.spellings.tolist()]
    recode = np.array(
        [position.get(key, BLANK) for key in folded], dtype=np.min_scalar_type(-len(levels) - 1)
    )
    unseen = np.array([key not in position and key not in missing for key in folded], dtype=bool)
    kind = pd.CategoricalDtype(pd.Index(list(levels), dtype="str"))
    typed = pd.Categorical.from_codes(text.spread(recode, BLANK), dtype=kind, validate=False)
    return pd.Series(typed), int(text.counts[unseen].sum()) if unseen.any() else 0


def _natural(key: str) -> tuple[list[tuple[str, float]], bool, str]:
    """`P2` comes before `P10`, and `<40` before `40-49`."""
    runs = re.findall(r"([^0-9]*)([0-9]+(?:\.[0-9]+)?)?", key.lstrip("<>≤≥=[( "))
    return [(word, float(digits or -1)) for word, digits in runs[:1]], not key.startswith(("<", "≤")), key
