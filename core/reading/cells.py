"""One column of a file, before anything is known of what it means."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from core.base import Ints, Mask

BLANK = -1
DIGITS = "0123456789"
_PADDING = " \t\r\n\0\x1a\u00a0\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True)
class Text:
    """Each distinct spelling once, so that it is parsed once however many rows hold it."""

    spellings: pd.Series
    """Trimmed, and none empty."""
    codes: Ints
    """For each row, a position in `spellings` or BLANK."""
    ordered: bool = False

    @classmethod
    def of(cls, values: pa.Array | pa.ChunkedArray, *, ordered: bool = False) -> "Text":
        coded = _chunked(values).dictionary_encode().combine_chunks()
        given = coded.dictionary.cast(pa.large_string())
        text = cls(
            pd.Series(given, dtype="str"),
            _narrow(coded.indices.fill_null(BLANK).to_numpy(), len(given)),
            ordered,
        )
        trimmed = pc.utf8_trim(given, _PADDING)
        if trimmed.equals(given) and pc.min(pc.binary_length(given)).as_py():
            return text
        return text.respelled(pd.Series(trimmed, dtype="str"))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def counts(self) -> Ints:
        """How many rows hold each spelling."""
        return np.bincount(self.codes.astype(np.intp) + 1, minlength=len(self.spellings) + 1)[1:]

    def uses(self, characters: str) -> bool:
        """Whether any of them is in any spelling. It is quick, and spares most columns most patterns."""
        return any(character.encode() in self._joined for character in characters)

    @cached_property
    def plain(self) -> bool:
        """Whether every spelling is a number as a program writes it, such as -28.7."""
        spellings = pa.array(self.spellings)
        fits = (
            pc.match_substring_regex(part, r"^-?[0-9]+(\.[0-9]+)?$") for part in (spellings[:1], spellings)
        )
        return all(pc.all(part, min_count=0).as_py() for part in fits)

    @cached_property
    def _joined(self) -> bytes:
        return b"".join(chunk.buffers()[2] or b"" for chunk in _chunked(pa.array(self.spellings)).chunks)

    def spread(self, by_spelling: ArrayLike, blank: Any) -> NDArray[Any]:
        """For each row, the entry of its spelling."""
        entries = np.asarray(by_spelling)
        return np.concatenate([entries, np.array([blank], dtype=entries.dtype)])[self.codes]

    def respelled(self, spellings: pd.Series) -> "Text":
        """With new spellings in place of the old, which may merge some and blank others."""
        spellings = spellings.mask(spellings == "")
        if spellings.equals(self.spellings) and not spellings.hasnans:
            return self
        recode, distinct = pd.factorize(spellings)
        codes = self.spread(_narrow(recode, len(distinct)), BLANK)
        return Text(pd.Series(distinct, dtype="str"), codes, self.ordered)

    def series(self) -> pd.Series:
        return pd.Series(self.spellings.array.take(self.codes, allow_fill=True))


Cells: TypeAlias = Text | NDArray[Any]
"""Text, or the floats or datetimes of a file that types its columns."""


def cells_of(values: pa.ChunkedArray) -> Cells:
    kind = values.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        on_the_wall = pc.local_timestamp(values) if getattr(kind, "tz", None) else values
        return np.asarray(on_the_wall.cast(pa.timestamp("us"), safe=False).to_numpy())
    if pa.types.is_duration(kind):
        return np.asarray(values.to_numpy() / np.timedelta64(1, "D"))
    if pa.types.is_float64(kind):
        return np.asarray(values.to_numpy())
    binary = pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind)
    if binary or pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        given = values.to_pylist()
        written = (
            c.decode(errors="backslashreplace") if isinstance(c, bytes) else c and str(c) for c in given
        )
        return Text.of(pa.array([cell or None for cell in written], pa.string()))
    # Integers pass through text so that an 18-digit id keeps every digit, and float32 so that 6.4 stays 6.4.
    if pa.types.is_dictionary(kind):
        return Text.of(values, ordered=kind.ordered)
    return Text.of(values if pa.types.is_integer(kind) else values.cast(pa.large_string()))


def filled(cells: Cells) -> Mask:
    return np.asarray(cells.codes != BLANK if isinstance(cells, Text) else pd.notna(cells))


def take(cells: Cells, rows: Ints) -> Cells:
    """The cells of these rows; a row of BLANK gives a blank."""
    if not isinstance(cells, Text):
        return np.asarray(pd.api.extensions.take(cells, rows, allow_fill=True))
    taken = Text(cells.spellings, np.where(rows == BLANK, BLANK, cells.codes[rows]), cells.ordered)
    return taken.respelled(taken.spellings.where(taken.counts > 0))


def _chunked(values: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])


def _narrow(codes: Ints, spellings: int) -> Ints:
    return codes.astype(np.min_scalar_type(-spellings - 1), copy=False)
