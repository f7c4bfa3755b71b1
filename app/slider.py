"""The threshold slider, which pages share, and the words that follow it.

The server words every stop once, as `frames`. Dragging only copies one frame into the page, so it makes no
request. The slider moves among round stops; a threshold that was worked out or typed is one more frame.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict
from uuid import uuid4

import numpy as np
from dash import MATCH, ClientsideFunction, Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from app.components import Child, icon
from app.context import EXACT
from core import phrasing
from core.analysis.thresholds import Ladder, ladder
from core.workspace.study import Study

SLIDER, LADDER, RESET, FRAMES = (f"threshold-{part}" for part in ("slider", "ladder", "reset", "frames"))
STOP = "threshold-stop"
"""The id of a store that follows the drag: the frame's number, and its threshold as a number and in words."""
SETTLED = "threshold-settled"
"""The id of a store that holds the threshold once the slider is let go."""


class Exact(TypedDict):
    id: str
    at: float
    text: str
    position: int
    why: str


Exacts = dict[str, Exact] | None


def slot(name: str) -> str:
    """The id of the element that a frame's entry goes into."""
    return f"threshold-{name}"


def layout(study: Study, most_marks: int, *, followed: bool = False) -> Component:
    """STOP is kept up only if it is `followed`, since that slows a drag."""
    steps = ladder(study)
    slider = dcc.Slider(
        id=SLIDER,
        min=0,
        max=len(steps.stops) - 1,
        step=1,
        value=steps.start,
        marks=_marks(steps, 1 / most_marks),
        allow_direct_input=False,
    )
    known = {
        "model": _key(study),
        "stops": [{"at": stop, "text": phrasing.threshold(stop)} for stop in steps.stops.tolist()],
        "start": steps.start,
        "followed": followed,
    }
    stores = dcc.Store(id=LADDER, data=known), dcc.Store(id=STOP), dcc.Store(id=SETTLED)
    return html.Div(
        [html.Span(["Flag from", html.Strong(id=slot("at"))]), slider, *stores], className="slider-row"
    )


def unseen(study: Study) -> Component:
    """For a page that needs this tab's threshold in SETTLED, and offers no way to move it."""
    return html.Div([layout(study, most_marks=2), reset_button(study)], hidden=True)


def reset_button(study: Study) -> Component:
    steps = ladder(study)
    sign, word, why = (
        "magic",
        "Suggested",
        "Finds at least four cases in five, and flags everyone whose risk is above average.",
    )
    if steps.adopted is not None:
        sign, word, why = "shield-check", "Adopted", "The call list uses this, wherever the slider stands."
    face: list[Child] = [icon(sign), f"{word}: {phrasing.threshold(steps.stops[steps.start])}"]
    return html.Button(face, id=RESET, className="btn btn-quiet", title=why)


def frames_id(name: str) -> dict[str, str]:
    """Of a store that holds `frames`."""
    return {"type": FRAMES, "name": name}


def frames(at_stops: Iterable[Mapping[str, Any]], exact: float | None) -> dict[str, Any]:
    """An entry is its slot's text, unless its name starts with one of the painters in assets/slider.js."""
    every = list(at_stops)
    return {"slots": list(every[0]), "stops": [list(frame.values()) for frame in every], "exact": exact}


def exact_of(study: Study, exacts: Exacts) -> float | None:
    exact = (exacts or {}).get(_key(study))
    return float(exact["at"]) if exact else None


def why_at(study: Study, exacts: Exacts, at: float) -> str:
    """How this threshold was worked out, if it was."""
    exact = (exacts or {}).get(_key(study))
    return exact["why"] if exact and exact["at"] == at else ""


def move_to_exact(study: Study, exacts: Exacts, at: float, why: str) -> None:
    """From within any callback."""
    position = int(np.abs(ladder(study).stops - at).argmin())
    exact = Exact(id=uuid4().hex, at=at, text=phrasing.threshold(at), position=position, why=why)
    set_props(EXACT, {"data": {**(exacts or {}), _key(study): exact}})


def register(dash: Dash) -> None:
    dash.clientside_callback(
        ClientsideFunction("slider", "settle"),
        Output(SLIDER, "value"),
        Output(SETTLED, "data"),
        Input(SLIDER, "value"),
        Input(RESET, "n_clicks"),
        Input(EXACT, "data"),
        State(LADDER, "data"),
        State(SETTLED, "data"),
    )
    dash.clientside_callback(
        ClientsideFunction("slider", "load"), Input({"type": FRAMES, "name": MATCH}, "data")
    )


def _key(study: Study) -> str:
    """A tab keeps a place among the stops, and a new extract, model or policy has other stops."""
    return f"{study.version.number}-{study.model_key}-{study.policy_number}"


def _marks(steps: Ladder, least_gap: float) -> dict[Any, str]:
    """Stops of 1, 2 and 5 times a power of ten, as far as they have room."""
    marks: dict[Any, str] = {}
    last = -np.inf
    for position, stop in enumerate(steps.stops.tolist()):
        is_round = f"{stop:.2e}"[:4] in ("0.00", "1.00", "2.00", "5.00")
        if is_round and position - last >= least_gap * len(steps.stops):
            marks[position], last = phrasing.threshold(stop), position
    return marks


def relay(dash: Dash, store: str, control: Input, needing: Sequence[object]) -> None:
    """Keep the settled threshold in `store` only while `control` has one of the values `needing` it.

    A server callback that listens to `store` then costs no request at other times.
    """
    dash.clientside_callback(
        "(at, value, before) => (cut => cut === (before ?? null) ? dash_clientside.no_update : cut)"
        f"({json.dumps(needing)}.includes(value) ? at : null)",
        Output(store, "data"),
        Input(SETTLED, "data"),
        control,
        State(store, "data"),
    )
