"""Commands that manage accounts and read the audit trail. Whoever can run them owns the workspace."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import JsonOption, WorkspaceOption, exporting, open_scope
from app.cli.output import note, report
from core.errors import listing
from core.phrasing import counted

if TYPE_CHECKING:
    from core.workspace.scope import Scope

users = typer.Typer(
    help="List, add, change and remove accounts.", no_args_is_help=True, rich_markup_mode=None
)

NameArgument = Annotated[
    str, typer.Argument(help="The account's name; for single sign-on, its email address.")
]
RoleOption = Annotated[
    Literal["clinician", "officer", "admin"], typer.Option(help="What they may see and do.")
]
PracticeOption = Annotated[
    list[str] | None, typer.Option("--practice", help="A clinician's practice. Repeatable. Default: all.")
]
SsoOption = Annotated[bool, typer.Option("--sso", help="They use single sign-on, and have no password.")]
SHOWN = 50


@users.command("list")
def list_users(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List the accounts."""
    from core.workspace import accounts

    found = accounts.accounts(open_scope(workspace))
    listed = [
        {"name": a.name, "role": a.role, "practices": a.practices, "sso": a.password_hash is None}
        for a in found
    ]
    report({"accounts": listed}, as_json, list(map(accounts.described, found)) or ["There is no account."])


@users.command()
def add(
    name: NameArgument,
    role: RoleOption,
    practices: PracticeOption = None,
    sso: SsoOption = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add an account. It asks for the password, or reads it from a pipe."""
    from core.workspace import accounts

    scope = open_scope(workspace, create=True)
    accounts.add(scope, name, accounts.Role(role), practices or (), None if sso else _password())
    _check(scope, practices)
    report({"name": accounts.normal(name)}, as_json, [f"Added '{accounts.normal(name)}'."])


@users.command()
def change(
    name: NameArgument,
    role: RoleOption,
    practices: PracticeOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give an account its role and practices anew."""
    from core.workspace import accounts

    accounts.change(scope := open_scope(workspace), name, accounts.Role(role), practices or ())
    _check(scope, practices)
    report(
        {"name": name},
        as_json,
        [f"Changed '{name}': {role}, of {listing(practices or ()) or 'all practices'}."],
    )


@users.command()
def password(
    name: NameArgument, sso: SsoOption = False, workspace: WorkspaceOption = None, as_json: JsonOption = False
) -> None:
    """Set a password, which also signs the account out everywhere and lifts any throttling."""
    from core.workspace import accounts

    accounts.set_password(open_scope(workspace), name, None if sso else _password())
    report({"name": name}, as_json, [f"Set how '{name}' signs in."])


@users.command()
def remove(name: NameArgument, workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """Remove an account. What it did stays in the audit trail."""
    from core.workspace import accounts

    accounts.remove(open_scope(workspace), name)
    report({"removed": name}, as_json, [f"Removed '{name}'."])


def audit(
    search: Annotated[str, typer.Argument(help="An account, an action, a study or a patient's id.")] = "",
    out: Annotated[Path | None, typer.Option(help=f"Write it all. Default: show the latest {SHOWN}.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read the audit trail."""
    from core.data.exporting import write_table
    from core.workspace import audit as trails

    scope = open_scope(workspace)
    found = trails.trail(scope.workspace, scope.actor, search, None if out else SHOWN)
    if out:
        exporting(scope, "audit trail", out)
        write_table(found, out)
        report(
            {"rows": len(found), "out": str(out)},
            as_json,
            [f"Wrote {counted(len(found), 'record')} to {out}."],
        )
    else:
        header = [name.capitalize() for name in found.columns]
        report({"records": found.to_dict("records")}, as_json, [], header, found.to_numpy().tolist())


def _password() -> str:
    """Never an option, which other users of the computer could read."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def _check(scope: "Scope", practices: list[str] | None) -> None:
    from core.data.columns import fold
    from core.workspace.accounts import known_practices

    known = set(map(fold, known_practices(scope)))
    if unknown := [name for name in practices or () if fold(name) not in known]:
        note(f"No study has {listing(unknown)} yet, so they will see nobody there.")
