"""The `riskmap` command. Commands import what they need when they run, so that help is instant."""

import io
import sys

import typer

from app.cli import analysis, serving, studies
from app.cli.options import WorkspaceOption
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
cli.command("import")(studies.import_file)
cli.command()(studies.examples)
cli.command()(analysis.train)
cli.command()(analysis.score)
cli.command("map")(analysis.draw_map)
cli.command()(analysis.threshold)
cli.command()(analysis.rules)


@cli.callback()
def _before(context: typer.Context, workspace: WorkspaceOption = None) -> None:
    """Lets --workspace stand before the command as well as after it."""
    if workspace is not None and context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"workspace": workspace}}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack the letters of a label
    try:
        cli()
    except UserError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
