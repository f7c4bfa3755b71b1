"""What stands round the people on any map: the circle, its anchors and their labels, and the density."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from app.figures.anchor_labels import place_labels
from app.figures.theme import INK, LINE, TEMPLATE, as_text
from core.analysis.risk_map import Frame
from core.base import Floats
from core.projections.anchors import Anchor
from core.projections.geometry import Circle

REACH = 1.18
"""Half the width of the plot, in radii."""
LABEL_FONT, LABEL_LINE = 11.5, 16
CROWD_COLOUR = "#9aa8b6"
FAINTEST, DENSEST = 0.1, 0.62
"""The opacity of a cell with one person, and of the fullest."""


@dataclass(frozen=True)
class Room:
    """The style sheets never let a plot be smaller than this, so labels spaced for it never meet."""

    height: int
    margin: int
    """Both in pixels. There is a margin at each side."""
    letters: int


def frame_layout(frame: Frame, room: Room, labelled: Sequence[Anchor]) -> dict[str, Any]:
    x, y, radius = rim = frame.rim
    labels = place_labels(labelled, LABEL_LINE * 2 * REACH / room.height)
    leaders = "".join(
        "M{},{}L{},{}".format(*label.anchor.on(rim), x + radius * label.x, y + radius * label.y)
        for label in labels
    )
    box = {"x0": x - radius, "y0": y - radius, "x1": x + radius, "y1": y + radius}
    thin = {"line": {"color": LINE, "width": 1}, "layer": "below"}
    shapes: list[dict[str, Any]] = [
        {"name": "rim", "type": "circle", **box, **thin, "fillcolor": "rgba(120,145,190,0.035)"}
    ]
    if leaders:
        shapes.append({"type": "path", "path": leaders, **thin})
    if line := frame.separator or frame.average_line:
        (x0, y0), (x1, y1) = line
        style = {"color": INK, "width": 1.5, "dash": "6px,4px" if frame.separator else "2px,3px"}
        shapes.append(
            {"name": "separator", "type": "line", "x0": x0, "y0": y0, "x1": x1, "y1": y1, "line": style}
        )

    def axis(centre: float) -> dict[str, Any]:
        ends = [centre - REACH * radius, centre + REACH * radius]
        return {"visible": False, "fixedrange": True, "range": ends, "constrain": "domain"}

    return {
        "template": TEMPLATE,
        "margin": {"l": room.margin, "r": room.margin, "t": 0, "b": 0},
        "xaxis": axis(x),
        "yaxis": {**axis(y), "scaleanchor": "x"},
        "shapes": shapes,
        "annotations": [
            {
                "name": label.anchor.column,
                "text": as_text(shortened(label.anchor.label, room.letters)),
                "x": x + radius * label.x,
                "y": y + radius * label.y,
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
    }


def density_image(counts: Floats, colours: Sequence[str], rim: Circle) -> dict[str, Any]:
    """A cell has the mean colour of its people, and is more solid the more there are.

    There is a colour for each layer but the last, which is grey and lies beneath.
    """
    side = counts.shape[1]
    table = np.zeros((len(colours) + 1, 5), dtype=np.float32)
    table[:-1, :4] = np.reshape([(*ImageColor.getrgb(colour), 1) for colour in colours], (-1, 4))
    table[-1, 4] = 1
    sums = table.T @ counts.reshape(-1, side * side)
    people = sums[3:]
    front, back = (
        FAINTEST * (people > 0) + (DENSEST - FAINTEST) * np.sqrt(people / people.sum(axis=0).max())
    ).astype(np.float32)
    back *= 1 - front
    alpha = front + back
    grey = np.array(ImageColor.getrgb(CROWD_COLOUR), dtype=np.float32)[:, None]
    mixed = (sums[:3] * (front / people[0].clip(min=1)) + grey * back) / alpha.clip(min=1e-6)
    pixels = np.vstack([mixed, 255 * alpha]).T.astype(np.uint8, order="C").reshape(side, side, 4)
    file = BytesIO()
    Image.fromarray(pixels).save(file, "png", compress_level=0)
    return {
        "name": "density",
        "source": f"data:image/png;base64,{b64encode(file.getvalue()).decode()}",
        "xref": "x",
        "yref": "y",
        "x": rim.x - rim.radius,
        "y": rim.y + rim.radius,
        "sizex": 2 * rim.radius,
        "sizey": 2 * rim.radius,
        "sizing": "stretch",
        "layer": "below",
    }


def shortened(text: str, letters: int) -> str:
    """Cut in the middle, since a level's name at the end tells two anchors of one column apart."""
    half = letters // 2
    return text if len(text) <= letters else f"{text[:half]}…{text[1 - half :]}"
