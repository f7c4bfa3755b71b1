"""What the user says about how one file is read."""

from collections.abc import Sequence
from typing import Literal

from pydantic import NonNegativeInt, field_validator

from core.base import Frozen
from core.data.columns import find_name
from core.errors import Question, UserError, listing


class Reading(Frozen):
    """Each is worked out from the file when left unsaid, or asked for as a `Question` of the same name."""

    sheet: tuple[str, ...] = ()
    """The chosen sheet of a workbook, file of an archive, or both."""
    header_row: NonNegativeInt | None = None
    """Counted from 1; 0 where the file has no column names."""
    decimal: Literal[".", ","] | None = None
    doubt_decimal: bool = False
    """Ask rather than assume a point, as for a study whose last file needed telling."""
    day_first: bool | None = None
    separator: Literal[",", ";", "\t", "|", " "] | None = None
    encoding: str | None = None
    quotes: Literal["text", "pairs"] | None = None
    """Whether quotation marks are ordinary text, or can be trusted to enclose cells."""
    skip_faulty: bool = False
    join_on: str | None = None
    """In a second table, the column that holds the id."""

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "ascii")
        except LookupError:
            raise UserError(f"There is no text encoding '{encoding}'. Give one such as cp1250.") from None
        return encoding

    @property
    def answers(self) -> dict[str, object]:
        return self.model_dump(exclude_defaults=True, exclude={"doubt_decimal"})

    def answered(self, topic: str, answer: object) -> "Reading":
        value = (*self.sheet, answer) if topic == "sheet" else answer
        return Reading.model_validate(self.model_dump() | {topic: value})

    def choose(self, file: str, tables: Sequence[str]) -> str:
        """Which of a file's tables to read."""
        if chosen := next(filter(None, (find_name(name, tables) for name in reversed(self.sheet))), None):
            return chosen
        if not tables:
            raise UserError(f"'{file}' holds no table. It needs a header and at least two columns.")
        if len(tables) > 1:
            raise Question(
                f"'{file}' holds several tables: {listing(tables)}. Which is to be read?",
                "sheet",
                {name: name for name in tables},
            )
        return tables[0]


AS_FOUND = Reading()
