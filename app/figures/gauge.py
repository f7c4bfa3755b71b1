"""An estimate against its group's prevalence, which is at the top of the arc. The scale is of log-odds."""

import numpy as np
from scipy.special import logit

from app.figures.theme import BRAND, CASE, GRID, INK, MUTED, TEMPLATE, Figure
from core import phrasing

REACH = 3.5
MARKS = (0.0001, 0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99)
CLEAR_OF_TOP = 0.75


def estimate_colour(estimate: float, prevalence: float) -> str:
    return CASE if estimate > prevalence else BRAND


def gauge_figure(estimate: float, prevalence: float) -> Figure:
    def place(share: float) -> float:
        return float(logit(share) - logit(prevalence))

    marks = [mark for mark in MARKS if CLEAR_OF_TOP < abs(place(mark)) <= REACH]
    here = float(np.clip(place(estimate), -REACH, REACH))
    gauge = {
        "axis": {
            "range": [-REACH, REACH],
            "tickvals": [0, *map(place, marks)],
            "ticktext": [f"Group: {phrasing.percent(prevalence)}", *map(phrasing.threshold, marks)],
            "tickfont": {"size": 11, "color": MUTED},
            "tickangle": 0,
        },
        "bar": {"thickness": 0},
        "bgcolor": GRID,
        "borderwidth": 0,
        "steps": [{"range": sorted((0, here)), "color": estimate_colour(estimate, prevalence)}],
        "threshold": {"value": here, "thickness": 1, "line": {"color": INK, "width": 3}},
    }
    return {
        "data": [{"type": "indicator", "mode": "gauge", "value": here, "gauge": gauge}],
        "layout": {"template": TEMPLATE, "margin": {"l": 44, "r": 44, "t": 28, "b": 6}},
    }
