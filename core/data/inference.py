"""What kind of thing a column holds, and what to call it."""

import re

import numpy as np
import pandas as pd

from core.data.categories import as_text, find_levels, read_category
from core.data.columns import Column, Kind, Role
from core.data.dates import looks_like_dates, read_dates
from core.data.numbers import is_text, read_numbers, spellings
from core.errors import UserError, listing
from core.phrasing import counted

MAX_LEVELS = 2_000
MAX_STRAY_WORDS = 5

_ACRONYMS = {word.lower(): word for word in ("BMI", "BP", "HDL", "LDL", "HbA1c", "eGFR", "ID", "GP", "NHS")}
_ID_NAME = re.compile(
    r"(patient|person|subject|participant|member|client|pat|pt|nhs)[ _.]?(id|key|no|nr|num|nbr|number|ref)"
    r"|id|pid|mrn|seqn"
)
_CODE_NAME = re.compile(
    r"(?i:(.*[ _.])?(id|key|nbr|ref|number)|patient|person|subject|unnamed: 0|column 1)"
    r"|.*[a-z](I[Dd]|Key|Number)"
)
_CONTACT_NAME = re.compile(
    r"(.*[ _.])?((tele)?phone|mobile|e-?mail|address|post[ _]?code|zip([ _]?code)?)([ _.]?(no|number|\d))?"
    r"|((patient|first|last|full|given|family|sur|fore)[ _]?)?name"
)


def named_as_id(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name.lower()))


def named_as_contact(name: str) -> bool:
    return bool(_CONTACT_NAME.fullmatch(name.lower()))


def label_for(name: str) -> str:
    """`systolic_bp` becomes `Systolic BP`. A name that somebody took care over is kept."""
    if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", name):
        return name
    first, *rest = name.split("_")
    return " ".join([_ACRONYMS.get(first, first.capitalize()), *(_ACRONYMS.get(word, word) for word in rest)])


def text_column(name: str, cells: pd.Series, role: Role, note: str = "") -> tuple[Column, pd.Series]:
    column = Column(name=name, kind=Kind.TEXT, role=role, label=label_for(name), note=note)
    return column, as_text(cells).astype("str")


def date_column(name: str, cells: pd.Series, role: Role, note: str = "") -> tuple[Column, pd.Series]:
    return Column(name=name, kind=Kind.DATE, role=role, label=label_for(name), note=note), read_dates(
        name, cells
    )


def category_column(name: str, cells: pd.Series, role: Role) -> tuple[Column, pd.Series]:
    cells = as_text(cells)
    levels, ordered = find_levels(cells)
    column = Column(
        name=name, kind=Kind.CATEGORY, role=role, label=label_for(name), levels=levels, ordered=ordered
    )
    return column, read_category(cells, levels)[0]


def infer_column(name: str, cells: pd.Series, decimal: str) -> tuple[Column, pd.Series]:
    """A column that nobody gave a role: a predictor if it can be one, else ignored with the reason."""
    if looks_like_dates(cells):
        try:
            return date_column(name, cells, Role.IGNORED, "A date is not a predictor.")
        except UserError as doubt:
            return text_column(name, cells, Role.IGNORED, str(doubt))

    known, distinct = int(cells.count()), cells.nunique()
    mostly_distinct = distinct > max(20, known / 2)
    if distinct > max(50, known / 20) and _CODE_NAME.fullmatch(name):
        return text_column(
            name, cells, Role.IGNORED, "It looks like an identifier. If it is the person's, give --id."
        )
    typed = _number_column(name, cells, decimal)
    if typed is None:
        if mostly_distinct or distinct > MAX_LEVELS:
            return text_column(
                name, cells, Role.IGNORED, "It holds too many different texts to be a category."
            )
        typed = category_column(name, cells, Role.PREDICTOR)

    column, values = typed
    if values.count() == 0:
        return left_out(column, "It is blank for everyone."), values
    if values.min() == values.max() if column.kind is Kind.NUMBER else len(column.levels) == 1:
        if values.count() == len(values):
            return left_out(column, "It is the same for everyone."), values
    elif column.kind is Kind.NUMBER and len(values) > 20 and (np.diff(values) == 1).all():
        return left_out(column, "It only numbers the rows."), values
    return column, values


def left_out(column: Column, reason: str) -> Column:
    return column.model_copy(update={"role": Role.IGNORED, "note": reason})


def _number_column(name: str, cells: pd.Series, decimal: str) -> tuple[Column, pd.Series] | None:
    if is_text(cells) and (cells.cat.ordered or spellings(cells).str.fullmatch(r"0\d{2,}").any()):
        return None  # leading zeros mark a code
    numbers = read_numbers(cells, decimal)
    notes = []
    if numbers.stray is not None:
        words = cells[numbers.stray].unique()
        distinct = cells.nunique()
        if len(words) > MAX_STRAY_WORDS or distinct - len(words) < 10:
            return None
        notes.append(f"{counted(int(numbers.stray.sum()), 'cell')} read as missing: {listing(words)}.")
    if numbers.bounded:
        # `<30` and `>30` alone are classes, not a measurement with bounds.
        if numbers.bounded == np.isfinite(numbers.values).sum():
            return None
        notes.append(f"{counted(numbers.bounded, 'bounded value')}, such as <5, read as the bound.")
    column = Column(
        name=name, kind=Kind.NUMBER, role=Role.PREDICTOR, label=label_for(name), note=" ".join(notes)
    )
    return column, pd.Series(numbers.values)
