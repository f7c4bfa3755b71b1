"""A panel model's decision paths: a column for each layer, a row for each test, and ribbons between."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from app.figures.map_frame import shortened
from app.figures.palettes import LEVEL_COLOURS
from app.figures.theme import GRID, INK, LINE, MUTED, TEMPLATE, Figure, as_text
from core import phrasing
from core.analysis.labs.scales import Scale
from core.analysis.labs.tests import LabTest
from core.labs.paths import LEAF, Node, Paths, Span

ROW, HEAD, BOX = 54, 26, 40
"""Heights, in pixels. Across, a layer is one unit wide."""
WIDEST_BOX, NAME_MARGIN = 0.62, 128
THICKEST = 38
_EASED = (1 - np.cos(np.linspace(0, np.pi, 13))) / 2

Outline = list[tuple[float, float]]


def colour_of(slot: int) -> str:
    return LEVEL_COLOURS[slot % len(LEVEL_COLOURS)]


def cut_text(cut: float) -> str:
    """The shortest number that single precision reads as this cut."""
    return phrasing.number(float(str(np.float32(cut))))


def span_words(span: Span, digits: int | None = None) -> str:
    """Exact, unless it is to have fewer digits."""
    if (
        digits
        and (rounded := Span(*(float(np.float32(f"{end:.{digits}g}")) for end in (span.low, span.high))))
        != span
    ):
        return span_words(rounded).replace("from ", "from about ")
    if math.isinf(span.low):
        return "at any value" if math.isinf(span.high) else f"under {cut_text(span.high)}"
    return f"from {cut_text(span.low)} " + (
        "up" if math.isinf(span.high) else f"to under {cut_text(span.high)}"
    )


def paths_figure(
    paths: Paths,
    tests: Sequence[LabTest],
    scales: Sequence[Scale],
    values: Sequence[float],
    estimate: str,
    colour: str,
) -> Figure:
    ended = any(test == LEAF for _, test, _ in paths.flows)
    rows = len(tests) + ended
    height = HEAD + ROW * rows
    # With few layers the boxes would be needlessly wide.
    half = min(WIDEST_BOX, 0.13 * (paths.layers + 1)) / 2

    def middle(test: int) -> float:
        return HEAD + ROW * ((len(tests) if test == LEAF else test) + 0.5)

    outcome = (paths.layers - 0.1, (HEAD + height) / 2)
    data = [*_ribbons(paths, tests, middle, half, outcome)]
    boxes = [
        _box(n.layer - half, n.layer + half, middle(n.test) - BOX / 2, middle(n.test) + BOX / 2)
        for n in paths.nodes
    ]
    data.append(_filled(boxes, "#fff", line={"color": LINE, "width": 1}))
    tracks, ranges, ticks = [], defaultdict[int, list[Outline]](list), []
    for node in paths.nodes:
        scale, y, reach = scales[node.test], middle(node.test) + 9, 0.84 * half
        low, high, here = np.interp(
            [node.span.low, node.span.high, values[node.test]],
            [scale.low, scale.high],
            [node.layer - reach, node.layer + reach],
        )
        tracks.append(_box(node.layer - reach, node.layer + reach, y - 3, y + 3))
        ranges[node.test].append(_box(low, high, y - 3, y + 3))
        ticks.append((here, y))
    data += [_filled(tracks, GRID), *(_filled(own, colour_of(test)) for test, own in ranges.items())]
    data.append(
        _points("values", ticks, marker={"symbol": "line-ns", "size": 10, "line": {"color": INK, "width": 2}})
    )
    data.append(
        _points(
            "nodes",
            [(node.layer, middle(node.test) - 7) for node in paths.nodes],
            mode="text",
            text=[as_text(_brief(node.span)) for node in paths.nodes],
            textfont={"size": 11 if paths.layers < 8 else 10},
            hovertext=[_told(node, tests[node.test], values[node.test]) for node in paths.nodes],
            hoverinfo="text",
        )
    )
    data.append(
        _points(
            "outcome",
            [outcome],
            mode="markers+text",
            text=[f"<b>{as_text(estimate)}</b>"],
            textfont={"color": "#fff", "size": 13},
            marker={"size": 52, "color": colour, "opacity": 1},
            hovertext=f"The estimate, from all {len(paths.leaves)} trees",
            hoverinfo="text",
        )
    )
    names = [as_text(shortened(test.name, 20)) for test in tests] + ["Trees that have ended"] * ended
    fixed = {"fixedrange": True, "showgrid": False, "zeroline": False}
    layout = {
        "template": TEMPLATE,
        "height": height,
        "margin": {"l": NAME_MARGIN, "r": 8, "t": 0, "b": 0},
        "xaxis": {
            **fixed,
            "visible": False,
            "range": [-half - 0.04, paths.layers + 0.035 * (paths.layers + 1) - 0.1],
        },
        "yaxis": {
            **fixed,
            "range": [height, 0],
            "tickvals": [middle(k) for k in range(rows)],
            "ticktext": names,
        },
        "annotations": [
            {"x": x, "y": HEAD / 2, "text": text, "showarrow": False, "font": {"color": MUTED, "size": 11}}
            for x, text in (*((k, f"Layer {k + 1}") for k in range(paths.layers)), (outcome[0], "Estimate"))
        ],
        "dragmode": False,
    }
    return {"data": data, "layout": layout}


def _ribbons(
    paths: Paths, tests: Sequence[LabTest], middle: Any, half: float, outcome: tuple[float, float]
) -> Iterable[dict[str, Any]]:
    """Each is as thick as its share of the trees. They are stacked in the order of their other ends."""
    flows = sorted(paths.flows.items(), key=lambda item: (item[0][0], middle(item[0][1]), middle(item[0][2])))
    thick = THICKEST / sum(trees for (layer, _, _), trees in flows if not layer)
    through = defaultdict[tuple[int, int], float](float)
    for (layer, test, _), trees in flows:
        through[layer, test] += thick * trees
    leaving, arriving = defaultdict[tuple[int, int], float](float), defaultdict[tuple[int, int], float](float)
    outlines, marks, texts = defaultdict[int, list[Outline]](list), [], []
    for (layer, test, following), trees in flows:
        start, end, width = (layer, test), (layer + 1, following), thick * trees
        last = layer + 1 == paths.layers
        x0, x1 = layer + half * (test != LEAF or -1), outcome[0] if last else layer + 1 - half
        y0 = middle(test) - through[start] / 2 + leaving[start]
        y1 = (outcome[1] - THICKEST / 2 if last else middle(following) - through[end] / 2) + arriving[end]
        leaving[start] += width
        arriving[end] += width
        xs, ys = np.linspace(x0, x1, len(_EASED)).round(3).tolist(), (y0 + (y1 - y0) * _EASED).round(1)
        outlines[test].append(
            [
                *zip(xs, ys.tolist(), strict=True),
                *zip(xs[::-1], (ys + max(width, 1.2))[::-1].tolist(), strict=True),
            ]
        )
        if test != LEAF:
            then = "end" if following == LEAF else f"about {tests[following].name}"
            marks.append((xs[4], ys[4] + width / 2))
            texts.append(
                as_text(f"{phrasing.counted(trees, 'tree')}: about {tests[test].name}, and then {then}")
            )
    for test, own in outlines.items():
        yield _filled(own, LINE if test == LEAF else colour_of(test), opacity=0.5)
    yield _points("ribbons", marks, marker={"opacity": 0}, hovertext=texts, hoverinfo="text")


def _brief(span: Span) -> str:
    low, high = (f"{cut:.4g}" for cut in (span.low, span.high))
    return f"< {high}" if math.isinf(span.low) else f"≥ {low}" if math.isinf(span.high) else f"{low}–{high}"


def _told(node: Node, test: LabTest, value: float) -> str:
    asks = (
        f"{phrasing.counted(node.trees, 'tree')} {'asks' if node.trees == 1 else 'ask'} "
        f"about it in layer {node.layer + 1}."
    )
    lines = (
        f"{test.name} is {test.show(value)}.",
        asks,
        f"Every answer stays the same {span_words(node.span)}.",
    )
    return "<br>".join(map(as_text, lines))


def _box(left: float, right: float, top: float, bottom: float) -> Outline:
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


def _filled(outlines: Sequence[Outline], colour: str, **more: Any) -> dict[str, Any]:
    corners = [corner for outline in outlines for corner in (*outline, (None, None))]
    return _points(
        "", corners, mode="lines", fill="toself", fillcolor=colour, **{"line": {"width": 0}} | more
    )


def _points(name: str, points: Sequence[tuple[Any, Any]], **more: Any) -> dict[str, Any]:
    x, y = ([point[axis] for point in points] for axis in (0, 1))
    return {"name": name, "type": "scatter", "mode": "markers", "x": x, "y": y, "hoverinfo": "skip"} | more
