"""How a text file is laid out, and its lines as text."""

import csv
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from core.errors import Question

BLOCK_BYTES = 2**22
ENCODINGS = ["utf_16", "utf_8", "cp1252"]
"""In order of trust: nearly any bytes can be read as the last."""
OTHER_ENCODINGS = {
    "Central European (Windows)": "cp1250",
    "Cyrillic (Windows)": "cp1251",
    "Greek (Windows)": "cp1253",
    "Turkish (Windows)": "cp1254",
    "Western (Mac)": "mac_roman",
    "Japanese (Shift-JIS)": "cp932",
    "Chinese (GB 18030)": "gb18030",
}


@dataclass(frozen=True)
class Layout:
    encoding: str
    separator: str
    quote: str | None
    width: int = 0
    lines_above: int = 0
    escape: str | None = None
    comment: str | None = None

    def parse(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, quotechar=self.quote, escapechar=self.escape)

    def holds_nothing(self, line: str) -> bool:
        bare = line.strip(f"{self.separator}{self.quote or ''} \t\r\n\0\x1a")
        return not bare or bare[0] == self.comment


def encoding_of(path: Path, name: str) -> str:
    """Judged by the first block that is not plain ASCII, since no other says anything."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(BLOCK_BYTES), b"")
        sample = next((block + file.readline() for block in blocks if not block.isascii()), b"")
    even = sample + b"\0" * (len(sample) % 2)  # a line of UTF-16 ends one byte after its newline
    fitting = charset_normalizer.from_bytes(even, threshold=math.inf, cp_isolation=ENCODINGS)
    if not fitting:
        raise Question(
            f"'{name}' is not UTF-8, UTF-16 or Western text. What is it?", "encoding", OTHER_ENCODINGS
        )
    return min((match.encoding for match in fitting), key=ENCODINGS.index)


def lines_of(path: Path, encoding: str) -> Iterator[str]:
    with path.open(encoding=encoding, newline="") as file:
        for line in iter(lambda: file.readline(BLOCK_BYTES), ""):
            yield line.replace("\0", "").removeprefix("\ufeff")  # fixed-width exports pad with NUL
