"""Measurements that come with their unit, in the cell or in a column beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.data.columns import find_name
from core.reading.cells import Cells, Text
from core.reading.numbers import NO_NUMBER, Numbers, read_numbers

SIZES = (
    {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254},
    {"g": 0.001, "kg": 1.0, "lb": 0.45359237, "lbs": 0.45359237},
    {"y": 1.0, "yr": 1.0, "yrs": 1.0, "year": 1.0, "years": 1.0, "months": 1 / 12},
    {"g/l": 1.0, "g/dl": 10.0, "mg/dl": 0.01, "mg/l": 0.001},
    {"mmol/l": 1.0, "μmol/l": 0.001, "umol/l": 0.001},
)
"""Units that convert whatever is measured. From mg/dL to mmol/L depends on the substance."""

UNIT = (
    r"(?i:mm|cm|m|in|g|kg|lbs?|y|yrs?|years?|months|weeks|days?|%|mm ?hg|bpm|kpa|fl|pg|°[cf]"
    r"|[a-zµμ]+/[a-zµμ][a-zµμ0-9²^/.]*)"
)
_WITH_UNIT = rf"^([^A-Za-z]*\d) ?({UNIT})$"


@dataclass(frozen=True)
class Measured:
    numbers: Numbers
    unit: str = ""
    """What the values are in, where the file says."""
    converted: int = 0
    foreign: Mapping[str, int] = field(default_factory=dict)
    """Cells that became missing because their unit does not convert, by unit."""


def unit_columns(names: Sequence[str], texts: Mapping[str, Text]) -> dict[str, str]:
    """For `glucose`, the column `glucose_unit`, or a `unit` that follows it and holds units."""
    found = {}
    for slot, name in enumerate(names):
        lower = name.lower()
        if name not in texts or not (
            tail := next((t for t in ("units", "unit", "uom") if lower.endswith(t)), "")
        ):
            continue
        stem = name[: -len(tail)].rstrip(" _.")
        measured = find_name(stem, names) or find_name(f"{stem} value", names) if stem else names[slot - 1]
        if measured and slot and texts[name].spellings.str.fullmatch(UNIT).any():
            found[measured] = name
    return found


def read_measured(cells: Cells, units: Text | None, decimal: str, wanted: str = "") -> Measured:
    """Numbers in one unit: `wanted`, or else the commonest. Two units are never mixed."""
    if isinstance(cells, Text) and not cells.plain and cells.spellings.str.match(_WITH_UNIT).any():
        parts = cells.spellings.str.extract(_WITH_UNIT)
        cells, units = cells.respelled(parts[0].fillna(cells.spellings)), cells.respelled(parts[1])
    numbers = read_numbers(cells, decimal)
    if units is None:
        return Measured(numbers, wanted)

    units = units.respelled(units.spellings.mask(units.spellings.str.lower().isin(NO_NUMBER)))
    known = ~np.isnan(numbers.values)
    counts = np.bincount(units.codes[known].astype(np.intp) + 1, minlength=len(units.spellings) + 1)
    stated = pd.Series(counts[1:], units.spellings).loc[lambda n: n > 0]
    if stated.empty:
        return Measured(numbers, wanted)
    unit = wanted or str(stated.groupby(_key).transform("sum").add(stated / len(known)).idxmax())
    factors = np.array([conversion(given, unit) for given in units.spellings])
    # A number with no unit is in the column's unit only if the column has just the one.
    bare = 1.0 if all(conversion(given, unit) == 1 for given in stated.index) else np.nan
    scaled = units.spread(factors, bare)
    lost = zip(["no unit", *units.spellings], counts.tolist(), np.isnan([bare, *factors]), strict=True)
    return Measured(
        replace(numbers, values=np.where(scaled == 1, numbers.values, (numbers.values * scaled).round(10))),
        unit,
        converted=int(np.count_nonzero(known & (scaled != 1) & ~np.isnan(scaled))),
        foreign={given: count for given, count, missing in lost if count and missing},
    )


def conversion(given: str, wanted: str) -> float:
    """What to multiply by, or NaN."""
    given, wanted = _key(given), _key(wanted)
    if given == wanted:
        return 1.0
    return next((size[given] / size[wanted] for size in SIZES if given in size and wanted in size), np.nan)


def _key(unit: str) -> str:
    return unit.casefold().replace(" ", "").replace("²", "2").replace("^", "")
