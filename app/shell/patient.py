"""Whom the patient page shows. The browser's tab keeps that, since an address must not."""

from typing import Any, TypedDict
from uuid import uuid4

from dash import Dash, State, dcc, set_props
from dash.development.base_component import Component

from app.components import tab_key
from app.context import COHORT, SHOWN, Shown, shown_study
from app.presses import Presses
from app.shell.address import go_to, query
from core.workspace.study import Study

PATH = "/patient"
CHOSEN = "patient-chosen"
"""The id of a store that holds a `Chosen`."""
NEW, NOBODY = -1, -2
_OPEN = Presses("patient-open", ("position", "place"))


class Chosen(TypedDict):
    study: str
    position: int
    """A row of that version of the study, or NEW, or NOBODY."""
    asked: str
    """Differs each time, so that asking for the same person again starts afresh."""


def layout() -> list[Component]:
    return [dcc.Store(id=CHOSEN, storage_type="session"), _OPEN.store()]


def opener(position: int, place: str) -> dict[str, Any]:
    """The id of a button, on any page, that opens a person's own page."""
    return _OPEN.id(position, place)


def position_of(study: Study, chosen: Chosen | None) -> int:
    return chosen["position"] if chosen and chosen["study"] == tab_key(study) else NOBODY


def choose(study: Study, position: int) -> None:
    """From within any callback."""
    set_props(CHOSEN, {"data": Chosen(study=tab_key(study), position=position, asked=uuid4().hex)})


def register(dash: Dash) -> None:
    @_OPEN.on(dash, State(SHOWN, "data"), State(COHORT, "data"))
    def open_page(pressed: dict[str, Any], shown: Shown | None, key: str | None) -> None:
        study = shown_study(shown)
        choose(study, pressed["position"])
        if shown and shown["path"] != PATH:
            go_to(PATH, query(study.record.name, key))
