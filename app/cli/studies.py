"""Commands that add studies to a workspace."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import DecimalOption, JsonOption, WorkspaceOption, open_scope, workspace_folder
from app.cli.output import note, progress, report
from core.errors import UserError, listing
from core.phrasing import counted, people

if TYPE_CHECKING:
    from core.analysis.overview import Overview
    from core.data.schema import Schema

Names = list[str] | None


def import_file(
    file: Annotated[Path, typer.Argument(help="A CSV, TSV or Parquet file.")],
    study: Annotated[str, typer.Option(help="The study's name. An existing study gets a new version.")],
    outcome: Annotated[str, typer.Option(help="The column that says who is a case. Blank is unknown.")],
    positive: Annotated[Names, typer.Option(help="The outcome's values that are cases, as A,B.")] = None,
    id_column: Annotated[
        str | None, typer.Option("--id", help="The column that identifies a person.")
    ] = None,
    ignore: Annotated[Names, typer.Option(help="Columns to keep out of the model, as A,B.")] = None,
    keep: Annotated[
        Names, typer.Option(help="Columns to predict from although they look like leaks.")
    ] = None,
    contact: Annotated[Names, typer.Option(help="Columns of contact details, as A,B.")] = None,
    practice: Annotated[str | None, typer.Option(help="The column that names a person's practice.")] = None,
    index_date: Annotated[str | None, typer.Option(help="The date that orders a person's rows.")] = None,
    order: Annotated[Names, typer.Option(help="A category's order, as 'stage=I,II,III'. Repeatable.")] = None,
    eligible: Annotated[Names, typer.Option(help="A condition that people must meet. Repeatable.")] = None,
    call_negatives: Annotated[
        bool | None,
        typer.Option(
            "--call-negatives/--no-call-negatives",
            help="Whether a negative only means 'not diagnosed'. Default: yes if every outcome is filled in.",
        ),
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Keep none of the last version's options.")] = False,
    decimal: DecimalOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store a table of patients as a study."""
    from core.analysis.overview import overview
    from core.data.choices import Choices
    from core.data.columns import Role
    from core.data.importing import build_table
    from core.data.reading import read_sheet
    from core.workspace.folder import Workspace
    from core.workspace.scope import check_name

    check_name(study)
    sheet = read_sheet(file)
    names = list(sheet.cells.columns)
    several = ((ignore, Role.IGNORED), (keep, Role.PREDICTOR), (contact, Role.CONTACT))
    single = ((id_column, Role.ID), (practice, Role.PRACTICE), (index_date, Role.INDEX_DATE))
    outcome_values = sheet.cells[outcome].unique().tolist() if outcome in names else []
    choices = Choices(
        outcome=outcome,
        positive=_split(positive, outcome_values),
        roles=(
            *((name, role) for given, role in several for name in _split(given, names)),
            *((name, role) for name, role in single if name is not None),
        ),
        orders=tuple(map(_order, order or ())),
        eligibility=tuple(eligible or ()),
        negatives_callable=call_negatives,
        decimal=decimal,
    )
    if not fresh and Workspace.exists(workspace_folder(workspace)):
        earlier = open_scope(workspace).last_choices(study)
        if earlier and (followed := choices.following(earlier, names)) != choices:
            choices = followed
            note("Options that you left out are as in the last version. --fresh starts without them.")
    table = build_table(sheet, choices)
    stored = open_scope(workspace, create=True).add_version(study, table, source=file.name, choices=choices)

    held = overview(stored)
    report(
        {
            "study": study,
            "version": stored.version.number,
            "rows": held.rows,
            "labelled": held.labelled_rows,
            "positives": held.case_rows,
            "people": held.people,
            "ineligible": held.ineligible,
            "columns": [
                {
                    **entry.column.model_dump(include={"name", "kind", "role", "note"}),
                    "missing": entry.missing,
                }
                for entry in held.columns
            ],
        },
        as_json,
        [
            f"'{study}', version {stored.version.number}: {counted(held.rows, 'row')}, "
            f"{people(held.people)} eligible.",
            f"{counted(held.cases, 'case')} among the {held.labelled:,} with a known outcome.",
            *_assumptions(stored.schema, held),
        ],
        ("Column", "Kind", "Role", "Missing", "Note"),
        [
            (e.column.name, e.column.kind, e.column.role, f"{e.missing:,}", e.column.note)
            for e in held.columns
        ],
    )


def examples(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """Add the two bundled NHANES studies to the workspace."""
    from core.demo.studies import EXAMPLES, add_examples

    add_examples(open_scope(workspace, create=True), progress)
    names = [example.name for example in EXAMPLES]
    report({"studies": names}, as_json, [f"Ready: {', '.join(names)}."])


def _assumptions(schema: "Schema", held: "Overview") -> list[str]:
    from core.data.columns import Role

    outcome, date = schema.outcome, schema.name_of(Role.INDEX_DATE)
    others = [level for level in schema.outcome_column.levels if level not in outcome.positive]
    whom = (
        "all but the cases" if outcome.negatives_callable else "those with no outcome; see --call-negatives"
    )
    lines = [
        f"Cases have {listing(outcome.positive)}; non-cases have {listing(others)}.",
        f"{people(held.callable)} can be called: {whom}.",
    ]
    if not schema.having(Role.ID):
        lines.append("There is no id column, so each row is a person. If people repeat, give --id.")
    if held.earlier_rows:
        which = f"latest by '{date}'" if date else "last in the file; see --index-date"
        lines.append(f"Some people have several rows. Their risk comes from the {which}.")
    return lines


def _split(given: Names, whole: Collection[object]) -> tuple[str, ...]:
    """`A,B` is two names, unless it is one of `whole` as it stands."""
    parts = (part for text in given or () for part in ([text] if text in whole else text.split(",")))
    return tuple(part.strip() for part in parts if part.strip())


def _order(text: str) -> tuple[str, tuple[str, ...]]:
    name, equals, levels = text.partition("=")
    if not equals:
        raise UserError(f"Cannot read the order '{text}'. Write it like 'stage=I,II,III'.")
    return name.strip(), _split([levels], ())
