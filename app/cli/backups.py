"""Commands that copy the whole workspace to a file and back."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import JsonOption, WorkspaceOption, exporting, open_scope, workspace_folder
from app.cli.output import report
from core.phrasing import counted


def backup(
    out: Annotated[Path, typer.Option(help="The .zip file to write. It holds patient data, unencrypted.")],
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Copy the workspace to one file. Riskmap may be running."""
    from core.workspace.backup import back_up

    exporting(scope := open_scope(workspace), "backup", out)
    count = back_up(scope.workspace, out)
    report({"files": count, "out": str(out)}, as_json, [f"Wrote {counted(count, 'file')} to {out}."])


def restore(
    file: Annotated[Path, typer.Argument(help="What backup wrote.")],
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a workspace from a backup, in a folder that is new or empty."""
    from core.workspace import backup as backups
    from core.workspace.scope import Scope

    restored = backups.restore(file, workspace_folder(workspace))
    names = [record.name for record in Scope(restored).studies()]
    report(
        {"studies": names},
        as_json,
        [f"Restored {counted(len(names), 'study', 'studies')} to {restored.root}."],
    )
