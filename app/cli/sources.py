"""The one route from a file, a FHIR or OMOP export or a SQL query to a sheet."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli import files
from app.cli.options import open_scope
from app.cli.output import note
from core.errors import UserError

if TYPE_CHECKING:
    from core.analysis.framed import Framed
    from core.importing.choices import Choices
    from core.importing.framing import Framing
    from core.reading.options import Reading
    from core.reading.sheet import Sheet
    from core.sources.staging import Staged
    from core.workspace.study import Study

QueryOption = Annotated[str | None, typer.Option("--query", help="A SELECT, to read in place of a file.")]
DatabaseOption = Annotated[
    str | None,
    typer.Option(
        "--database",
        envvar="RISKMAP_SOURCE_URL",
        show_envvar=True,
        metavar="URL",
        help="The SQLAlchemy URL for --query or a .sql file. The variable keeps a password out of sight.",
    ),
]
IndexOption = Annotated[
    str | None,
    typer.Option("--index-date", help="For a FHIR or OMOP export. Default: the day after its last record."),
]
HorizonOption = Annotated[
    str | None, typer.Option(help="How long an export's people are followed: 90d, 18m, 5y.")
]
LookBackOption = Annotated[
    int | None, typer.Option(min=1, help="Days of an export's results that count. Default: 365.")
]
SummaryOption = Annotated[
    Literal["mean", "latest", "min", "max", "trend"] | None,
    typer.Option(help="What a person's results in an export become. Default: mean."),
]


@dataclass(frozen=True)
class Taken:
    sheet: "Sheet"
    name: str
    """What the study records as its source. It is never a URL or a query, which may hold a password."""
    framed: "Framed | None" = None
    """Of an export."""

    @property
    def day(self) -> date | None:
        return self.framed.flow.framing.index if self.framed else None


@dataclass(frozen=True)
class Source:
    file: Path | None
    query: str | None
    database: str | None
    workspace: Path | None

    def __post_init__(self) -> None:
        refuse_url(self.file)
        if self.file and self.query is not None:
            raise UserError("Give a file or --query, not both.")

    def __bool__(self) -> bool:
        return self.file is not None or self.query is not None

    def take(
        self, reading: "Reading", framing: "Callable[[Staged], Framing]", **export_options: object
    ) -> Taken:
        """`export_options` are refused for any other source, which would ignore them."""
        from core.analysis.framed import frame
        from core.base import unwatched
        from core.reading.files import read_sheet
        from core.sources.exports import is_export

        if not self:
            raise UserError("Give a file, a FHIR or OMOP export, or --query with --database.")
        if self.file and is_export(self.file, self.file.name, reading):
            with staging(self.file, reading, self.workspace) as staged:
                framed = frame(staged, framing(staged), unwatched)
            return Taken(framed.sheet, self.file.resolve().name, framed)
        if self.file and self.file.suffix.lower() != ".sql":
            taken = Taken(read_sheet(self.file, reading), self.file.name)
        else:
            taken = self._queried(reading)
        if stray := [name for name, value in export_options.items() if value is not None]:
            raise UserError(
                f"--{stray[0].replace('_', '-')} is for a FHIR or OMOP export, and this is a table."
            )
        return taken

    def later(
        self,
        study: "Study",
        reading: "Reading",
        index: str | None,
        joins: files.Joins,
    ) -> Taken:
        """For a study that is already there."""
        from core.analysis.framed import later_framing
        from core.data.columns import Role, find_name
        from core.importing.framing import parse_index

        reading = reading.model_copy(update={"doubt_decimal": study.choices.told_decimal})
        when = None if index is None else parse_index(index)
        taken = self.take(reading, lambda staged: later_framing(study, staged, when), index_date=index)
        person = study.schema.name_of(Role.ID)
        person = person and (find_name(person, taken.sheet.names) or person)
        sheet = joins.onto(taken.sheet, person, reading)
        return replace(taken, sheet=sheet, name=", ".join([taken.name, *(path.name for path in joins.paths)]))

    def _queried(self, reading: "Reading") -> Taken:
        from core.sources.sql import query_in, read_query

        if not self.database:
            raise UserError("A query needs the database's URL. Give --database, or set RISKMAP_SOURCE_URL.")
        query = query_in(self.file) if self.file else str(self.query)
        return Taken(
            read_query(self.database, query, reading), self.file.name if self.file else "a SQL query"
        )


def first_framing(
    earlier: "Choices | None", codes: str | None, index: str | None, **given: object
) -> "Framing":
    """Whatever is unsaid is as in the study's last version."""
    from core.errors import Question
    from core.importing.framing import Framing, parse_index

    said = earlier.framing.model_dump(exclude={"columns"}) if earlier and earlier.framing else {}
    said |= {name: value for name, value in given.items() if value is not None}
    if codes:
        said["codes"] = [code.strip() for code in codes.split(",") if code.strip()]
    if index:
        said["index"] = parse_index(index)
    if "codes" not in said:
        raise Question("Choose the outcome from the export's conditions.", "condition", {})
    if not {"index", "horizon"} <= said.keys():
        raise UserError(
            "An export needs an index date and a horizon, as in --index-date 2020-01-01 --horizon 5y."
        )
    return Framing.model_validate(said)


def flow_json(taken: Taken) -> dict[str, object]:
    from core.sources.following import LEFT_OUT, UNLABELLED

    if taken.framed is None:
        return {}
    flow = taken.framed.flow
    groups = {"left_out": LEFT_OUT, "unlabelled": UNLABELLED}
    counts = {name: {str(fate): flow.counts[fate] for fate in fates} for name, fates in groups.items()}
    return {"index_date": str(flow.framing.index), "horizon": flow.framing.horizon, **counts}


@contextmanager
def staging(path: Path, reading: "Reading", workspace: Path | None) -> Iterator["Staged"]:
    """Within the workspace, since it holds patients."""
    from core.base import unwatched
    from core.sources.exports import stage
    from core.workspace.records import today

    with open_scope(workspace, create=True).workspace.draft() as folder:
        if path.exists():
            note(f"Reading {path.resolve().name}")
        yield stage(path, path.resolve().name, reading, folder / "export", today(), unwatched)


def refuse_url(file: Path | None) -> None:
    """A message about a missing file would quote it, password and all."""
    if file and re.match(r"[\w+]{2,}:[/\\]", str(file)):
        raise UserError("That is a URL, not a file. Give a database's URL with --database, and --query.")
