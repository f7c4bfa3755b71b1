"""What the panels of the patient page tell each other."""

from typing import Any

from dash import Input, State
from dash.exceptions import PreventUpdate

from app.context import SHOWN, Shown, shown_study
from app.shell.patient import NEW
from core.analysis.patient.subject import Subject
from core.analysis.patient.what_if import Scenario, scenario
from core.data.columns import Column
from core.workspace.study import Study

BODY = "patient-body"
WHO = "patient-who"
"""A store that holds the position of the person whose form this is. It comes and goes with the form."""
VALUE = "whatif-value"
BLANK = "missing"
"""Among a category's options, which are otherwise the positions of its levels."""
TYPED = "whatif-typed"
"""A store that holds each box's slot and value, once typing has paused."""
FORM = Input(TYPED, "data")
OF = State(WHO, "data"), State(SHOWN, "data")

Boxes = list[tuple[int, str]]


def subject_at(study: Study, position: int) -> Subject:
    return Subject(study) if position == NEW else Subject.at(study, position)


def part_id(kind: str, study: Study, column: Column) -> dict[str, Any]:
    return {"type": kind, "slot": study.scored.predictors.index(column)}


def read_form(boxes: Boxes | None, position: int, shown: Shown | None) -> tuple[Scenario, list[Column]]:
    """Also gives the columns that the form has."""
    if boxes is None:
        raise PreventUpdate
    study = shown_study(shown)
    predictors = study.scored.predictors
    columns = [predictors[slot] for slot, _ in boxes]
    typed = {column.name: _text(column, text) for column, (_, text) in zip(columns, boxes, strict=True)}
    return scenario(subject_at(study, position), typed), columns


def box_value(column: Column, text: str) -> str:
    if column.levels:
        return str(column.levels.index(text)) if text else BLANK
    return text


def _text(column: Column, value: str) -> str:
    if column.levels:
        return column.levels[int(value)] if value.isdecimal() else ""
    return value
