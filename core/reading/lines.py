"""Lines of separated fields into columns, a block at a time, with every faulty line accounted for."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from core.base import Progress
from core.data import names
from core.reading.cells import Cells, Text
from core.reading.faults import MAX_FAULTS, account_for_faults
from core.reading.gathering import Gatherer
from core.reading.layout import Layout
from core.reading.options import Reading

BLOCK_BYTES = 2**22


@dataclass
class Blocks:
    """Every field as text. Lines of another width are passed over, and counted."""

    path: Path
    name: str
    layout: Layout
    reading: Reading
    progress: Progress
    faults: int = 0

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        layout = self.layout
        slots = [str(slot) for slot in range(layout.width)]
        options = (
            pa.csv.ReadOptions(
                column_names=slots,
                skip_rows=layout.lines_above,
                encoding=layout.encoding,
                # Wide tables get longer blocks, or the cost of a column in a block would rule.
                block_size=BLOCK_BYTES * (1 + layout.width // 200),
                use_threads=False,
            ),
            pa.csv.ParseOptions(
                delimiter=layout.separator,
                quote_char=layout.quote or False,
                escape_char=layout.escape or False,
                newlines_in_values=True,
                invalid_row_handler=self._skip,
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(slots, pa.string())),
        )
        try:
            with pa.OSFile(str(self.path)) as file:
                for number, block in enumerate(pa.csv.open_csv(file, *options)):
                    self.progress(
                        min(1, number * options[0].block_size / file.size()), f"Reading {self.name}"
                    )
                    yield block
        except pa.ArrowInvalid:
            account_for_faults(
                self.path, self.name, layout, self.reading.model_copy(update={"skip_faulty": False})
            )
            raise

    def _skip(self, row: pa.csv.InvalidRow) -> str:
        self.faults += not self.layout.holds_nothing(row.text)
        return "skip" if self.faults <= MAX_FAULTS else "error"


def read_lines(
    path: Path, name: str, layout: Layout, header: Sequence[str], reading: Reading, progress: Progress
) -> tuple[list[Cells], list[str]]:
    """The columns, and a note on any lines that were left out."""
    blocks, points = (
        Blocks(path, name, layout, reading, progress),
        layout.separator == "," and reading.decimal != ",",
    )
    gatherers = [Gatherer(points=points, as_text=names.says(column, names.IDENTIFIER)) for column in header]
    with ThreadPoolExecutor(1) as helper:
        # One block is coded while the next is parsed.
        coding: Future[None] | None = None
        for block in blocks:
            if coding:
                coding.result()
            coding = helper.submit(_gather, gatherers, block)
        if coding:
            coding.result()
    with ThreadPoolExecutor(2) as pool:
        columns = [bare(cells, layout.quote) for cells in pool.map(Gatherer.finish, gatherers)]
    suspect = blocks.faults or any(may_hold_a_row(cells, layout) for cells in columns)
    return columns, account_for_faults(path, name, layout, reading) if suspect else []


def _gather(gatherers: list[Gatherer], block: pa.RecordBatch) -> None:
    for gatherer, cells in zip(gatherers, block.columns, strict=True):
        gatherer.add(cells)


def bare(cells: Cells, quote: str | None) -> Cells:
    """Without NULs, quotation marks that follow a space, or an apostrophe that kept a cell from running."""
    if not isinstance(cells, Text) or not cells.uses(f"{quote or ''}'\0"):
        return cells
    text = cells.spellings.str.replace("\0", "").str.replace(r"^'([=+\-@][^']*)$", r"\1", regex=True)
    return cells.respelled(
        text.str.replace(f"^{quote}([^{quote}]*){quote}$", r"\1", regex=True) if quote else text
    )


def may_hold_a_row(cells: Cells, layout: Layout) -> bool:
    if not isinstance(cells, Text) or not cells.uses("\r\n"):
        return False
    broken = cells.spellings[cells.spellings.str.contains("[\r\n]")]
    return any(text.count(layout.separator) >= layout.width - 1 for text in broken)
