"""What the panels of the patient page tell each other."""

from typing import Any

from dash import ALL, Input, State, ctx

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
FORM = Input({"type": VALUE, "slot": ALL}, "value")
OF = State(WHO, "data"), State(SHOWN, "data")


def subject_at(study: Study, position: int) -> Subject:
    return Subject(study) if position == NEW else Subject.at(study, position)


def part_id(kind: str, study: Study, column: Column) -> dict[str, Any]:
    return {"type": kind, "slot": study.schema.predictors.index(column)}


def read_form(position: int, shown: Shown | None) -> tuple[Scenario, list[Column]]:
    """Within a callback whose first input is FORM. Also gives the columns that the form has."""
    study, boxes = shown_study(shown), ctx.inputs_list[0]
    predictors = study.schema.predictors
    columns = [predictors[box["id"]["slot"]] for box in boxes]
    typed = {c.name: _text(c, str(box.get("value") or "")) for c, box in zip(columns, boxes, strict=True)}
    return scenario(subject_at(study, position), typed), columns


def box_value(column: Column, text: str) -> str:
    if column.levels:
        return str(column.levels.index(text)) if text else BLANK
    return text


def _text(column: Column, value: str) -> str:
    if column.levels:
        return column.levels[int(value)] if value.isdecimal() else ""
    return value
