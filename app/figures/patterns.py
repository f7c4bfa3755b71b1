"""Residuals as a heat map, and a disentangled space as values along its component."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from app.figures.theme import GRID, INK, LINE, MUTED, TEMPLATE, Figure, as_text
from core.analysis.patterns import DrawnSpace

LONGEST_LABEL = 46
KEPT_END = 30
TOGETHER, APART = "#3b4a9c", "#b3621b"
"""Not the colours of risk: values that go together may well be healthy ones."""
SCALE = [[0, APART], [0.5, "#fafbfc"], [1, TOGETHER]]
CLUSTERS = ((INK, "circle"), ("#1a9aa8", "diamond"), (APART, "square"), (TOGETHER, "triangle-up"))
FULL_COLOUR = 4
"""In multiples of the residual that counts as significant."""


def residual_figure(labels: Sequence[str], residuals: Sequence[Sequence[float]], least: float) -> Figure:
    small = 9 if len(labels) > 45 else 11
    axis = _axis(labels, small)
    return {
        "data": [_heat(labels, residuals, least)],
        "layout": {
            "template": TEMPLATE,
            "margin": {"t": 4, "r": 4, "b": 4, "l": 4},
            "xaxis": axis | {"tickangle": -60},
            "yaxis": axis | {"autorange": "reversed"},
        },
    }


def space_figure(space: DrawnSpace, labels: Sequence[str], least: float) -> Figure:
    """The rows serve both halves: each value's place on the component, and its re-projected residuals."""
    v, rows = np.array(space.component), list(range(len(labels)))
    reprojected = np.round(space.eigenvalue * np.outer(v, v), 2)
    np.fill_diagonal(reprojected, 0)
    numbers = [str(row + 1) for row in rows]
    marks = [(LINE, "circle") if k is None else CLUSTERS[k % len(CLUSTERS)] for k in space.clusters]
    stems = {
        "type": "bar",
        "orientation": "h",
        "x": v.tolist(),
        "y": rows,
        "width": 0.1,
        "marker": {"color": [colour for colour, _ in marks]},
        "hoverinfo": "skip",
    }
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": v.tolist(),
        "y": rows,
        "marker": {"color": [c for c, _ in marks], "symbol": [s for _, s in marks], "size": 10},
        "text": [
            f"{as_text(label)}<br>{'In no cluster' if k is None else f'Cluster {k + 1}'}"
            for label, k in zip(labels, space.clusters, strict=True)
        ],
        "hovertemplate": "%{text}<extra></extra>",
    }

    def titled(text: str) -> dict[str, Any]:
        return {
            "title": {"text": text, "font": {"size": 11, "color": MUTED}, "standoff": 6},
            "fixedrange": True,
        }

    numbered = [f"{_short(label)} · {number}" for label, number in zip(labels, numbers, strict=True)]
    return {
        "data": [stems, dots, _heat(labels, reprojected.tolist(), least) | {"xaxis": "x2"}],
        "layout": {
            "template": TEMPLATE,
            "margin": {"t": 4, "r": 4, "b": 44, "l": 4},
            "yaxis": _axis(labels, 11)
            | {"ticktext": list(map(as_text, numbered)), "range": [len(rows) - 0.5, -0.5]},
            "xaxis": titled("Place on the component")
            | {"domain": [0, 0.42], "gridcolor": GRID, "zerolinecolor": INK},
            "xaxis2": _axis(numbers, 10)
            | titled("Re-projected residuals")
            | {"domain": [0.46, 1], "tickangle": 0},
        },
    }


def _short(label: str) -> str:
    """The end says which value it is, so the middle goes."""
    return (
        label
        if len(label) <= LONGEST_LABEL
        else f"{label[: LONGEST_LABEL - KEPT_END - 1]}…{label[-KEPT_END:]}"
    )


def _axis(labels: Sequence[str], size: int) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [as_text(_short(label)) for label in labels],
        "tickfont": {"size": size},
        "ticks": "",
        "ticklabelstandoff": 3,
        "fixedrange": True,
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
    }


def _heat(labels: Sequence[str], z: Sequence[Sequence[float]], least: float) -> dict[str, Any]:
    top, names = FULL_COLOUR * least, list(map(as_text, labels))
    return {
        "type": "heatmap",
        "z": z,
        "text": [[f"{row}<br>{column}" for column in names] for row in names],
        "hovertemplate": "%{text}<br>Residual %{z:+.1f}<extra></extra>",
        "colorscale": SCALE,
        "zmin": -top,
        "zmax": top,
        "xgap": 1,
        "ygap": 1,
        "colorbar": {
            "x": 1.01,
            "thickness": 10,
            "lenmode": "pixels",
            "len": 220,
            "outlinewidth": 0,
            "tickfont": {"size": 10, "color": MUTED},
            "tickvals": [-top, -least, least, top],
            "ticktext": ["apart", f"−{least:.1f}", f"+{least:.1f}", "together"],
        },
    }
