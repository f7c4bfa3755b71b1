"""Numbers that are probably no measurement: codes for missing, impossible values, a second unit."""

import math
import re
from collections.abc import Iterable, Mapping

import numpy as np

from core.base import Floats, Frozen
from core.data import names
from core.data.columns import Cleaning
from core.phrasing import counted, number

HIGH_CODES = (
    99.9,
    999.9,
    *(int(run * n + end) for n in range(1, 7) for run, end in ("77", "88", "97", "98", "99")),
)
"""Such as 99, 998 and 7777."""
LOW_CODES = (-1, -2, -3, -7, -8, -9, -77, -88, -99, -999, -9999)
SURVEY_CODES = (7, 8, 9)
"""Refused, not applicable and unknown, after answers numbered up to 5."""

NO_ANSWER = r"(?i)refus|declin|know|missing|answer|response|applic|\bnot\b|\bn/?a\b"

POSSIBLE = {
    r"age( .*)?": ((0, 120),),
    r".*systolic.*|sbp|ap hi": ((40, 300),),
    r".*diastolic.*|dbp|ap lo": ((20, 200),),
    r"(.* )?bmi|body mass index": ((8, 120),),
    r"height( .*)?": ((0.3, 2.6), (30, 260)),
    r"weight( .*)?": ((0.3, 1_000),),
    r"heart rate|pulse": ((10, 300),),
    r".*hba1c.*": ((2, 25), (5, 250)),
}
"""By name, what a living person can have, in each usual unit. A range counts only if most values fit it."""

MOSTLY = 0.9
WILD_REACH = 3
LEAST_FOR_SHAPE = 30
LEAST_IN_UNIT = 10
TWO_UNITS_RATIO = 4
TWO_UNITS_GAP = 1.2
TWO_UNITS_STRAYS = 0.02
"""How many values may lie in the gap, as a share of the smaller cluster."""


class Suspect(Frozen):
    text: str
    remedy: Cleaning
    action: str = "Make missing"
    plain: bool = True
    """False where it is one of two remedies, between which only the user can choose."""


def find_suspects(name: str, ranked: Floats, meanings: Mapping[float, str]) -> tuple[Suspect, ...]:
    """`ranked` holds the column's known values in order."""
    if not len(ranked):
        return ()
    no_answer = [code for code, word in meanings.items() if re.search(NO_ANSWER, word)]
    codes = [code for code in dict.fromkeys([*_codes(ranked), *no_answer]) if _count(ranked, code)]
    found = [
        Suspect(
            text=f"{counted(_count(ranked, code), 'cell')} of {number(code)}"
            + (f" ({meanings[code]})" if code in meanings else ", far from the other values"),
            remedy=Cleaning(blanks=(f"{code:.10g}",)),
        )
        for code in codes
    ]
    rest = ranked[~np.isin(ranked, codes)] if codes else ranked
    if len(rest):
        found += _two_units(rest) or _beyond(name, rest)
    return tuple(found)


def _count(ranked: Floats, value: float) -> int:
    return int(np.searchsorted(ranked, value, "right") - np.searchsorted(ranked, value))


def _quantiles(ranked: Floats, *shares: float) -> list[float]:
    return [float(ranked[round(share * (len(ranked) - 1))]) for share in shares]


def _peel(ranked: Floats, high: Iterable[float], low: Iterable[float]) -> tuple[Floats, list[float]]:
    """The values without those at either end that are in these lists, and the ones taken off."""
    peeled, tops, bottoms = [], set(high), set(low)
    while len(ranked) and ranked[-1] in tops:
        peeled.append(float(ranked[-1]))
        ranked = ranked[: np.searchsorted(ranked, ranked[-1])]
    while len(ranked) and ranked[0] in bottoms:
        peeled.append(float(ranked[0]))
        ranked = ranked[np.searchsorted(ranked, ranked[0], "right") :]
    return ranked, peeled


