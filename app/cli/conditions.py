"""The command that lists the conditions in a FHIR or OMOP export."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli import files, sources
from app.cli.options import JsonOption, WorkspaceOption
from app.cli.output import report
from core.phrasing import counted


def conditions(
    export: Annotated[Path, typer.Argument(help="A FHIR or OMOP export: a folder, a zip or a file.")],
    search: Annotated[str, typer.Option(help="Only those with these words in their name or code.")] = "",
    day_first: files.DayFirstOption = None,
    encoding: files.EncodingOption = None,
    quotes: files.QuotesOption = None,
    skip_faulty: files.SkipOption = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the conditions in an export, from which to choose an outcome."""
    from core.sources.codes import codes_in

    sources.refuse_url(export)
    reading = files.reading_of(day_first=day_first, encoding=encoding, quotes=quotes, skip_faulty=skip_faulty)
    with sources.staging(export, reading, workspace) as staged:
        facts = staged.facts
        codes = [code for code in codes_in(staged) if code.main and code.mentions(search)]
    listed = [
        {"code": c.code, "system": c.system, "name": c.name, "people": c.people, "also": c.also}
        for c in codes
    ]
    heading = f"{facts.words}, with {counted(len(codes), 'condition')}{' like that' * bool(search)}."
    report(
        facts.model_dump(mode="json", exclude={"stated_periods", "decimal"}) | {"conditions": listed},
        as_json,
        [heading, *facts.notes],
        ("Code", "System", "Name", "People", "Also coded"),
        [(c.code, c.system, c.name, f"{c.people:,}", ", ".join(c.also[:3])) for c in codes],
    )
