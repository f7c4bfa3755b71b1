"""What the shell needs to know of a page."""

from collections.abc import Callable
from dataclasses import dataclass

from dash import Dash
from dash.development.base_component import Component

from core.workspace.study import Study


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    group: str
    icon: str
    """A name from Bootstrap Icons."""
    layout: Callable[[Study], Component]
    register: Callable[[Dash], None] | None = None
    needs_model: bool = True
