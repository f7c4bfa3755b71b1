"""Which column of a long table is the patient, the test, the value, the time and the unit."""

from collections.abc import Iterable, Sequence

from core.data import names
from core.data.columns import require_name
from core.errors import Question, UserError, listing
from core.labs.options import OPTIONAL, PARTS, Parts
from core.reading.blocks import LongTable
from core.reading.cells import Text
from core.reading.dates import looks_like_dates
from core.reading.sheet import Field
from core.reading.units import UNIT

NAMED = {
    "id": [f"{names.ID}|patient|person|subject|record ?id"],
    "test": [
        r"(lab )?(test|analyte|parameter|component|observation)( name)?|label|description",
        r"(test|item|loinc) ?(id|code)|code|loinc",
    ],
    # Where there are both, the one for text may be blanked out to hide who it is.
    "value": [r"(value|result) ?(num|numeric|as number)", r"(test |lab |result )?(value|result)"],
    "time": [
        r"(result|sample|specimen|collection|collected|test|chart)? ?(date ?time|time(stamp)?|date)"
        r"|collected( at)?|hours?|days?|minutes?"
    ],
    "unit": [r"(value ?|result )?(units?|uom)( of measure(ment)?| source value)?"],
}
"""Patterns for a part's column, the surest first."""


def guess_parts(table: LongTable, given: Parts) -> Parts:
    """With those filled in that the columns' names, or else their cells, leave no doubt of."""
    columns = table.names
    found = {part: name and require_name(name, columns) for part, name in given if name is not None}
    for part in PARTS:
        if part not in found and len(fitting := _fitting(part, columns, found.values())) == 1:
            found[part] = fitting[0]
    # While any column is left over it may be the time, and passing that over would let in later results.
    if not (left := [name for name in columns if name not in found.values()]):
        return Parts(**dict.fromkeys(OPTIONAL, "") | found)
    time = found.get("time") if given.time is None else None
    first = next(table.blocks([*left, *filter(None, [time])])).fields
    units = _fitting("unit", columns, found.values()) or [name for name in left if _holds_units(first[name])]
    if len(units) < 2:
        found.setdefault("unit", "".join(units))
    # Beside a column of dates, times that are no dates may only be those of the day.
    if time and not _holds_dates(first[time]) and any(_holds_dates(first[name]) for name in left):
        del found["time"]
    elif set(columns) <= set(found.values()):
        found.setdefault("time", "")
    return Parts(**found)


def find_parts(table: LongTable, given: Parts) -> Parts:
    found = dict(guess_parts(table, given))
    for part, name in found.items():
        if name is None and (free := [column for column in table.names if column not in found.values()]):
            raise Question(
                f"Which column holds the {PARTS[part].lower()}: {listing(free)}?", f"lab_{part}", {}
            )
    if not all(found[part] for part in PARTS if part not in OPTIONAL):
        raise UserError("A table of results needs columns for the patient, the test and the value.")
    if len(used := [name for name in found.values() if name]) > len(set(used)):
        raise UserError("One column is given for two parts. Choose another for one of them.")
    return Parts(**{part: found[part] or "" for part in PARTS})


def _fitting(part: str, columns: Sequence[str], taken: Iterable[str | None]) -> list[str]:
    free = [name for name in columns if name not in set(taken)]
    return next(filter(None, ([n for n in free if names.says(n, pattern)] for pattern in NAMED[part])), [])


def _holds_units(field: Field) -> bool:
    """One letter is more often a flag or a sex than a metre."""
    if not isinstance(text := field.cells, Text):
        return False
    are_units = (text.spellings.str.fullmatch(UNIT) & (text.spellings.str.len() > 3)).to_numpy()
    return bool(4 * text.counts[are_units].sum() > text.counts.sum())


def _holds_dates(field: Field) -> bool:
    return looks_like_dates(field.name, field.cells)
