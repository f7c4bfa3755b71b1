"""The options that commands share, and the study and cohort that they name."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from core.data.cohort import Cohort
    from core.workspace.scope import Scope
    from core.workspace.study import Study

StudyArgument = Annotated[str, typer.Argument(metavar="STUDY", help="The study's name.")]
WorkspaceOption = Annotated[
    Path | None,
    typer.Option("--workspace", help="The workspace's folder. Default: RISKMAP_WORKSPACE, else your own."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
ByOption = Annotated[str | None, typer.Option(help="Who is doing this. Default: your user name.")]
DAY = ["%Y-%m-%d"]


def _name_scheduler(address: str | None) -> None:
    if address:
        from core.parallel import SCHEDULER

        os.environ[SCHEDULER] = address


SchedulerOption = Annotated[
    str | None,
    typer.Option(
        "--scheduler",
        callback=_name_scheduler,
        help="A Dask scheduler's address. Default: RISKMAP_SCHEDULER, else this machine's cores.",
    ),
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

    return given or Settings.read().workspace


def open_scope(workspace: Path | None, *, create: bool = False, by: str | None = None) -> "Scope":
    from core.workspace.actor import Actor, local_user
    from core.workspace.folder import Workspace
    from core.workspace.scope import Scope

    return Scope(
        Workspace(workspace_folder(workspace), create=create), actor=Actor(name=by) if by else local_user()
    )


def exporting(whose: "Study | Scope", what: str, out: Path) -> None:
    from core.workspace.audit import Action

    whose.audit(Action.EXPORT, f"{what} to {out.resolve()}")


@dataclass(frozen=True)
class Whom:
    """The options that name a study and a cohort of it, as a group for `with_options`."""

    name: StudyArgument
    where: Annotated[
        list[str] | None, typer.Option(help="Only people who meet this, as in 'age >= 40'. Repeatable.")
    ] = None
    cohort: Annotated[str | None, typer.Option(help="Only the people of this named cohort.")] = None
    workspace: WorkspaceOption = None

    def open(self) -> tuple["Study", "Cohort"]:
        study = open_scope(self.workspace).study(self.name)
        return study, cohort_of(study, self.where, self.cohort)


def cohort_of(study: "Study", where: list[str] | None, name: str | None) -> "Cohort":
    from core.data.cohort import EVERYONE
    from core.data.parsing import parse_criterion
    from core.workspace.cohorts import named_cohort

    start = EVERYONE if name is None else named_cohort(study, name)
    return start.narrowed(parse_criterion(text, study.schema.columns) for text in where or ())
