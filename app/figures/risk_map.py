"""The risk map. The browser deals its people out to the traces, so that a threshold needs no request."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from app.figures.map_frame import LABEL_FONT, LABEL_LINE, REACH, Room, density_image, frame_layout, shortened
from app.figures.palettes import Palette
from app.figures.theme import BRAND, INK, LINE, Figure, as_text
from core.analysis.colouring import BY_THRESHOLD
from core.analysis.risk_map import Frame, RiskMap
from core.base import Floats
from core.data.cohort import Region
from core.data.table import Table
from core.phrasing import percent

ROOM = Room(height=400, margin=140, letters=24)
MOST_LABELS = 28
LARGEST_ANCHOR, SMALLEST_ANCHOR = 22, 4
CROWDED, SPARSE = 1_900, 400
HOVER_LETTERS = 32
"""Which bounds the size of a response."""
LETTER_WIDTH = 6.2
PARTING = "\x1f"
_STEPS = 2_000
_PERCENTS = np.array([as_text(percent((step + 0.5) / _STEPS)) for step in range(_STEPS)], dtype=object)
"""All the risks within one step read the same."""


def map_drawing(
    view: RiskMap, people: Table, colours: Palette, stops: Floats, region: Region | None
) -> dict[str, Any]:
    """The figure, with the traces of its people empty, and the people to fill them with."""
    drawn, outcome, column = view.people, people.schema.outcome_column, view.colouring.column
    rows, (x, y) = drawn.rows, _coordinates(drawn.points, view.frame)
    values: Iterable[str] = ()
    if column:
        cells = people.frame[column.name].iloc[rows]
        values = (
            "missing" if blank else column.show(cell) for cell, blank in zip(cells, cells.isna(), strict=True)
        )
    return {
        "figure": _figure(view, colours, region),
        "radius": view.frame.rim.radius,
        "lens": view.frame.lens.model_dump(),
        "x": x,
        "y": y,
        "shades": view.colouring.shade[rows],
        "positions": people.positions[rows],
        "classes": people.classes[rows],
        "risks": PARTING.join(_PERCENTS[(drawn.risk * _STEPS).astype(int).clip(max=_STEPS - 1)].tolist()),
        "ids": _joined(people.ids.array[rows].tolist()),
        "values": _joined(values),
        "column": column and as_text(column.label),
        "outcomes": [as_text(f"{outcome.label}: {level}") for level in (*outcome.levels, "not known")],
        "unflagged": np.searchsorted(drawn.risk, stops),
    }


def _joined(texts: Iterable[str]) -> str:
    """One long text is several times quicker to send than a list."""
    every = list(texts)
    if max(map(len, every), default=0) > HOVER_LETTERS or PARTING in "".join(every):
        every = [shortened(text.replace(PARTING, " "), HOVER_LETTERS) for text in every]
    return as_text(PARTING.join(every))


def _coordinates(points: Floats, frame: Frame) -> Floats:
    return np.ascontiguousarray(points.T).round(3 + math.ceil(math.log10(frame.lens.zoom)))


def _figure(view: RiskMap, colours: Palette, region: Region | None) -> Figure:
    frame = view.frame
    layout = frame_layout(frame, ROOM, sorted(frame.anchors, key=lambda a: -a.strength)[:MOST_LABELS])
    for label in layout["annotations"]:
        label["captureevents"] = True
    layout["annotations"] += _district_labels(frame)
    if region is not None and region.design == frame.design:
        outline = "M" + "L".join(f"{x},{y}" for x, y in region.corners) + "Z"
        layout["shapes"].append(
            {"name": "lasso", "type": "path", "path": outline, "line": {"color": BRAND, "width": 1.5}}
        )
    if view.density is not None and view.density.any():
        layers = colours.unflagged + colours.flagged * (view.colouring.meaning in BY_THRESHOLD)
        layout["images"] = [density_image(view.density, layers, frame.rim)]
    ring = {"size": 16, "color": "rgba(255,255,255,0.25)", "line": {"color": INK, "width": 2.5}}
    return {
        "data": [
            _dots("outside", _coordinates(view.outside, frame), {"color": "#e1e6ec", "size": 3.5}),
            _dots("unlit", _coordinates(view.unlit, frame), {"color": "#cbd3dc", "size": 3.5}),
            *_people(view, colours),
            *([_anchors(frame)] if frame.anchors else []),
            _dots("picked", np.empty((2, 0)), ring),
        ],
        "layout": layout | {"newselection": {"line": {"color": BRAND, "width": 1.5}}},
    }


def _dots(name: str, coordinates: Floats, marker: dict[str, Any]) -> dict[str, Any]:
    x, y = coordinates
    return {
        "name": name,
        "type": "scattergl",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": marker,
        "hoverinfo": "skip",
    }


def _people(view: RiskMap, colours: Palette) -> Iterator[dict[str, Any]]:
    """A trace for each shade. A colour for each point is slower, and Plotly mixes thousands up."""
    count = len(view.people.rows)
    size = 3.5 if count > CROWDED else 5 if count > SPARSE else 7
    last = view.colouring.shades
    shades = list(range(last))
    if not colours.scale:  # the rarest on top
        drawn = np.bincount(view.colouring.shade[view.people.rows], minlength=last)
        shades.sort(key=lambda shade: -drawn[shade])
    layers = [(flagged, shade) for shade in (last, *shades) for flagged in (False, True)]
    for flagged, shade in sorted(layers, key=lambda layer: layer == (False, colours.crossed)):
        marker: dict[str, Any] = {"size": size, "opacity": 0.75, "color": colours.unflagged[shade]}
        if flagged:
            edge = {"color": "#fff", "width": 0.5}
            marker = {"size": size + 1.5, "symbol": "diamond", "line": edge, "color": colours.flagged[shade]}
        elif shade == colours.crossed:
            marker |= {"size": size + 3, "symbol": "x", "opacity": 1}
        status = "Flagged" if flagged else "Not flagged"
        yield {
            "name": "flagged" if flagged else "unflagged",
            "type": "scattergl",
            "mode": "markers",
            "meta": {"shade": shade},
            "marker": marker,
            "hovertemplate": f"<b>Risk %{{hovertext}}</b> · {status}<br>%{{text}}<extra></extra>",
        }


def _anchors(frame: Frame) -> dict[str, Any]:
    anchors = sorted(frame.anchors, key=lambda anchor: -anchor.strength)
    x, y = zip(*(anchor.on(frame.rim) for anchor in anchors), strict=True)
    sizes = [
        max(SMALLEST_ANCHOR, LARGEST_ANCHOR * anchor.strength / anchors[0].strength) for anchor in anchors
    ]
    return {
        "name": "anchors",
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "customdata": [anchor.column for anchor in anchors],
        "marker": {"size": sizes, "color": BRAND, "opacity": 0.9, "line": {"color": "#fff", "width": 1}},
        "text": [
            f"<b>{as_text(anchor.label)}</b><br>Pulls people this way, with weight {anchor.strength:.2f}"
            "<br>Click to colour by it"
            for anchor in anchors
        ],
        "hovertemplate": "%{text}<extra></extra>",
    }


def _district_labels(frame: Frame) -> Iterator[dict[str, Any]]:
    """Where two would overlap, the smaller district goes without until a zoom parts them."""
    pixels = ROOM.height / (2 * REACH * frame.rim.radius)
    taken: list[tuple[float, float, float, float]] = []
    for district in frame.districts:
        lines = [shortened(mark, ROOM.letters) for mark in district.marks]
        x, y = pixels * district.x, pixels * district.y
        width, height = LETTER_WIDTH * max(map(len, lines)) + 6, LABEL_LINE * len(lines) + 4
        clear = all(2 * abs(x - a) > width + w or 2 * abs(y - b) > height + h for a, b, w, h in taken)
        if clear and frame.rim.holds(np.array([[district.x, district.y]], dtype=np.float32))[0]:
            taken.append((x, y, width, height))
            yield {
                "text": "<br>".join(map(as_text, lines)),
                "x": district.x,
                "y": district.y,
                "showarrow": False,
                "bgcolor": "rgba(255,255,255,0.85)",
                "bordercolor": LINE,
                "font": {"size": LABEL_FONT - 0.5},
            }
