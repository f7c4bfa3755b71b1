"""The options that say how a file is read, which the commands that read one share."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from core.errors import Question, UserError

if TYPE_CHECKING:
    from core.reading.options import Reading
    from core.reading.sheet import Sheet


class Mark(StrEnum):
    POINT = "."
    COMMA = ","


Separator = Literal["comma", "semicolon", "tab", "bar", "space"]
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}

SeparatorOption = Annotated[Separator | None, typer.Option(help="What parts the fields of a text file.")]
EncodingOption = Annotated[str | None, typer.Option(help="A text file's encoding, such as cp1250.")]
QuotesOption = Annotated[
    Literal["text", "pairs"] | None, typer.Option(help="Whether quotation marks are text, or enclose cells.")
]
SheetOption = Annotated[
    list[str] | None, typer.Option("--sheet", help="The sheet of a workbook, or the file in a zip.")
]
HeaderOption = Annotated[int | None, typer.Option(min=0, help="The row of column names; 0 if there is none.")]
DecimalOption = Annotated[
    Mark | None, typer.Option(help="The decimal mark, where the file does not settle it.")
]
DayFirstOption = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How to read a date such as 03/04/2026.")
]
SkipOption = Annotated[
    bool, typer.Option("--skip-faulty", help="Leave out lines with too many or few fields.")
]
JoinOption = Annotated[
    list[Path] | None, typer.Option("--join", help="A table to join on the id. Repeatable.")
]
JoinOnOption = Annotated[str | None, typer.Option(help="The id's column in the joined tables.")]
JoinSheetOption = Annotated[
    list[str] | None, typer.Option("--join-sheet", help="The sheet or zipped file of a joined table.")
]

REMEDIES = {
    "sheet": "Give --sheet.",
    "header_row": "Give --header-row.",
    "decimal": "Give the decimal mark with --decimal.",
    "day_first": "Give --day-first or --month-first.",
    "skip_faulty": "To leave out, give --skip-faulty.",
    "quotes": "Give --quotes text if the marks are only text, or --quotes pairs if it is one cell.",
    "encoding": "Give --encoding, such as cp1250.",
    "join_on": "Give --join-on.",
    "id": "Give --id.",
    "index_date": "Give --index-date.",
    "index": "The option is --index.",
    **{f"lab_{part}": f"Give --{part}." for part in ("id", "test", "value")},
    **{f"lab_{part}": f"Give --{part}, or --{part} '' for none." for part in ("time", "unit")},
    "outcome": "Give --outcome.",
    "condition": "`riskmap conditions` lists them; give their codes with --outcome.",
    "positive": "Give --positive.",
    "cuts": "--cut says where, as in --cut 10,25 or --cut median.",
}


def explained(error: UserError) -> str:
    """A question's message, with the option that answers it."""
    return f"{error} {REMEDIES[error.topic]}" if isinstance(error, Question) else str(error)


def reading_of(
    sheet: SheetOption = None,
    header_row: HeaderOption = None,
    decimal: DecimalOption = None,
    day_first: DayFirstOption = None,
    separator: SeparatorOption = None,
    encoding: EncodingOption = None,
    quotes: QuotesOption = None,
    skip_faulty: SkipOption = False,
) -> "Reading":
    from core.reading.options import Reading

    return Reading.model_validate(
        {
            "sheet": sheet or (),
            "header_row": header_row,
            "decimal": decimal,
            "day_first": day_first,
            "separator": SEPARATORS.get(separator or ""),
            "encoding": encoding,
            "quotes": quotes,
            "skip_faulty": skip_faulty,
        }
    )


def refuse_to_overwrite(out: Path | None, *read: Path | None) -> None:
    if out and any(out.resolve().is_relative_to(path.resolve()) for path in read if path):
        raise UserError(
            f"Writing to '{out}' would destroy or spoil what is being scored. Choose another --out."
        )


@dataclass(frozen=True)
class Joins:
    join: JoinOption = None
    join_on: JoinOnOption = None
    join_sheet: JoinSheetOption = None

    @property
    def paths(self) -> list[Path]:
        return self.join or []

    def onto(self, first: "Sheet", person: str | None, reading: "Reading") -> "Sheet":
        from core.importing.joining import join
        from core.reading.files import SUFFIXES_OF_SEVERAL, read_sheet

        for path in self.paths:
            wanted = tuple(self.join_sheet or ()) if path.suffix.lower() in SUFFIXES_OF_SEVERAL else ()
            theirs = reading.model_copy(update={"sheet": wanted, "header_row": None, "separator": None})
            try:
                other = read_sheet(path, theirs)
            except Question as question:
                if question.topic == "sheet":
                    raise UserError(f"{question} Give --join-sheet.") from question
                raise
            first = join(first, person, other, path.name, self.join_on)
        return first
