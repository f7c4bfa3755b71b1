"""Small pictures, as SVG. There are dozens on a page, which Plotly would be slow to draw."""

from collections.abc import Sequence
from urllib.parse import quote

import numpy as np

from app.figures.palettes import graded
from app.figures.theme import CASE, INK, LINE, MUTED, RISK_COLOURS
from core.base import Floats, Ints

COLOUR_STEPS = 64
CURVE_HEIGHT = 30


def svg(content: str, box: str, *, stretched: bool = True) -> str:
    """As an address for an image."""
    shape = 'preserveAspectRatio="none"' if stretched else ""
    picture = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}" {shape}>{content}</svg>'
    return f"data:image/svg+xml,{quote(picture, safe=' =/,')}"


def risk_colours(risks: Floats, top: float) -> list[str]:
    scale = graded(RISK_COLOURS, COLOUR_STEPS)
    return [scale[step] for step in (risks / top * COLOUR_STEPS).astype(int).clip(0, COLOUR_STEPS - 1)]


def hundred(cases: int) -> str:
    """A hundred people, with the cases solid."""
    dots = (
        f'<circle cx="{k % 10 + 0.5}" cy="{k // 10 + 0.5}" '
        + (
            f'r=".4" fill="{CASE}"/>'
            if k < cases
            else f'r=".3" fill="none" stroke="{LINE}" stroke-width=".14"/>'
        )
        for k in range(100)
    )
    return svg("".join(dots), "0 0 10 10", stretched=False)


def population(counts: Sequence[int]) -> str:
    """Heights go by the root of the count, or the few at high risk could not be seen."""
    return bars(np.sqrt(counts).tolist(), risk_colours(np.arange(len(counts)) + 0.5, len(counts)))


def bars(sizes: Sequence[float], colours: Sequence[str]) -> str:
    heights = np.array(sizes) / (max(sizes) or 1)
    rectangles = (
        f'<rect x="{k + 0.06}" y="{1 - height:.3f}" width=".88" height="{height:.3f}" fill="{colour}"/>'
        for k, (height, colour) in enumerate(zip(heights, colours, strict=True))
    )
    return svg("".join(rectangles), f"0 0 {len(sizes)} 1")


def colour_bar(risks: Floats, top: float, *, levels: bool) -> str:
    """As a CSS background. Each value has an equal share of the width."""
    colours, width = risk_colours(risks, top), 100 / len(risks)
    if levels or len(risks) == 1:
        stops = (
            f"{c} {k * width:.2f}% calc({(k + 1) * width:.2f}% - 2px), #fff 0 {(k + 1) * width:.2f}%"
            for k, c in enumerate(colours)
        )
    else:
        stops = (f"{c} {(k + 0.5) * width:.2f}%" for k, c in enumerate(colours))
    return f"linear-gradient(to right, {', '.join(stops)})"


def two_curves(own: Floats | None, average: Floats, people: Ints, top: float, *, levels: bool) -> str:
    """The person's curve in ink and the average dashed, from a risk of nought at the bottom to `top`.

    Behind them is a histogram of the people at each value.
    """

    def line(risks: Floats, style: str) -> str:
        ys = CURVE_HEIGHT * (1 - risks / top)
        steps = (
            f"M{k + 0.1} {y:.1f}h.8" if levels else f"{'L' if k else 'M'}{k + 0.5} {y:.1f}"
            for k, y in enumerate(ys)
        )
        return f'<path d="{"".join(steps)}" fill="none" vector-effect="non-scaling-stroke" {style}/>'

    heights = CURVE_HEIGHT * people / (people.max() or 1)
    columns = (f"M{k + 0.05} {CURVE_HEIGHT + 1}v-{h:.1f}h.9v{h:.1f}z" for k, h in enumerate(heights))
    lines = f'<path d="{"".join(columns)}" fill="{LINE}" opacity=".45"/>'
    lines += line(average, f'stroke="{MUTED}" stroke-width="1.2" stroke-dasharray="3 2"')
    if own is not None:
        lines += line(own, f'stroke="{INK}" stroke-width="1.6"')
    return svg(lines, f"0 -1 {len(average)} {CURVE_HEIGHT + 2}")
