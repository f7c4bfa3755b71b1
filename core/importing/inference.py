"""What kind of thing a column holds, and whether it can predict."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data import names
from core.data.columns import Cleaning, Kind
from core.errors import UserError
from core.importing.typed import Typed
from core.importing.values import MAX_LEVELS, as_category, as_dates, as_free_text, as_number, measure
from core.reading.categories import as_text
from core.reading.cells import Text, filled
from core.reading.dates import looks_like_dates
from core.reading.numbers import mostly_figures, written
from core.reading.sheet import Field
from core.reading.units import Measured

FEW_VALUES = 20
MAX_CODES = 50
MAX_STRAY_WORDS = 5
MAX_STRAY_SHARE = 0.02
TEXTS_SEEN = 300
CHANCE_TIES = 10

_SENTENCE = r"(?s)(\S+\s+){5}.*"
_PHONE = r"\+?(\(?\d+\)?[ -]){1,5}\d{3,}|\d{3}\.\d{3}\.\d{4}|[+0]\d{8,}"


def infer(field: Field, kind: Kind | None, cleaning: Cleaning) -> Typed:
    """As a predictor if it can be one, else left out with the reason. `kind` is what the user says it is."""
    if kind is Kind.DATE or (
        kind is None and not field.nominal and looks_like_dates(field.name, field.cells)
    ):
        try:
            return as_dates(field).left_out("A date is not a predictor.", barred=True)
        except UserError as doubt:
            return replace(
                as_free_text(field).left_out(str(doubt), barred=True), doubt=doubt.with_traceback(None)
            )

    sample = _Sample(field)
    if reason := _personal(field, sample):
        return as_free_text(field).left_out(reason, barred=True)
    if kind is None and _identifies(field, sample):
        return as_free_text(field).left_out("It looks like an identifier.", barred=True)
    if kind is Kind.NUMBER:
        return _if_useful(as_number(field, cleaning))
    if kind is None and (measured := _measurement(field, sample, cleaning)):
        return _if_useful(as_number(field, cleaning, measured))
    if sample.distinct > MAX_LEVELS or (kind is None and sample.distinct > max(FEW_VALUES, sample.known / 2)):
        return as_free_text(field).left_out(
            "It holds too many different texts to be a category.", barred=True
        )
    return _if_useful(as_category(field, cleaning))


class _Sample:
    """Enough of a column to tell what it is."""

    def __init__(self, field: Field) -> None:
        cells = field.cells
        self.known = int(np.count_nonzero(filled(cells)))
        if isinstance(cells, Text):
            self.distinct, self.texts = len(cells.spellings), written(cells)[:TEXTS_SEEN]
            return
        first = cells[: MAX_LEVELS * 10]
        whole = cells.dtype.kind == "f" and not (first % 1 > 0).any()
        distinct = pd.unique((values := cells if whole else first)[filled(values)])
        self.distinct, self.texts = len(distinct), written(as_text(distinct[:TEXTS_SEEN]))

    @property
    def repeats(self) -> bool:
        """Whether it holds a few values, each for several people."""
        return self.distinct <= FEW_VALUES and self.known >= 3 * self.distinct

    def share(self, pattern: str) -> float:
        return sum(map(bool, map(re.compile(pattern).fullmatch, self.texts))) / max(1, len(self.texts))

    def mostly(self, pattern: str) -> bool:
        return self.share(pattern) > 0.9


def _personal(field: Field, sample: _Sample) -> str:
    """Why a column holds something about a person that no model may learn from, if it does."""
    if sample.repeats:
        return ""
    digits = sample.mostly(r"\d{9,13}") and not sample.mostly(r"\d+000")
    if is_contact(field) or digits or (sample.mostly(_PHONE) and sample.mostly(r"(\D*\d){9,}")):
        return "It looks like a name, a phone number or an identifier."
    wordy = sample.share(_SENTENCE) > 0.5 and (
        sample.distinct > MAX_CODES or 2 * sample.distinct > sample.known
    )
    return "It looks like free text." if wordy or names.says(field.name, names.FREE_TEXT) else ""


def _identifies(field: Field, sample: _Sample) -> bool:
    name, distinct, known = field.name, sample.distinct, sample.known
    if names.says(name, names.IDENTIFIER) and distinct > max(MAX_CODES, known / 20):
        return True
    if distinct <= max(FEW_VALUES, 0.98 * known) or not sample.mostly(r"\d+"):
        return False
    if field.unnamed or names.says(name, names.NUMBERED):
        return True
    values = [int(text) for text in sample.texts if text.isdecimal()]
    # Among measurements this close together, some would be equal.
    too_distinct = distinct == known and known**2 > 2 * CHANCE_TIES * (max(values) - min(values))
    long = (
        len({len(text) for text in sample.texts}) == 1
        and sample.mostly(r"\d{7,}")
        and not sample.mostly(r"\d+0")
    )
    return too_distinct or long


def is_contact(field: Field) -> bool:
    cells = field.cells
    if not names.says(field.name, names.CONTACT):
        return isinstance(cells, Text) and _mostly_addresses(cells)
    if field.name.lower() in ("first", "last") and (not isinstance(cells, Text) or mostly_figures(cells)):
        return False
    # `mobile`, with a few short answers, is about walking.
    sample = _Sample(field)
    return not (sample.repeats and sample.distinct <= 5 and sample.share(r"(\D*\d){3,}.*|.*@.*") == 0)


def _mostly_addresses(text: Text) -> bool:
    return text.uses("@") and bool(
        text.spellings.head(TEXTS_SEEN).str.fullmatch(r"\S+@\S+\.\w+").mean() > 0.5
    )


def _measurement(field: Field, sample: _Sample, cleaning: Cleaning) -> Measured | None:
    cells = field.cells
    if field.nominal or (names.says(field.name, names.CODE) and sample.mostly(r"[\d.]+")):
        return None
    leading_zeros = sample.share(r"0\d{2,}(\.\d+)?") > 0  # they mark a code
    if isinstance(cells, Text) and (cells.ordered or leading_zeros or not mostly_figures(cells)):
        return None
    measured = measure(field, cleaning)
    numbers = measured.numbers
    if stray := numbers.stray:
        is_code = [word[0].isalpha() and word[1:].replace(".", "").isdigit() for word in stray]
        few = len(stray) <= MAX_STRAY_WORDS or sum(stray.values()) <= MAX_STRAY_SHARE * sample.known
        if not few or sum(is_code) > len(stray) / 2 or sample.distinct - len(stray) < 10:
            return None
    # `<30` and `>30` alone are classes, not a measurement with bounds.
    return None if 0 < numbers.bounded == np.count_nonzero(~np.isnan(numbers.values)) else measured


def _if_useful(typed: Typed) -> Typed:
    column, values = typed.column, typed.values
    known = values.count()
    if not known:
        return typed.left_out("It is blank for everyone.", barred=True)
    if column.kind is Kind.CATEGORY:
        constant = len(column.levels) == 1
    else:
        numbers = values.to_numpy()
        constant = known == len(values) and bool((numbers == numbers[0]).all())
        if len(values) > FEW_VALUES and numbers[1] - numbers[0] == 1 and (np.diff(numbers) == 1).all():
            return typed.left_out("It only numbers the rows.", barred=True)
    if constant and known == len(values):
        return typed.left_out("It is the same for everyone.", barred=True)
    if column.kind is Kind.NUMBER and column.name.lower() == "age" and values.head(TEXTS_SEEN).median() > 150:
        typed = replace(typed, caution="This is not in years. For days, construct its ratio to 365.25.")
    if any(not suspect.plain for suspect in typed.suspects):
        return typed.left_out("It seems to hold two units, which must not be averaged together.")
    return typed
