"""Lists of ids as people paste or save them, held against a study."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from core.data.columns import Role, fold
from core.errors import UserError, listing
from core.importing.joining import near_misses
from core.phrasing import counted
from core.reading.layout import encoding_of, lines_of
from core.workspace.study import Study


@dataclass(frozen=True)
class IdList:
    ids: tuple[str, ...]
    """The unknown ones too, since a later version of the study may hold them."""
    unknown: tuple[str, ...]
    near_misses: int

    @property
    def warning(self) -> str:
        if not self.unknown:
            return ""
        alike = (
            f" Check leading zeros and letter case: without them, {self.near_misses:,} would match."
            if self.near_misses
            else ""
        )
        return f"Not in this study, {counted(len(self.unknown), 'id')}: {listing(self.unknown)}.{alike}"


def text_of(path: Path) -> str:
    if not path.is_file():
        raise UserError(f"There is no file '{path}'.")
    if path.suffix.lower() not in ("", ".txt", ".csv", ".tsv"):
        raise UserError(f"Save '{path.name}' as text, with an id on each line.")
    return "".join(lines_of(path, encoding_of(path, path.name)))


def read_id_list(study: Study, text: str) -> IdList:
    """An id to a line, or several parted by commas, semicolons or spaces. A heading is passed over."""
    rows = study.rows
    lines = [bare for line in text.splitlines() if (bare := line.strip().strip("\ufeff\"'"))]
    if (name := study.schema.name_of(Role.ID)) and lines:
        headings = {fold(name), fold(study.schema.column(name).label), "id"}
        lines = lines[fold(lines[0]) in headings :]
    # An id may itself hold a space, so a line is parted only if it is not one as it stands.
    whole = set(rows.ids[rows.listed(lines)])
    parts = (part for line in lines for part in ([line] if line in whole else re.split(r"[,;\t]", line)))
    ids = [bare for part in parts if (bare := part.strip().strip("\"'"))]
    if not rows.ids.str.contains(" ").any():
        ids = [word for part in ids for word in part.split()]
    if not ids:
        raise UserError("The list holds no ids.")
    known = set(rows.ids[rows.listed(ids)])
    unknown = tuple(dict.fromkeys(given for given in ids if given not in known))
    return IdList(tuple(dict.fromkeys(ids)), unknown, near_misses(pd.Series(unknown, dtype="str"), rows.ids))
