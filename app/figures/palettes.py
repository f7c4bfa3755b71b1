"""The colours of each way of colouring a map, and what its key says."""

from dataclasses import dataclass
from functools import cache

from plotly.colors import make_colorscale, sample_colorscale

from app.figures.distributions import class_key
from app.figures.theme import BRAND, CASE, RISK_COLOURS, UNKNOWN_COLOUR
from core.analysis.colouring import Colouring
from core.data.schema import Schema

VALUE_COLOURS = ("#b5dcc9", "#5db3b5", "#2a7ab0", "#1d3577")
"""From low to high, and unlike the colours of risk."""
LEVEL_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b7785", "#a8a000")
"""Okabe and Ito's, with a darker yellow and a grey for black."""
AMBER, LEFT_ALONE = "#e39b3b", "#6f9fd0"

Key = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Palette:
    title: str
    unflagged: tuple[str, ...]
    flagged: tuple[str, ...]
    """For each shade, and last for not known."""
    key: Key = ()
    """Names and colours, where there is no scale."""
    scale: tuple[str, ...] = ()
    crossed: int | None = None
    """The shade whose unflagged people are crosses, drawn on top."""


def palette(colouring: Colouring, schema: Schema) -> Palette:
    def plain(title: str, colours: list[str], key: Key = (), scale: tuple[str, ...] = ()) -> Palette:
        every = (*colours, UNKNOWN_COLOUR)
        return Palette(title, every, every, key, scale)

    column = colouring.column
    match colouring.meaning:
        case "outcome":
            key = tuple(class_key(schema))
            return plain("", [colour for _, colour in key[:-1]], key=key)
        case "flagged":
            return Palette("", ("#8794a2",) * 2, (CASE,) * 2)
        case "verdict":
            key = (
                ("Found", BRAND),
                ("Missed", CASE),
                ("False alarm", AMBER),
                ("Rightly left", LEFT_ALONE),
                ("Not known", UNKNOWN_COLOUR),
            )
            return Palette(
                "", (LEFT_ALONE, CASE, UNKNOWN_COLOUR), (AMBER, BRAND, UNKNOWN_COLOUR), key, crossed=1
            )
        case "levels" if column:
            count = colouring.shades
            colours = graded(VALUE_COLOURS, count) if column.ordered else list(LEVEL_COLOURS[:count])
            return plain(column.label, colours, key=tuple(zip(colouring.labels, colours, strict=True)))
    scale = VALUE_COLOURS if column else RISK_COLOURS
    return plain(column.label if column else "Risk", graded(scale, colouring.shades), scale=scale)


@cache
def graded(scale: tuple[str, ...], count: int) -> list[str]:
    return list(sample_colorscale(make_colorscale(list(scale)), max(2, count)))[:count]


def gradient(colours: tuple[str, ...]) -> str:
    return f"linear-gradient(to right, {', '.join(colours)})"
