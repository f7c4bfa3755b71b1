"""What the commands that search, for rules and for patterns, share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core.errors import UserError

if TYPE_CHECKING:
    from core.data.schema import Schema

NOTE_SECONDS = 2

UseOption = Annotated[
    list[str] | None, typer.Option(help="Only these variables, as A,B. Default: the predictors.")
]
WithoutOption = Annotated[list[str] | None, typer.Option(help="Leave out these variables, as A,B.")]
OutOption = Annotated[Path | None, typer.Option(help="A CSV file for the list.")]


def variables_of(schema: "Schema", use: list[str] | None, without: list[str] | None) -> tuple[str, ...]:
    from app.cli.columns import split
    from core.analysis.variables import chosen_variables

    def named(given: list[str] | None) -> list[str]:
        return [schema.column(name).name for name in split(given, [c.name for c in schema.columns])]

    left_out = named(without)
    kept = tuple(c.name for c in chosen_variables(schema, named(use)) if c.name not in left_out)
    if not kept:
        raise UserError("No variable is left to search.")
    return kept if use or without else ()
