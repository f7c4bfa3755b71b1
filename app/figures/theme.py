"""The one Plotly template, and the one scale that means risk."""

import html
from collections.abc import Collection, Sequence
from itertools import cycle
from typing import Any

Figure = dict[str, Any]

# The same colours are variables in assets/base.css.
INK = "#1b2733"
MUTED = "#566575"
GRID = "#eef1f5"
LINE = "#c5ced8"
BRAND = "#0f6674"
FONT = "Inter, system-ui, sans-serif"

RISK_COLOURS = ("#f2c96b", "#ee9447", "#d95542", "#a22460", "#4d1568")
"""From low to high. It darkens all the way, so it reads the same without colour vision."""
CASE = RISK_COLOURS[3]

TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 12, "color": INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#ffffff", "bordercolor": LINE, "font": {"family": FONT, "color": INK}},
    }
}


CLEAR_COLOURS = ("#6fb0ba", "#0f6674", "#a9d3d9", "#3d8c98")
UNKNOWN_COLOUR = "#c5ced8"


def class_colours(levels: Sequence[str], positive: Collection[str]) -> list[str]:
    """Cases take the colours of risk, and the rest cool ones."""
    cases, others = (
        cycle(RISK_COLOURS[1::2] + RISK_COLOURS[::2] if len(positive) > 1 else RISK_COLOURS[3:4]),
        cycle(CLEAR_COLOURS),
    )
    return [next(cases if level in positive else others) for level in levels]


def blank_figure() -> Figure:
    hidden = {"visible": False, "fixedrange": True}
    return {"data": [], "layout": {"template": TEMPLATE, "xaxis": hidden, "yaxis": hidden}}


def as_text(text: str) -> str:
    """Plotly draws tags in a label, a link among them."""
    return html.escape(text, quote=False)
