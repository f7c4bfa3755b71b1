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
            return replace(as_free_text(field).left_out(str(doubt), barred=True), doubt=doubt)

    sample = _Sample(field)
    if reason := _personal(field, sample):
        return as_free_text(field).left_out(reason, barred=True)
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

    def share(self, pattern: str) -> float:
        return sum(map(bool, map(re.compile(pattern).fullmatch, self.texts))) / max(1, len(self.texts))

    def mostly(self, pattern: str) -> bool:
        return self.share(pattern) > 0.9


def _personal(field: Field, sample: _Sample) -> str:
    """Why a column could single people out, if it could."""
    name, distinct, known = field.name, sample.distinct, sample.known
    if distinct <= FEW_VALUES and (distinct < known or known <= FEW_VALUES):
        return ""
    unique = distinct > 0.98 * known
    if is_contact(field) or (sample.mostly(_PHONE) and sample.mostly(r"(\D*\d){9,}")):
        return "It looks like a name, a phone number or another contact detail."
    coded = names.says(name, names.IDENTIFIER) and distinct > max(MAX_CODES, known / 20)
    serial = unique and sample.mostly(r"\d{7,}") and len(set(map(len, sample.texts))) == 1
    if coded or serial or (field.unnamed and unique and sample.mostly(r"\d+")):
        return "It looks like an identifier."
    wordy = distinct > MAX_CODES and sample.share(_SENTENCE) > 0.5
    return "It looks like free text." if wordy or names.says(name, names.FREE_TEXT) else ""


def is_contact(field: Field) -> bool:
    cells = field.cells
    if not names.says(field.name, names.CONTACT):
        return isinstance(cells, Text) and _mostly_addresses(cells)
    if field.name.lower() in ("first", "last"):
        return isinstance(cells, Text) and not mostly_figures(cells)
    # `mobile`, with a yes or a no, is about walking.
    return not (
        isinstance(cells, Text) and 0 < len(cells.spellings) <= 3 and cells.spellings.str.len().max() <= 5
    )


def _mostly_addresses(text: Text) -> bool:
    return text.uses("@") and bool(
        text.spellings.head(TEXTS_SEEN).str.fullmatch(r"\S+@\S+\.\w+").mean() > 0.5
    )


def _measurement(field: Field, sample: _Sample, cleaning: Cleaning) -> Measured | None:
    cells = field.cells
    if field.nominal or (names.says(field.name, names.CODE) and sample.known and sample.mostly(r"\d+")):
        return None
    leading_zeros = sample.share(r"0\d{2,}") > 0  # they mark a code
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
    if any(not suspect.plain for suspect in typed.suspects):
        return typed.left_out("It seems to hold two units, which must not be averaged together.")
    return typed
