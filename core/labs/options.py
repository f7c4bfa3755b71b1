"""What the user says about a long table of results."""

from typing import Annotated

from pydantic import Field

from core.base import Frozen
from core.importing import framing

Summary = framing.Summary
SUMMARIES: dict[Summary, str] = {
    "mean": "Mean",
    "latest": "Latest",
    "min": "Lowest",
    "max": "Highest",
    "trend": "Trend",
}
PARTS = {"id": "Patient", "test": "Test", "value": "Value", "time": "Time", "unit": "Unit"}
OPTIONAL = ("time", "unit")
MAX_LOOK_BACK = 50_000


class Parts(Frozen):
    """The file's columns. Each is found by its name when left unsaid; an empty one means there is none."""

    id: str | None = None
    test: str | None = None
    value: str | None = None
    time: str | None = None
    unit: str | None = None


class Window(Frozen):
    index: str | None = None
    """A date column of the study, one date, or a cut-off such as `48h`. Default: the study's index date."""
    look_back: Annotated[float, Field(gt=0, le=MAX_LOOK_BACK)] = 365
    """In days."""
    summary: Summary = "mean"
    keep_codes: bool = False
    """Whether a -1 or a 999 is a real result, however far it is from the others."""


class LabOptions(Frozen):
    parts: Parts = Parts()
    window: Window = Window()
