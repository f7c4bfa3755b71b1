"""Commands that list, add, rename, export and delete studies."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.groups import with_options
from app.cli.options import JsonOption, StudyArgument, Whom, WorkspaceOption, exporting, open_scope
from app.cli.output import progress, report
from core.errors import UserError
from core.phrasing import counted


def studies(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List the workspace's studies."""
    scope = open_scope(workspace)
    listed = [
        {
            "name": study.record.name,
            "title": study.record.title,
            "version": study.version.number,
            "rows": study.version.rows,
            "outcome": study.schema.outcome.column,
            "source": study.version.source,
            "imported": study.version.created.date().isoformat(),
        }
        for study in (scope.study(record.name) for record in scope.studies())
    ]
    shown = ("name", "version", "rows", "outcome", "source", "imported")
    report(
        {"studies": listed},
        as_json,
        [f"{counted(len(listed), 'study', 'studies')}."],
        [key.capitalize() for key in shown],
        [[str(entry[key]) for key in shown] for entry in listed],
    )


def examples(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """Add the bundled studies to the workspace."""
    from core.demo.studies import EXAMPLES, train_examples

    train_examples(open_scope(workspace, create=True), progress)
    names = [example.name for example in EXAMPLES]
    report({"studies": names}, as_json, [f"Ready: {', '.join(names)}."])


def rename(
    name: StudyArgument,
    new_name: Annotated[str, typer.Argument(help="Its new name.")],
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rename a study."""
    open_scope(workspace).rename(name, new_name)
    report({"study": new_name}, as_json, [f"'{name}' is now '{new_name}'."])


@with_options(whom=Whom)
def export(
    whom: Whom,
    out: Annotated[Path, typer.Option(help="The file to write, as .csv, .xlsx or .parquet.")],
    as_json: JsonOption = False,
) -> None:
    """Write a study's rows as they are stored, cleaned and with their constructed columns."""
    from core.analysis.extracts import rows_of
    from core.data.exporting import write_table

    study, cohort = whom.open()
    rows = rows_of(study, cohort)
    exporting(study, "rows", out)
    write_table(rows, out)
    report({"rows": len(rows), "out": str(out)}, as_json, [f"Wrote {counted(len(rows), 'row')} to {out}."])


def delete(
    name: StudyArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Confirms it, since it cannot be undone.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete a study with its versions, models, policies, calls, cohorts and cached results."""
    scope = open_scope(workspace)
    versions = counted(len(scope.study(name).versions()), "version")
    if not yes:
        raise UserError(f"This would delete '{name}' and its {versions} for good. Add --yes to go ahead.")
    scope.delete(name)
    report({"deleted": name}, as_json, [f"Deleted '{name}' and its {versions}."])
