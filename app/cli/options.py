"""The options that commands share, and the study and cohort that they name."""

import math
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from core.data.cohort import Cohort
    from core.workspace.scope import Scope
    from core.workspace.study import Study


class Mark(StrEnum):
    POINT = "."
    COMMA = ","


StudyArgument = Annotated[str, typer.Argument(metavar="STUDY", help="The study's name.")]
WorkspaceOption = Annotated[
    Path | None,
    typer.Option("--workspace", help="The workspace's folder. Default: RISKMAP_WORKSPACE, else your own."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
WhereOption = Annotated[
    list[str] | None,
    typer.Option("--where", help="Only people who meet this, as in 'age >= 40'. Repeatable."),
]
DecimalOption = Annotated[
    Mark | None, typer.Option(help="The decimal mark, where the file does not settle it.")
]


def share(value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise typer.BadParameter("Give a number from 0 to 1, such as 0.2 for 20%.")
    return value


def finite(value: float | None) -> float | None:
    """For options with no upper limit, which would let `inf` through."""
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter(f"{value} is not a number.")
    return value


def workspace_folder(given: Path | None) -> Path:
    from app.settings import Settings

    return given or Settings().workspace


def open_scope(workspace: Path | None, *, create: bool = False) -> "Scope":
    from core.workspace.folder import Workspace
    from core.workspace.scope import Scope

    return Scope(Workspace(workspace_folder(workspace), create=create))


def open_cohort(workspace: Path | None, name: str, where: list[str] | None) -> tuple["Study", "Cohort"]:
    from core.data.cohort import EVERYONE
    from core.data.conditions import parse_condition

    study = open_scope(workspace).study(name)
    return study, EVERYONE.narrowed(parse_condition(text, study.schema.columns) for text in where or ())
