"""One person on the risk map, tied to the anchors that pull them."""

from typing import Any

from app.figures.map_frame import Room, density_image, frame_layout
from app.figures.theme import BRAND, CASE, INK, MUTED, Figure, as_text
from core.analysis.patient.place import Place, Pull
from core.projections.geometry import Point

ROOM = Room(height=240, margin=113, letters=19)
MOST_TIED = 6
SLIGHT = 0.1
LEAST_FULL_PULL = 0.6
"""So that weak pulls look weak even where there are no others."""


def place_figure(found: Place) -> Figure:
    frame, pulls = found.frame, found.pulls
    strongest = max(LEAST_FULL_PULL, abs(pulls[0].force))
    tied = [pull for pull in pulls[:MOST_TIED] if pull.force] if found.now else []
    layout = frame_layout(frame, ROOM, [pull.anchor for pull in tied])
    layout["images"] = [density_image(found.crowd, [], frame.rim)]
    data = []
    for pull in tied:
        style = {
            "color": BRAND if pull.force > 0 else MUTED,
            "dash": "solid" if pull.force > 0 else "2px,3px",
        }
        width = 0.6 + 3 * abs(pull.force) / strongest
        ends = [found.now or (0, 0), pull.anchor.on(frame.rim)]
        data.append(_trace("tie", ends, mode="lines", line={**style, "width": width}, opacity=0.6))
    anchors = {
        "size": [4 + 12 * abs(pull.force) / strongest for pull in pulls],
        "color": [BRAND if pull.force > 0 else "#fff" for pull in pulls],
        "line": {"color": BRAND, "width": 1.2},
    }
    data.append(
        _trace("anchors", [pull.anchor.on(frame.rim) for pull in pulls], marker=anchors, hoverinfo="text")
        | {"text": [f"<b>{as_text(p.anchor.label)}</b> {pull_words(p)} ({p.force:+z.2f})" for p in pulls]}
    )
    if found.listed and found.now != found.listed:
        ring = {"size": 12, "color": "#fff", "line": {"color": INK, "width": 1.5}}
        if found.now:
            data.append(
                _trace("move", [found.listed, found.now], mode="lines", line={"color": INK, "width": 1.5})
            )
        data.append(_trace("listed", [found.listed], marker=ring))
    if found.now:
        data.append(
            _trace(
                "person",
                [found.now],
                marker={"size": 13, "color": CASE, "line": {"color": "#fff", "width": 2}},
            )
        )
    return {"data": data, "layout": layout | {"dragmode": False}}


def pull_words(pull: Pull) -> str:
    if (size := abs(pull.force)) < SLIGHT:
        return "hardly pulls" if size else "does not pull"
    return ("pulls" if pull.force > 0 else "pushes away") + " hard" * (size >= LEAST_FULL_PULL)


def _trace(name: str, points: list[Point], **more: Any) -> dict[str, Any]:
    x, y = zip(*points, strict=True)
    return {"name": name, "type": "scatter", "mode": "markers", "x": x, "y": y, "hoverinfo": "skip"} | more
