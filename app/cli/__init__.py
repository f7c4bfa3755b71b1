"""The `riskmap` command. Commands import what they need when they run, so that help is instant."""

import io
import re
import sys

import typer

from app.cli import (
    analysis,
    backups,
    calls,
    cohorts,
    conditions,
    importing,
    labs,
    maps,
    models,
    patient,
    patterns,
    policy,
    refreshing,
    rules,
    serving,
    studies,
    threshold,
    users,
)
from app.cli.files import explained
from app.cli.options import WorkspaceOption
from app.cli.output import note
from core.errors import UserError

cli = typer.Typer(
    help="Population risk screening: who is at risk, why, and where to draw the line.",
    no_args_is_help=True,
    add_completion=False,
    # A rich traceback can show local variables, and those may be patients.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
cli.command()(serving.demo)
cli.command()(serving.serve)
cli.command("import")(importing.import_file)
cli.command()(conditions.conditions)
cli.command()(studies.examples)
cli.command()(studies.studies)
cli.command()(studies.rename)
cli.command()(studies.export)
cli.command()(studies.delete)
cli.command()(cohorts.cohort)
cli.command()(cohorts.partitions)
cli.command()(cohorts.compare)
cli.command()(analysis.train)
cli.command()(analysis.score)
cli.command("map")(maps.draw_map)
cli.command()(patient.patient)
cli.command()(threshold.threshold)
cli.command()(policy.adopt)
cli.command()(policy.policy)
cli.command()(calls.calls)
cli.command()(calls.mark)
cli.command()(calls.place)
cli.command()(refreshing.refresh)
cli.command()(refreshing.validate)
cli.command("report")(policy.write_report)
cli.command()(policy.export_model)
cli.command()(policy.import_model)
cli.command()(models.models)
cli.command()(models.variants)
cli.command()(models.tree)
cli.command()(rules.rules)
cli.command()(patterns.patterns)
cli.command()(labs.labs)
cli.command()(labs.panels)
cli.command()(backups.backup)
cli.command()(backups.restore)
cli.add_typer(users.users, name="users")
cli.command()(users.audit)


@cli.callback()
def _before(context: typer.Context, workspace: WorkspaceOption = None) -> None:
    """Lets --workspace stand before the command as well as after it."""
    if workspace is not None and context.invoked_subcommand:
        given = {"workspace": workspace}
        of_users = dict.fromkeys(("list", "add", "change", "password", "remove"), given)
        context.default_map = {context.invoked_subcommand: given, "users": of_users}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack the letters of a label
    try:
        cli()
    except UserError as error:
        # A database's URL that was typed in the wrong place may be quoted.
        note(re.sub(r"(://[^\s:/@]*:)(?!password@)\S+@", r"\1***@", f"Error: {explained(error)}"))
        sys.exit(1)
