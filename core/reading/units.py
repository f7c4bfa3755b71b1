"""Measurements that come with their unit, in the cell or in a column beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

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
    cells, units = units_apart(cells, units)
    numbers = read_numbers(cells, decimal)
    if units is None:
        return Measured(numbers, wanted)

    known, spelled = ~np.isnan(numbers.values), ["", *units.spellings]
    counts = np.bincount(units.codes[known].astype(np.intp) + 1, minlength=len(spelled))
    stated = {given: count for given, count in zip(spelled, counts.tolist(), strict=True) if count}
    unit, factors = unit_factors(stated, wanted)
    scaled = units.spread([factors.get(given, 1.0) for given in spelled[1:]], factors.get("", 1.0))
    return Measured(
        replace(numbers, values=np.where(scaled == 1, numbers.values, (numbers.values * scaled).round(10))),
        unit,
        converted=int(np.count_nonzero(known & (scaled != 1) & ~np.isnan(scaled))),
        foreign={given or "no unit": count for given, count in stated.items() if np.isnan(factors[given])},
    )


def units_apart(cells: Cells, units: Text | None) -> tuple[Cells, Text | None]:
    """Each row's number and its unit, which may be in the cell or beside it."""
    if isinstance(cells, Text) and not cells.plain and cells.spellings.str.match(_WITH_UNIT).any():
        parts = cells.spellings.str.extract(_WITH_UNIT)
        cells, within = cells.respelled(parts[0].fillna(cells.spellings)), cells.respelled(parts[1])
        units = within if units is None else Text.of(pa.array(within.series().fillna(units.series())))
    if units is None:
        return cells, None
    return cells, units.respelled(units.spellings.mask(units.spellings.str.lower().isin(NO_NUMBER)))


def unit_factors(counts: Mapping[str, int], wanted: str = "") -> tuple[str, dict[str, float]]:
    """`wanted` or else the commonest unit, and what brings each to it. The empty one is no unit."""
    stated = pd.Series({given: count for given, count in counts.items() if given}, dtype=int)
    if stated.empty:
        return wanted, {"": 1.0}
    unit = wanted or str(stated.groupby(_key).transform("sum").add(stated / stated.sum()).idxmax())
    factors = {str(given): conversion(str(given), unit) for given in stated.index}
    # A number with no unit is in the column's unit only if the column has just the one.
    return unit, factors | {"": 1.0 if set(factors.values()) == {1} else np.nan}


def conversion(given: str, wanted: str) -> float:
    """What to multiply by, or NaN."""
    given, wanted = _key(given), _key(wanted)
    if given == wanted:
        return 1.0
    return next((size[given] / size[wanted] for size in SIZES if given in size and wanted in size), np.nan)


def _key(unit: str) -> str:
    return unit.casefold().replace(" ", "").replace("²", "2").replace("^", "")
