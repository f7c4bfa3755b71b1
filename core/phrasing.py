"""How numbers are put into words, the same on every page and in every command."""

from datetime import date
from typing import Protocol

UNDEFINED = "not defined"


def counted(count: int, one: str, many: str = "") -> str:
    """`1 case`, `1,204 cases`."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def people(count: int) -> str:
    return counted(count, "person", "people")


def expected_cases(expected: float) -> str:
    return f"about {counted(round(expected), 'case')}" if round(expected) else "less than one case"


def number(value: float) -> str:
    """A measurement, without the noise of binary fractions."""
    return f"{value:,.10g}" if abs(value) >= 10_000 else f"{value:z.10g}"


def percent(share: float | None) -> str:
    """A rate. Rounding never turns some into none, or most into all."""
    if share is None:
        return UNDEFINED
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}"


def percent_range(bounds: tuple[float, float] | None) -> str:
    """Rounded as `percent` is, so that an estimate never seems to lie outside its interval."""
    if bounds is None:
        return ""
    return f"{100 * bounds[0]:.1f}–{100 * bounds[1]:.1f}%"


def decimal(value: float | None, places: int) -> str:
    return UNDEFINED if value is None else f"{value:z,.{places}f}"


def decimal_range(bounds: tuple[float, float] | None, places: int) -> str:
    if bounds is None:
        return ""
    return (" to " if bounds[0] < 0 else "–").join(decimal(end, places) for end in bounds)


class _Estimate(Protocol):
    @property
    def value(self) -> float: ...
    @property
    def interval(self) -> tuple[float, float] | None: ...


def estimate(found: _Estimate | None, places: int = 2) -> str:
    """With its interval in brackets."""
    if found is None:
        return UNDEFINED
    bounds = decimal_range(found.interval, places)
    return decimal(found.value, places) + f" ({bounds})" * bool(bounds)


def threshold(risk: float) -> str:
    """`8%`, `0.45%`."""
    return f"{100 * risk:.4g}%"


def share_of(percentage: float) -> float:
    """8.2 as exactly the 0.082 that would be typed, which dividing by 100 does not give."""
    return float(f"{percentage / 100:.12g}")


def frequency(risk: float) -> str:
    """A risk as a natural frequency: `23 in 100`, `4 in 1,000`."""
    for among in (100, 1_000, 10_000):
        if 1 <= risk * among <= among - 1:
            return f"{round(risk * among):,} in {among:,}"
    return "fewer than 1 in 10,000" if risk < 0.5 else "more than 9,999 in 10,000"


def day(when: date) -> str:
    """`2 Jan 2027`, kept on one line."""
    return f"{when.day}\u00a0{when:%b}\u00a0{when.year}"
