"""Commands that build, part and compare cohorts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.groups import with_options
from app.cli.options import JsonOption, Whom, cohort_of, open_scope
from app.cli.output import note, report
from core import phrasing
from core.errors import UserError

if TYPE_CHECKING:
    from core.data.cohort import IdUse

IdFile = Path | None


@with_options(whom=Whom)
def cohort(
    whom: Whom,
    only: Annotated[IdFile, typer.Option(help="A text file of ids: keep only these people.")] = None,
    include: Annotated[IdFile, typer.Option(help="A text file of ids: add these people.")] = None,
    exclude: Annotated[IdFile, typer.Option(help="A text file of ids: leave these people out.")] = None,
    widen: Annotated[int | None, typer.Option(min=1, help="Add this many similar people.")] = None,
    save: Annotated[str | None, typer.Option(help="Keep the cohort under this name.")] = None,
    forget: Annotated[str | None, typer.Option(help="Remove this cohort's name.")] = None,
    as_study: Annotated[str | None, typer.Option(help="Copy its people to a new study of this name.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show how many people each step of a cohort removes, and list the named cohorts."""
    from core.analysis.extracts import study_of_cohort
    from core.analysis.id_lists import read_id_list, text_of
    from core.analysis.selection import flow, widened
    from core.workspace.cohorts import name_cohort, named_cohorts, unname_cohort

    study, chosen = whom.open()
    unknown: list[str] = []
    lists: dict[IdUse, IdFile] = {"only": only, "included": include, "excluded": exclude}
    for use, path in lists.items():
        if path is not None:
            listed = read_id_list(study, text_of(path))
            chosen = chosen.with_ids(use, listed.ids)
            unknown += listed.unknown
            if listed.warning:
                note(listed.warning)
    if widen is not None:
        chosen = widened(study, chosen, widen)
    if forget is not None:
        unname_cohort(study, forget)
    if save is not None:
        name_cohort(study, save, chosen)
    if as_study is not None:
        study_of_cohort(open_scope(whom.workspace), study, chosen, as_study)

    found, named = flow(study, chosen), list(named_cohorts(study))
    report(
        {
            **found.end.model_dump(),
            "steps": [{"step": s.text, "removed": s.removed, **s.left.model_dump()} for s in found.stages],
            "unknown_ids": unknown,
            "named": named,
        },
        as_json,
        [
            f"{phrasing.people(found.end.people)} of {found.everyone.people:,}.",
            *([f"Named cohorts: {', '.join(named)}."] if named else []),
            *([f"They are now the study '{as_study}' too."] if as_study else []),
        ],
        ("Step", "Change", "People", "Cases"),
        [(s.text, f"{-s.removed:+,}", f"{s.left.people:,}", f"{s.left.cases:,}") for s in found.stages],
    )


@with_options(whom=Whom)
def partitions(whom: Whom, as_json: JsonOption = False) -> None:
    """Suggest ways to part a cohort into groups that differ in their outcome, best first."""
    from core.analysis import partitions as analysis

    study, chosen = whom.open()
    found, levels = analysis.partitions(study, chosen), study.schema.outcome_column.levels
    report(
        {
            "classes": levels,
            "partitions": [p.model_dump() | {"column": p.column.name} for p in found.ranked],
        },
        as_json,
        [f"By how much they narrow the spread of {found.target}." if found.ranked else analysis.TOO_FEW],
        ("Part", "Narrows by", "People", *levels),
        [
            (
                part.condition.describe(study.schema.columns),
                "" if rank else phrasing.percent(partition.gain),
                f"{part.people:,}",
                *(f"{count:,}" for count in part.classes),
            )
            for partition in found.ranked
            for rank, part in enumerate(partition.parts)
        ],
    )


@with_options(whom=Whom)
def compare(
    whom: Whom,
    versus: Annotated[list[str] | None, typer.Option(help="A condition of the second cohort.")] = None,
    versus_cohort: Annotated[str | None, typer.Option(help="The second cohort's name.")] = None,
    out: Annotated[Path | None, typer.Option(help="A CSV file for the table.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Set two cohorts side by side in a Table 1. With no second cohort, it is everyone else."""
    from core.analysis import comparison
    from core.analysis.table_one import table_one
    from core.data.exporting import write_table

    if not (whom.where or whom.cohort):
        raise UserError("Say whom to compare, with --where or --cohort.")
    study, first = whom.open()
    second = cohort_of(study, versus, versus_cohort) if versus or versus_cohort else None
    found = comparison.compare(study, first, second)
    table = table_one(found, ("First", "The rest" if second is None else "Second"))
    if out is not None:
        write_table(table, out)
    report(
        {
            **found.model_dump(include={"groups", "shared"}),
            "rows": [row.model_dump() | {"column": row.column.name} for row in found.rows],
        },
        as_json,
        [f"{phrasing.people(found.shared)} are in both."] if found.shared else [],
        list(table.columns),
        table.to_numpy().tolist(),
    )
