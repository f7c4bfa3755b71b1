"""Buttons that are drawn in numbers, each with a dictionary for its id."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dash import MATCH, ClientsideFunction, Dash, Input, State, dcc
from dash.development.base_component import Component


@dataclass(frozen=True)
class Presses:
    """The second half of a double click is dropped: by then the next item has moved under the pointer."""

    name: str
    keys: tuple[str, ...]

    def id(self, *values: str | int) -> dict[str, Any]:
        return {"type": self.name, **dict(zip(self.keys, values, strict=True))}

    def store(self) -> Component:
        """Must be in the layout beside the buttons."""
        return dcc.Store(id=self.name)

    def on(self, dash: Dash, *states: State) -> Callable[[Callable[..., None]], Any]:
        """Decorates a callback that takes the pressed button's id, and then the states."""
        self._forward(dash)
        return dash.callback(Input(self.name, "data"), *states, prevent_initial_call=True)

    def in_browser(self, dash: Dash, function: ClientsideFunction) -> None:
        self._forward(dash)
        dash.clientside_callback(function, Input(self.name, "data"), prevent_initial_call=True)

    def _forward(self, dash: Dash) -> None:
        dash.clientside_callback(
            ClientsideFunction("presses", "once"),
            Input({"type": self.name, **dict.fromkeys(self.keys, MATCH)}, "n_clicks"),
            prevent_initial_call=True,
        )
