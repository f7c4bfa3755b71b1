"""From the spellings and units that were met to tests, each with one unit and its codes for missing."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from core.base import Frozen
from core.data.columns import fold
from core.labs.catalogue import SINGLY_CHARGED, known
from core.labs.results import Results
from core.reading.units import unit_factors

CODES = (-1, -9, -99, -99.9, -999, -999.9, -9_999, -99_999, 999, 999.9, 9_999, 9_999.9, 99_999, 999_999)
"""Numbers that files use for missing. One is taken so where it is FAR beyond all the test's other values."""
FAR = 3
KINDS = pa.schema(
    {"kind": pa.int32(), "test": pa.int16(), "factor": pa.float64(), "codes": pa.list_(pa.float64())}
)


class Summed(Frozen):
    """One test."""

    name: str
    spellings: tuple[str, ...]
    unit: str
    results: int
    """That count."""
    people: int = 0
    converted: int
    assumed: int
    """Results with no unit, which are taken to be in the only one that the test has."""
    foreign: dict[str, int]
    """Results that are left out because their unit does not convert, by unit."""
    codes: tuple[float, ...]
    """Values that are taken to mean missing."""


@dataclass(frozen=True)
class Sorted:
    tests: list[Summed]
    kinds: pa.Table
    """For each kind of row that counts: its test, what brings it to that test's unit, and its codes."""
    rare: int
    """Tests past the limit."""


def sort_into_tests(seen: pd.DataFrame, read: Results, most: int, *, keep_codes: bool) -> Sorted:
    """`seen` has `n`, `low` and `high` for each `kind`, `code` and `place`."""
    spelled, units = ([kind[part] for kind in read.kinds] for part in (0, 1))
    seen = seen.assign(
        spelled=seen["kind"].map(spelled.__getitem__), unit=seen["kind"].map(units.__getitem__)
    )
    seen["counts"] = seen["n"] * (seen["place"] == "within")
    groups = [own for _, own in seen.groupby(seen["spelled"].map(fold)) if own["counts"].any()]
    tests: list[Summed] = []
    kinds = []
    for own in sorted(groups, key=lambda own: -own["counts"].sum())[:most]:
        within = own[own["counts"] > 0]
        spellings = _counted(within, "spelled")
        name = " ".join(spellings.most_common(1)[0][0].split())
        if (usual := known(name)) and usual.name in SINGLY_CHARGED:
            own = own.assign(unit=own["unit"].mask(own["unit"].str.lower() == "meq/l", "mmol/L"))
            within = own[own["counts"] > 0]
        unit, factors = unit_factors(by_unit := _counted(within, "unit"))
        own = own.assign(factor=own["unit"].map(factors))
        codes = [] if keep_codes else _codes(own)
        usable = own[own["factor"].notna() & (own["counts"] > 0)]
        kinds += [
            {"kind": kind, "test": len(tests), "factor": factor, "codes": codes}
            for kind, factor in usable.groupby("kind")["factor"].first().items()
        ]
        used = usable[~usable["code"].isin(codes)]
        tests.append(
            Summed(
                name=name,
                spellings=tuple(spellings),
                unit=unit,
                results=used["n"].sum(),
                converted=used["n"][used["factor"] != 1].sum(),
                assumed=used["n"][used["unit"] == ""].sum() if unit else 0,
                foreign={given or "no unit": n for given, n in by_unit.items() if np.isnan(factors[given])},
                codes=tuple(code for code in codes if code in set(usable["code"])),
            )
        )
    return Sorted(tests, pa.Table.from_pylist(kinds, KINDS), len(groups[most:]))


def _counted(rows: pd.DataFrame, by: str) -> Counter[str]:
    return Counter({str(name): int(n) for name, n in rows.groupby(by)["n"].sum().items()})


def _codes(own: pd.DataFrame) -> list[float]:
    """Judged on all of a test's results, in the window or not, and as they are written."""
    others = own[own["code"].isna() & own["factor"].notna()]
    low, high = others["low"].min(), others["high"].max()
    return sorted(
        {c for c in own["code"].dropna().tolist() if (c < 0 and c < FAR * low) or c > FAR * abs(high)}
    )
