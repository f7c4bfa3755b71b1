"""A table that may be too long to hold, as one sheet after another."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from core.base import Progress
from core.errors import UserError
from core.reading.cells import Text, cells_of
from core.reading.delimited import Head, read_delimited, read_head
from core.reading.faults import account_for_faults
from core.reading.files import opened
from core.reading.lines import Blocks, bare, may_hold_a_row
from core.reading.options import Reading
from core.reading.parquet import read_parquet
from core.reading.sheet import Field, Sheet, unused_name

ROWS_A_BLOCK = 500_000


class NoRowsError(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(f"'{name}' has no rows of data.")


@dataclass(frozen=True)
class LongTable:
    names: list[str]
    blocks: Callable[[Sequence[str]], Iterator[Sheet]]
    """Of these columns. There is always one; the last may be empty, and hold notes."""


@contextmanager
def long_table(
    path: Path, name: str, reading: Reading, progress: Progress, scratch: Path
) -> Iterator[LongTable]:
    """Text and Parquet are never held whole. The other formats have to be."""
    with opened(path, name, reading, progress, scratch) as (path, name, reader):
        if reader is read_parquet:
            with pa.parquet.ParquetFile(path) as file:
                if not file.metadata.num_rows:
                    raise NoRowsError(name)
                yield LongTable(
                    file.schema_arrow.names, lambda wanted: _parquet(file, wanted, name, progress)
                )
        elif reader is read_delimited and (head := read_head(path, name, reading)):
            names: dict[str, int] = {}
            for slot, given in enumerate(head.names):
                names[unused_name(" ".join(given.split()) or f"Column {slot + 1}", names)] = slot
            yield LongTable(
                list(names),
                lambda wanted: _text(path, name, head, {n: names[n] for n in wanted}, reading, progress),
            )
        elif len(sheet := reader(path, name, reading, progress)):
            yield LongTable(sheet.names, lambda _wanted: iter([sheet]))
        else:
            raise NoRowsError(name)


def _parquet(
    file: pa.parquet.ParquetFile, wanted: Sequence[str], name: str, progress: Progress
) -> Iterator[Sheet]:
    for number, batch in enumerate(file.iter_batches(ROWS_A_BLOCK, columns=list(wanted))):
        progress(number * ROWS_A_BLOCK / file.metadata.num_rows, f"Reading {name}")
        units = {n: "days" * pa.types.is_duration(batch[n].type) for n in wanted}  # as `cells_of` gives them
        yield Sheet({n: Field(n, cells_of(pa.chunked_array([batch[n]])), unit=units[n]) for n in wanted})


def _text(
    path: Path, name: str, head: Head, slots: dict[str, int], reading: Reading, progress: Progress
) -> Iterator[Sheet]:
    layout = head.layout
    blocks, broken, first = Blocks(path, name, layout, reading, progress), False, True
    held: list[pa.RecordBatch] = []

    def sheet() -> Sheet:
        nonlocal broken
        table = pa.Table.from_batches(held)
        for cells in table.columns:
            if pc.any(pc.match_substring(cells, "\n")).as_py():
                broken = broken or may_hold_a_row(Text.of(cells), layout)
        fields = {n: Field(n, bare(Text.of(table.column(slot)), layout.quote)) for n, slot in slots.items()}
        whole = Sheet(fields, separator=layout.separator)
        return whole.only(whole.holds_something() & ~whole.repeated_header())

    for block in blocks:
        held.append(block)
        if sum(map(len, held)) >= ROWS_A_BLOCK:
            yield sheet()
            held, first = [], False
    if held:
        yield sheet()
    elif first:
        raise NoRowsError(name)
    faults = account_for_faults(path, name, layout, reading) if blocks.faults or broken else []
    yield Sheet({}, (*head.notes, *faults))
