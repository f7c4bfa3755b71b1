"""The risk map. The browser deals its people out to the traces, so that a threshold needs no request."""

from bisect import bisect_left
from typing import Any

from plotly.colors import sample_colorscale

from app.figures.anchor_labels import place_labels
from app.figures.theme import BRAND, INK, LINE, RISK_SCALE, TEMPLATE, Figure, as_text
from core.analysis.risk_map import Dots, RiskMap
from core.data.cohort import Region
from core.data.columns import Column
from core.phrasing import percent

REACH = 1.18
"""Half the width of the plot, in radii."""
LEAST_HEIGHT = 400
"""In pixels. assets/risk_map.css never lets the plot be smaller, so labels spaced for it never meet."""
LABEL_FONT, LABEL_LINE, LABEL_MARGIN, LABEL_LENGTH = 11.5, 16, 140, 24
LARGEST_ANCHOR, SMALLEST_ANCHOR = 22, 4
CROWDED, SPARSE = 3_000, 400
SHADES = 12
"""A trace for each shade. A colour for each point is slower, and past a few thousand Plotly mixes them up."""


def map_drawing(view: RiskMap, outcome: Column, region: Region | None) -> dict[str, Any]:
    """The figure, with its `unflagged` and `flagged` traces empty, and the people to fill them with."""
    people = view.people
    colours = sample_colorscale(RISK_SCALE, SHADES)
    outcomes = [as_text(f"{outcome.label}: {level}") for level in (*outcome.levels, "not known")]
    return {
        "figure": _figure(view, region),
        "radius": view.radius,
        "x": people.x,
        "y": people.y,
        "shades": [
            {"colour": colour, "end": bisect_left(people.risk, view.top_risk * (shade + 1) / SHADES)}
            for shade, colour in enumerate(colours[:-1])
        ]
        + [{"colour": colours[-1], "end": len(people.risk)}],
        "risks": [as_text(percent(risk)) for risk in people.risk],
        "positions": people.positions,
        "ids": [as_text(text) for text in people.ids],
        "classes": people.classes,
        "outcomes": outcomes,
        "unflagged": people.unflagged,
    }


def _figure(view: RiskMap, region: Region | None) -> Figure:
    radius = view.radius
    labels = place_labels(view.anchors, LABEL_LINE * 2 * REACH / LEAST_HEIGHT)
    size = 3.5 if len(view.people.x) > CROWDED else 5 if len(view.people.x) > SPARSE else 7
    leaders = (
        "M{},{}L{},{}".format(*label.anchor.on_circle(radius), radius * label.x, radius * label.y)
        for label in labels
    )
    shapes: list[dict[str, Any]] = [
        {
            "name": "rim",
            "type": "circle",
            "x0": -radius,
            "y0": -radius,
            "x1": radius,
            "y1": radius,
            "line": {"color": LINE, "width": 1},
            "fillcolor": "#fafbfd",
            "layer": "below",
        },
        {"type": "path", "path": "".join(leaders), "line": {"color": LINE, "width": 1}, "layer": "below"},
    ]
    if line := view.separator or view.average_line:
        (x0, y0), (x1, y1) = line
        style = {"color": INK, "width": 1.5, "dash": "6px,4px" if view.separator else "2px,3px"}
        shapes.append(
            {"name": "separator", "type": "line", "x0": x0, "y0": y0, "x1": x1, "y1": y1, "line": style}
        )
    if region is not None and region.projection == view.projection:
        outline = "M" + "L".join(f"{x},{y}" for x, y in region.corners) + "Z"
        shapes.append(
            {"name": "lasso", "type": "path", "path": outline, "line": {"color": BRAND, "width": 1.5}}
        )

    axis = {
        "visible": False,
        "fixedrange": True,
        "range": [-REACH * radius, REACH * radius],
        "constrain": "domain",
    }
    return {
        "data": [
            _backdrop("outside", view.outside, "#e6eaef"),
            _backdrop("unlit", view.unlit, "#d0d7df"),
            _people("unflagged", "Not flagged", {"size": size, "opacity": 0.7}),
            _people(
                "flagged",
                "Flagged",
                {"size": size + 1.5, "symbol": "diamond", "line": {"color": "#fff", "width": 0.5}},
            ),
            _anchors(view),
            {
                "name": "picked",
                "type": "scattergl",
                "mode": "markers",
                "x": [],
                "y": [],
                "marker": {
                    "size": 16,
                    "color": "rgba(255,255,255,0.25)",
                    "line": {"color": INK, "width": 2.5},
                },
                "hoverinfo": "skip",
            },
        ],
        "layout": {
            "template": TEMPLATE,
            "margin": {"l": LABEL_MARGIN, "r": LABEL_MARGIN, "t": 0, "b": 0},
            "xaxis": axis,
            "yaxis": {**axis, "scaleanchor": "x"},
            "dragmode": "lasso",
            "newselection": {"line": {"color": BRAND, "width": 1.5}},
            "shapes": shapes,
            "annotations": [
                {
                    "text": as_text(_shortened(label.anchor.label)),
                    "x": radius * label.x,
                    "y": radius * label.y,
                    "xanchor": "left" if label.x > 0 else "right",
                    "yanchor": "middle",
                    "showarrow": False,
                    "borderpad": 0,
                    "borderwidth": 0,
                    "xshift": 3 if label.x > 0 else -3,
                    "font": {"size": LABEL_FONT},
                }
                for label in labels
            ],
        },
    }


def _backdrop(name: str, dots: Dots, colour: str) -> dict[str, Any]:
    marker = {"color": colour, "size": 3.5}
    return {
        "name": name,
        "type": "scattergl",
        "mode": "markers",
        "x": dots.x,
        "y": dots.y,
        "marker": marker,
        "hoverinfo": "skip",
    }


def _people(name: str, status: str, marker: dict[str, Any]) -> dict[str, Any]:
    return {
        "name": name,
        "type": "scattergl",
        "mode": "markers",
        "marker": marker,
        "hovertemplate": f"<b>Risk %{{hovertext}}</b> · {status}<br>%{{text}}<extra></extra>",
    }


def _anchors(view: RiskMap) -> dict[str, Any]:
    anchors = sorted(view.anchors, key=lambda anchor: -anchor.strength)
    x, y = zip(*(anchor.on_circle(view.radius) for anchor in anchors), strict=True)
    sizes = [
        max(SMALLEST_ANCHOR, LARGEST_ANCHOR * anchor.strength / anchors[0].strength) for anchor in anchors
    ]
    return {
        "name": "anchors",
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": {"size": sizes, "color": BRAND, "opacity": 0.9, "line": {"color": "#fff", "width": 1}},
        "text": [
            f"<b>{as_text(anchor.label)}</b><br>Pulls people this way, with weight {anchor.strength:.2f}"
            for anchor in anchors
        ],
        "hovertemplate": "%{text}<extra></extra>",
    }


def _shortened(text: str) -> str:
    """Cut in the middle, since a level's name at the end tells two anchors of one column apart."""
    half = LABEL_LENGTH // 2
    return text if len(text) <= LABEL_LENGTH else f"{text[:half]}…{text[1 - half :]}"
