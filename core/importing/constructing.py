"""Columns worked out from others."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from core.base import Floats
from core.data.columns import Cleaning, Column, Formula, Kind, find_name, require_name
from core.errors import UserError
from core.importing.typed import Typed
from core.importing.values import computed
from core.phrasing import number
from core.reading.units import conversion

UNITS = {"bmi": "kg/m²", "age": "years"}
BMI_DECIMALS = 2
RATIO_DIGITS = 4
PLAUSIBLE_BMI = (12, 45)
"""For a population's median."""


def parse_formula(text: str, names: Sequence[str]) -> Formula:
    """Read `ratio(waist, height)`, `difference(a, b)`, `bmi(weight, height)` or `age(born, 2026-01-01)`."""
    found = re.fullmatch(r"\s*(ratio|difference|bmi|age)\s*\((.+)\)\s*", text, re.IGNORECASE)
    if not found:
        raise UserError(
            f"Cannot read '{text}'. "
            "Write ratio(a, b), difference(a, b), bmi(weight, height) or age(born, on)."
        )
    inside = found[2]
    commas = [len(inside), *(m.start() for m in re.finditer(",", inside))]
    at = next((at for at in commas if find_name(inside[:at].strip(), names)), commas[-1])
    return formula_of(found[1].lower(), inside[:at].strip(), inside[at + 1 :].strip(), names)


def formula_of(op: str, first: str, second: str, names: Sequence[str]) -> Formula:
    """`second` names a column, or is a number, or for an age is a date or nothing."""
    given: dict[str, object] = {"op": op, "first": require_name(first, names)}
    if name := find_name(second, names):
        return Formula.model_validate(given | {"second": name})
    try:
        if op == "age":
            return Formula.model_validate(given | {"on": second or None})
        if op != "bmi":
            return Formula.model_validate(given | {"constant": second})
    except ValueError:
        pass
    also = {"age": " or a date such as 2026-03-31", "bmi": ""}.get(op, " or a number")
    raise UserError(f"The second part of the {op} must be a column{also}, not '{second}'.")


def construct(name: str, formula: Formula, columns: Mapping[str, Typed], cleaning: Cleaning) -> Typed:
    sources = [columns[require_name(source, list(columns))] for source in formula.sources]
    for source in sources:
        if source.doubt:
            raise source.doubt
    kinds = {source.column.kind for source in sources}
    allowed = {"age": [Kind.DATE], "difference": [Kind.NUMBER, Kind.DATE][: len(sources)]}.get(
        formula.op, [Kind.NUMBER]
    )
    if len(kinds) > 1 or not kinds <= set(allowed):
        raise UserError(
            f"'{name}' cannot be made: a {formula.op} needs {' or '.join(f'{k}s' for k in allowed)}."
        )

    settled: dict[str, object] = dict(
        zip(("first", "second"), (s.column.name for s in sources), strict=False)
    )
    if formula.op == "bmi":
        settled["constant"] = _bmi_factor(*sources)
    elif formula.op == "age" and not formula.second:
        settled["on"] = formula.on or datetime.now(UTC).date()
    formula = formula.model_copy(update=settled)
    typed = computed(name, evaluate(formula, {s.column.name: s.values for s in sources}), cleaning)
    units = {source.column.unit for source in sources}
    kept = "days" if Kind.DATE in kinds else units.pop() if len(units) == 1 else ""
    unit = UNITS.get(formula.op, kept if formula.op == "difference" else "")
    return typed.described(formula=formula, unit=unit)


def evaluate(formula: Formula, values: Mapping[str, pd.Series]) -> Floats:
    first = values[formula.first]
    if formula.op == "age":
        on = (
            values[formula.second]
            if formula.second
            else pd.Series(pd.Timestamp(str(formula.on)), first.index)
        )
        # As yyyymmdd, the difference's leading digits are the completed years.
        born, day = (d.dt.year * 10_000.0 + d.dt.month * 100 + d.dt.day for d in (first, on))
        return np.asarray(((day - born) // 10_000).where(day >= born), dtype=float)
    second = values[formula.second].to_numpy() if formula.second else np.asarray(formula.constant)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if formula.op == "difference":
            result = first.to_numpy() - second
            result = result / np.timedelta64(1, "D") if result.dtype.kind == "m" else result
        elif formula.op == "ratio":
            result = first.to_numpy() / second
        else:
            result = first.to_numpy() / second**2 * (formula.constant or 1)
        result = np.where(np.isfinite(result), result, np.nan)
        # Rounded, so that 5.3 less 1.1 is the 4.2 that a filter asks for, and a rule's cut can be read out.
        if formula.op != "ratio":
            return np.asarray(result.round(BMI_DECIMALS if formula.op == "bmi" else 10))
        scale = 10.0 ** (RATIO_DIGITS - 1 - np.floor(np.log10(np.abs(np.where(result == 0, 1, result)))))
        return np.asarray((result * scale).round() / scale)


def describe(formula: Formula, columns: Mapping[str, Column]) -> str:
    first = columns[formula.first].label
    second = columns[formula.second].label if formula.second else formula.on or number(formula.constant or 0)
    return {
        "ratio": f"{first} divided by {second}.",
        "difference": f"{first} less {second}.",
        "bmi": f"From {first} and {second}.",
        "age": f"Whole years from {first} to {second}.",
    }[formula.op]


def _bmi_factor(weight: Typed, height: Typed) -> float:
    """By the columns' units, or else the metric ones that the heights suggest."""
    kilograms, metres = conversion(weight.column.unit, "kg"), conversion(height.column.unit, "m")
    if math.isnan(metres):
        metres = 1.0 if height.values.median() < 3 else 0.01
    factor = (1.0 if math.isnan(kilograms) else kilograms) / metres**2
    typical = factor * (weight.values / height.values**2).median()
    if not PLAUSIBLE_BMI[0] <= typical <= PLAUSIBLE_BMI[1]:
        raise UserError(
            f"'{weight.column.name}' and '{height.column.name}' give a typical BMI of {typical:.3g}. "
            "Put the weight first, and give each its unit: kg or lb, and cm, m or in."
        )
    return factor
