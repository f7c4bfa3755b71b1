"""What a file's columns say about each other: how numbers and dates are written, units, paired pressures."""

from dataclasses import replace

from core.data import names
from core.errors import Question
from core.reading.cells import Text
from core.reading.dates import day_orders
from core.reading.numbers import decimal_marks, two_way_number, written
from core.reading.options import Reading
from core.reading.sheet import Field, Sheet, unused_name
from core.reading.units import unit_columns

_PAIR = r"^(\d{2,3}) ?/ ?(\d{2,3})(?: ?mm ?[Hh]g)?$"


def with_conventions(sheet: Sheet, reading: Reading) -> Sheet:
    texts = {name: f.cells for name, f in sheet.fields.items() if isinstance(f.cells, Text)}
    decimal = reading.decimal or decimal_mark(texts, sheet.separator, doubted=reading.doubt_decimal)
    day_first = reading.day_first
    if day_first is None and len(orders := set().union(*map(day_orders, texts.values()))) == 1:
        day_first = orders.pop()
    # A column of units goes into the column that it describes. Beside converted values it would mislead.
    units = unit_columns(sheet.names, texts)
    notes = [f"'{own}' is read as the units of '{name}'." for name, own in units.items()]

    fields: dict[str, Field] = {}
    for name, field in sheet.fields.items():
        if name in texts and _holds_pressures(name, texts[name]):
            notes.append(f"'{name}' is split into systolic and diastolic.")
            parts = texts[name].spellings.str.extract(_PAIR)
            for k, part in enumerate(("systolic", "diastolic")):
                own = unused_name(f"{name} {part}", {**sheet.fields, **fields})
                fields[own] = Field(own, texts[name].respelled(parts[k].fillna(texts[name].spellings)))
        elif name not in units.values():
            own_units = texts[units[name]] if name in units else None
            fields[name] = replace(field, decimal=decimal, day_first=day_first, units=own_units)
    return replace(sheet, fields=fields, notes=(*sheet.notes, *notes))


def _holds_pressures(name: str, text: Text) -> bool:
    if not (text.uses("/") and names.says(name, names.PRESSURE)):
        return False
    return bool(2 * text.spellings.str.match(_PAIR).sum() > len(written(text)))


def decimal_mark(texts: dict[str, Text], separator: str, *, doubted: bool) -> str:
    marks = set().union(*map(decimal_marks, texts.values()))
    # Where commas part the fields, a `1,2` may be a list, and is no proof that `1.020` is over a thousand.
    weak = marks == {","} and separator == ","
    # Semicolons are what a spreadsheet writes where the comma is the decimal mark, but not only there.
    if weak or (not marks and (doubted or separator == ";")):
        for name, text in texts.items():
            if (
                (example := two_way_number(text))
                and not (weak and "," in example)
                and not decimal_marks(text)
            ):
                raise which_decimal(example, name)
    return marks.pop() if len(marks) == 1 else "."


def which_decimal(example: str, name: str) -> Question:
    mark = example[-4]
    return Question(
        f"Nothing settles whether {example} in '{name}' is a fraction or over a thousand.",
        "decimal",
        {"It is a fraction": mark, "It is over a thousand": "," if mark == "." else "."},
    )