def _codes(ranked: Floats) -> list[float]:
    rest, ends = _peel(ranked, HIGH_CODES, LOW_CODES)
    if len(rest) and rest[-1] <= max(SURVEY_CODES):
        answers, survey = _peel(rest, SURVEY_CODES, ())
        numbered = len(answers) and answers[0] >= 0 and answers[-1] <= 5 and (answers % 1 == 0).all()
        if numbered and survey and min(survey) - answers[-1] > 2:
            rest, ends = answers, ends + survey
    if not len(rest) or rest[0] == rest[-1]:
        return []
    low, high = _quantiles(rest, 0.01, 0.99)
    reach = (high - low) / 4
    found = [code for code in ends if code > rest[-1] + reach]
    # Negative among values that cannot be; but -1, 0, 1 is a scale.
    found += [
        code for code in ends if code < 0 and (rest[0] >= 0 or code < rest[0] - 4 * reach) and rest[-1] > 3
    ]
    positive = rest[np.searchsorted(rest, 0, "right") :]
    if rest[0] == 0 and len(positive) >= max(LEAST_FOR_SHAPE, len(rest) / 2):
        least, lower, upper = _quantiles(positive, 0.002, 0.25, 0.75)
        if least > upper - lower > 0 and len(np.unique(positive[:: 1 + len(positive) // 1_000])) > 10:
            found.append(0.0)
    return sorted(found)


def _beyond(name: str, ranked: Floats) -> list[Suspect]:
    ranges = (ends for pattern, usual in POSSIBLE.items() if names.says(name, pattern) for ends in usual)
    possible = next(
        (ends for ends in ranges if sum(_outside(ranked, *ends)) <= (1 - MOSTLY) * len(ranked)), None
    )
    if (limits := possible or _wild_limits(ranked)) is None:
        return []
    below, above = _outside(ranked, *limits)
    why = "which cannot be" if possible else "far from the other values"
    sides = (
        (below, "under", "low", limits[0], "down to", ranked[0]),
        (above, "over", "high", limits[1], "up to", ranked[-1]),
    )
    return [
        Suspect(
            text=f"{counted(count, 'cell')} {word} {number(limit)} ({reach} {number(farthest)}), {why}",
            remedy=Cleaning.model_validate({field: limit}),
        )
        for count, word, field, limit, reach, farthest in sides
        if count
    ]


def _outside(ranked: Floats, low: float, high: float) -> tuple[int, int]:
    return int(np.searchsorted(ranked, low)), len(ranked) - int(np.searchsorted(ranked, high, "right"))


def _wild_limits(ranked: Floats) -> tuple[float, float] | None:
    """Wide enough for the long tail of a lab test."""
    if len(ranked) < LEAST_FOR_SHAPE:
        return None
    low, middle, high = _quantiles(ranked, 0.02, 0.5, 0.98)
    if middle in (low, high):
        return None
    reach = WILD_REACH * (high - low)
    top = max(high + reach, high * min(high / middle, 1e6) ** 2 if middle > 0 else high)
    step = 10.0 ** math.floor(math.log10(reach))
    return float(f"{math.floor((low - reach) / step) * step:.12g}"), float(
        f"{math.ceil(top / step) * step:.12g}"
    )


def _two_units(ranked: Floats) -> list[Suspect]:
    """Two clusters of like shape with a gap between them, one several times the other."""
    if len(ranked) < LEAST_FOR_SHAPE or ranked[0] <= 0:
        return []
    grid = np.unique(np.linspace(0, len(ranked) - 1, 201).astype(int))
    inner = grid[(grid >= max(4, 0.01 * len(ranked))) & (grid <= min(len(ranked) - 5, 0.99 * len(ranked)))]
    jumps = ranked[inner[1:]] / ranked[inner[:-1]]
    at = int(jumps.argmax())
    split = float(f"{math.sqrt(ranked[inner[at]] * ranked[inner[at + 1]]):.2g}")
    parts = np.split(ranked, [np.searchsorted(ranked, split, "right")])
    between = len(ranked) - sum(_outside(ranked, split / TWO_UNITS_GAP, split * TWO_UNITS_GAP))
    variety = min(len(np.unique(part[:: 1 + len(part) // 1_000])) for part in parts)
    fewer = min(map(len, parts))
    if variety < 5 or fewer < LEAST_IN_UNIT or between > TWO_UNITS_STRAYS * fewer:
        return []
    (a, low, b), (c, high, d) = (_quantiles(part, 0.1, 0.5, 0.9) for part in parts)
    if high / low < max(TWO_UNITS_RATIO, (b / a) ** 2, (d / c) ** 2):
        return []
    return [
        Suspect(
            text=f"{counted(len(part), 'cell')} around {number(middle)}, perhaps in a unit of their own",
            remedy=remedy,
            action="Make these missing",
            plain=False,
        )
        for part, middle, remedy in (
            (parts[0], low, Cleaning(low=split)),
            (parts[1], high, Cleaning(high=split)),
        )
    ]
