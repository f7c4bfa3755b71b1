"""Commands for lab results and the panels that they come in."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli import files
from app.cli.groups import with_options
from app.cli.options import (
    JsonOption,
    SchedulerOption,
    StudyArgument,
    Whom,
    WorkspaceOption,
    finite,
    open_scope,
)
from app.cli.output import note, progress, report
from core import phrasing
from core.errors import UserError

if TYPE_CHECKING:
    from core.reading.options import Reading

Name = str | None


@with_options(reading=files.reading_of)
def labs(
    name: StudyArgument,
    file: Annotated[Path, typer.Argument(help="A table with a row for each result.")],
    id_column: Annotated[Name, typer.Option("--id", help="The column of patients' ids.")] = None,
    test: Annotated[Name, typer.Option(help="The column that names the test.")] = None,
    value: Annotated[Name, typer.Option(help="The column of results.")] = None,
    when: Annotated[Name, typer.Option("--time", help="The column of times; '' if there is none.")] = None,
    unit: Annotated[Name, typer.Option(help="The column of units; '' if there is none.")] = None,
    index: Annotated[
        Name,
        typer.Option(
            help="Up to when results count: a date column of the study, a date, or a cut-off such as 48h."
        ),
    ] = None,
    look_back: Annotated[float, typer.Option(min=0.001, max=50_000, callback=finite, help="In days.")] = 365,
    summary: Annotated[
        Literal["mean", "latest", "min", "max", "trend"],
        typer.Option(help="How a person's results become one."),
    ] = "mean",
    keep_codes: Annotated[
        bool, typer.Option("--keep-codes", help="Never take -1 or 999 for missing.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    *,
    reading: "Reading",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a long table of lab results to a study, as a column for each test."""
    from core.analysis.labs.adding import KEPT, add, prepare
    from core.base import unwatched
    from core.labs.options import LabOptions, Parts, Window

    scope = open_scope(workspace)
    study = scope.study(name)
    options = LabOptions(
        parts=Parts(id=id_column, test=test, value=value, time=when, unit=unit),
        window=Window(index=index, look_back=look_back, summary=summary, keep_codes=keep_codes),
    )
    with study.workspace.draft() as folder:
        addition = prepare(study, file, file.name, reading, options, folder, unwatched)
    tally, read = addition.summed.tally, addition.read
    newer, made = (None, [None] * len(tally.tests)) if dry_run else add(scope, study, addition)
    columns = [newer.schema.column(found.column) if found and newer else None for found in made]
    tests = [
        summed.model_dump()
        | ({"column": column.name, "role": column.role, "note": column.note} if column else {})
        for summed, column in zip(tally.tests, columns, strict=True)
    ]
    used = ", ".join(f"{part} '{column}'" for part, column in read.parts if column)
    kept = [line for line in newer.version.notes.splitlines()[-1:] if line.startswith(KEPT)] if newer else []
    notes = [*addition.notes, *kept]
    stored = f"They are in version {newer.version.number} of '{name}'." if newer else "Nothing is stored."
    report(
        {
            **tally.model_dump(),
            **read.model_dump(include={"parts", "rows", "not_numbers", "blank", "bounded"}),
            "tests": tests,
            "version": newer and newer.version.number,
            "notes": notes,
        },
        as_json,
        [f"{addition.sentence} {stored}", f"The columns are read as: {used}.", *notes],
        ("Test", "Unit", "Results", "People", "Note"),
        [(t["name"], t["unit"], f"{t['results']:,}", f"{t['people']:,}", t.get("note", "")) for t in tests],
    )


@with_options(whom=Whom)
def panels(
    whom: Whom,
    tests: Annotated[list[str] | None, typer.Option(help="The columns that are tests, as A,B.")] = None,
    min_support: Annotated[
        float,
        typer.Option(min=0.0001, max=1, callback=finite, help="The least share of people who have a group."),
    ] = 0.05,
    depth: Annotated[int | None, typer.Option(min=1, max=10, help="Of the trees. Default: tuned.")] = None,
    _scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the groups of tests that people have, and train and measure a model for each."""
    from app.cli.columns import split
    from core.analysis.labs.groups import Query, holdings
    from core.analysis.labs.panels import measure
    from core.analysis.labs.tests import lab_tests
    from core.data.columns import Role

    study, cohort = whom.open()
    chosen = lab_tests(study, split(tests, [column.name for column in study.schema.columns]))
    if not chosen:
        raise UserError(
            "No column is known to be a lab test. Name some with --tests, or add results with `riskmap labs`."
        )
    for column in (study.schema.column(test.column) for test in chosen):
        if column.role is Role.IGNORED:
            note(f"'{column.name}' is left out of the study, and may flatter its groups. {column.note}")
    query = Query.of(
        study, (test.column for test in chosen), cohort=cohort, min_support=min_support, depth=depth
    )
    start = time.perf_counter()
    found = measure(study, query, progress)
    seconds, held = time.perf_counter() - start, holdings(study, query)
    found.sort(key=lambda panel: -panel.auroc.value if panel.auroc else 0)
    report(
        {
            "tests": [test.model_dump(exclude={"used"}) for test in chosen],
            "groups": [
                panel.model_dump(exclude={"cases"})
                | {
                    "auroc": panel.auroc and panel.auroc.value,
                    "auroc_interval": panel.auroc and panel.auroc.interval,
                    "labelled": panel.cases.total,
                    "cases": panel.cases.count,
                    "prevalence": panel.cases.value,
                }
                for panel in found
            ],
            "complete": held.listed[1],
            "seconds": seconds,
        },
        as_json,
        [
            held.sentence,
            "Groups are measured on different people, so their AUROCs cannot be compared closely.",
        ],
        ("Tests", "People", "Cases", "AUROC"),
        [
            (
                ", ".join(p.tests),
                f"{p.patients:,}",
                phrasing.percent(p.cases.value),
                p.remark or phrasing.estimate(p.auroc, 3),
            )
            for p in found
        ],
    )
