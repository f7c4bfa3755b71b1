"""What the shell needs to know of a page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from dash import Dash
from dash.development.base_component import Component

from core.workspace.actor import Right
from core.workspace.scope import Scope
from core.workspace.study import Study


@dataclass(frozen=True)
class Entry:
    path: str
    title: str
    group: str
    icon: str
    """A name from Bootstrap Icons."""
    right: Right | None = field(default=None, kw_only=True)
    """Without it, the page is not offered and its callbacks are refused."""


@dataclass(frozen=True)
class Page(Entry):
    """A view of one study and its cohort."""

    layout: Callable[[Study], Component]
    register: Callable[[Dash], None] | None = None
    needs_model: bool = True
    while_held: bool = False
    """Whether it opens on a version whose units are in doubt."""


@dataclass(frozen=True)
class WorkspacePage(Entry):
    """A page that needs no study. It is laid out again whenever its query changes."""

    layout: Callable[[Scope, Mapping[str, str]], Component]
    register: Callable[[Dash], None] | None = None
