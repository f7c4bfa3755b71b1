"""One column's text, block by block, in a fraction of the memory that the text takes."""

import pyarrow as pa
import pyarrow.compute as pc

from core.reading.cells import Cells, Text, cells_of

EVIDENCE = 1_000
_MISSING = pa.array(["", "NA", "NULL", "?", "."])
_NO_TEXT = pa.scalar(None, pa.string())


class Gatherer:
    """Most columns repeat a few spellings and are kept as codes. One of long fractions is kept as floats."""

    def __init__(self, *, points: bool, as_text: bool) -> None:
        """With `points`, a point is known to be the decimal mark. `as_text` keeps every spelling."""
        self._points, self._as_text = points, as_text
        self._blocks: list[pa.Array] = []
        self._mark: str | None = None

    def add(self, cells: pa.Array) -> None:
        if not self._blocks and not self._as_text:
            self._mark = _mark_of_fractions(cells[:EVIDENCE], points=self._points)
        if self._mark:
            try:
                self._blocks.append(_floats(cells, self._mark))
                return
            except pa.ArrowInvalid:
                # Something such as `<5` has turned up, so the column is text after all.
                written = (pc.replace_substring(b.cast(pa.string()), ".", self._mark) for b in self._blocks)
                self._blocks, self._mark = [block.dictionary_encode() for block in written], None
        self._blocks.append(cells.dictionary_encode())

    def finish(self) -> Cells:
        blocks, self._blocks = self._blocks, []
        return cells_of(pa.chunked_array(blocks)) if blocks else Text.of(pa.array([], pa.string()))


def _mark_of_fractions(sample: pa.Array, *, points: bool) -> str | None:
    """The decimal mark, if most cells differ and they prove it: `1,204` alone would not."""
    distinct = pc.unique(sample)
    if len(distinct) <= EVIDENCE / 2:
        return None
    for mark in ".,":
        found = pc.extract_regex(distinct, rf"^-?\d+[{mark}](?P<fraction>\d+)$").drop_null()
        fractions = set(found.field(0).to_pylist()) - {"0"}
        lengths = set(map(len, fractions))
        # Beside 1.1, a 1.10 is an id or a code, and must stay as it is spelled.
        padded_at_will = len(lengths) > 1 and any(fraction.endswith("0") for fraction in fractions)
        if any(map(int, fractions)) and not padded_at_will and (lengths != {3} or (points and mark == ".")):
            return mark
    return None


def _floats(cells: pa.Array, mark: str) -> pa.Array:
    if mark == ",":
        # A point would be a thousands mark, which must fail here.
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    return pc.if_else(pc.is_in(cells, _MISSING), _NO_TEXT, cells).cast(pa.float64())
