"""Results to standard output; progress and notes to standard error."""

import json
from collections.abc import Iterable, Mapping, Sequence

import typer


def progress(_share: float, message: str) -> None:
    note(message)


def note(message: str) -> None:
    typer.echo(_printable(message), err=True)


def report(
    result: Mapping[str, object],
    as_json: bool,
    lines: Iterable[str],
    header: Sequence[str] = (),
    rows: Sequence[Sequence[str]] = (),
) -> None:
    """The result as JSON, or else the lines and the table for a person to read."""
    if as_json:
        typer.echo(json.dumps(result, allow_nan=False))
        return
    for line in lines:
        typer.echo(_printable(line))
    if rows:
        from rich import box
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        table = Table(
            *(Column(title, overflow="fold") for title in header), box=box.SIMPLE_HEAD, pad_edge=False
        )
        for row in rows:
            table.add_row(*(Text(_printable(cell)) for cell in row))
        console = Console()
        (console if console.is_terminal else Console(width=200)).print(table)


def _printable(text: str) -> str:
    """A column's name must not be able to steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
