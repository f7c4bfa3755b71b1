"""What was known of each person before the index date: conditions, answers in words, and results."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.importing.framing import Framing, Origin
from core.labs.options import SUMMARIES
from core.labs.summarising import MAX_TESTS
from core.reading.categories import as_text
from core.reading.cells import BLANK, Text, cells_of
from core.reading.sheet import Field, Sheet
from core.reading.units import UNIT
from core.sources.codes import NAMES
from core.sources.staging import one_row
from core.sources.terms import column_name, short_label, unit_name

MOST = {"condition": 50, "answer": 20, "test": MAX_TESTS}
LEAST_PEOPLE = 5
"""Or a tenth of them, if that is fewer."""
MAX_ANSWERS = 20
"""A question with more is free text, which may name people."""
ROWS_A_BLOCK = 200_000

_VIEWS = """
CREATE TABLE slots AS SELECT id, row_number() OVER (ORDER BY id) - 1 AS slot FROM cohort;
CREATE VIEW earlier AS FROM conditions JOIN slots USING (id) WHERE known < DATE '{index}';
CREATE VIEW recent AS
FROM results JOIN slots USING (id) WHERE known < DATE '{index}' AND time >= DATE '{start}';
"""
_NUMBER = f"[<>≤≥= ]*[-+]?[0-9.,]*[0-9](e[-+]?[0-9]+)?( ?{UNIT})?"
_ITEMS = f"""
SELECT 'condition', code, name, people, 0 FROM (
    SELECT code, count(DISTINCT id) AS people FROM earlier GROUP BY code HAVING bool_or(main) OR $any_code
) JOIN ({NAMES.format(table="earlier")}) USING (code)
UNION ALL
SELECT kind, code, name, people, answers FROM (
    SELECT code, count(DISTINCT id) AS people, count(DISTINCT value) AS answers,
        if(avg(regexp_full_match(value, '{_NUMBER}', 'i')::INT) > 0.5, 'test', 'answer') AS kind
    FROM recent GROUP BY code
) JOIN ({NAMES.format(table="recent")}) USING (code)
ORDER BY people DESC, code
"""


@dataclass(frozen=True)
class Item:
    """A code that becomes a column."""

    kind: Origin
    code: str
    column: str
    label: str


@dataclass(frozen=True)
class History:
    """Of the people of the table `cohort`, in order of id."""

    database: duckdb.DuckDBPyConnection
    framing: Framing
    people: int

    def __post_init__(self) -> None:
        start = self.framing.index - timedelta(days=self.framing.look_back)
        self.database.execute(_VIEWS.format(index=self.framing.index, start=start))

    def items(self) -> tuple[list[Item], int]:
        """The commonest, or else those that the study already has; and how many others there are."""
        wanted, summary = self.framing.columns, self.framing.summary
        found = self.database.execute(_ITEMS, {"any_code": bool(wanted)}).fetchall()
        least, taken = min(LEAST_PEOPLE, math.ceil(self.people / 10)), Counter[str]()
        items: dict[str, Item] = {}
        for kind, code, name, people, answers in found:
            stem, label = column_name(code), short_label(code, name)
            as_test = stem if summary == "mean" else f"{stem}_{summary}"
            if wanted and kind != "condition":  # as it was, whatever most of its values look like now
                kind = "test" if wanted.get(as_test) == "test" else "answer"
            column = {"condition": f"had_{stem}", "answer": stem, "test": as_test}[kind]
            if kind == "test" and summary != "mean":
                label = f"{label}, {SUMMARIES[summary].lower()}"
            elif kind == "condition":
                label = f"Had {label[0].lower() + label[1:] if label.split()[0].istitle() else label}"
            wordy = kind == "answer" and answers > min(MAX_ANSWERS, max(2, people / 2))
            useful = people >= least and taken[kind] < MOST[kind] and not wordy
            if column not in items and (wanted.get(column) == kind if wanted else useful):
                items[column] = Item(kind, code, column, label)
                taken[kind] += 1
        labels = Counter(item.label.casefold() for item in items.values())
        told_apart = [
            replace(item, label=f"{item.label} ({item.code.partition('|')[2]})")
            if labels[item.label.casefold()] > 1
            else item
            for item in items.values()
        ]
        return told_apart, len(found) - len(items)

    def words(self, items: list[Item]) -> dict[str, Field]:
        """Yes or No for each condition, and the latest of each answer."""
        queries = {
            "condition": "SELECT DISTINCT code, slot, 'Yes' AS value FROM earlier WHERE CHOSEN",
            "answer": "SELECT code, slot, arg_max(value, (time, value)) AS value FROM recent "
            "WHERE CHOSEN GROUP BY ALL",
        }
        fields = {}
        for kind, query in queries.items():
            own = [item for item in items if item.kind == kind]
            rows = self._rows(query, own).to_arrow_table()
            for item in own:
                theirs = rows.filter(pc.equal(rows["code"], item.code))
                places = np.full(self.people, BLANK)
                places[theirs["slot"].to_numpy()] = np.arange(len(theirs))
                values = theirs["value"].take(pa.array(places, mask=places == BLANK))
                cells = Text.of(values.fill_null("No") if kind == "condition" else values)
                fields[item.column] = Field(item.column, cells, item.label, nominal=True)
        return fields

    def results(self, items: list[Item]) -> Iterator[Sheet]:
        """As the blocks of a long table, with each test under its column's name."""
        columns = {item.code: item.column for item in items}
        query = "SELECT id, code AS test, value, time, unit FROM recent WHERE CHOSEN"
        for batch in self._rows(query, items).to_arrow_reader(ROWS_A_BLOCK):
            cells = {name: cells_of(pa.chunked_array([batch[name]])) for name in batch.schema.names}
            for name, respell in (("test", columns.__getitem__), ("unit", unit_name)):
                text = as_text(cells[name])
                cells[name] = text.respelled(text.spellings.map(respell).astype("str"))
            yield Sheet({name: Field(name, own) for name, own in cells.items()})

    def too_late(self) -> tuple[int, int]:
        """How many results and conditions are dated before the index date, but were not known by then."""
        late = f"known >= DATE '{self.framing.index}' AND {{}} < DATE '{self.framing.index}'"
        counts = (
            f"(SELECT count(*) FROM results JOIN slots USING (id) WHERE {late.format('time')})",
            f"(SELECT count(*) FROM conditions JOIN slots USING (id) "
            f" WHERE {late.format('main AND earliest')})",
        )
        return one_row(self.database, f"SELECT {', '.join(counts)}")

    def _rows(self, query: str, items: list[Item]) -> duckdb.DuckDBPyRelation:
        self.database.register("chosen", pa.table({"code": pa.array([i.code for i in items], pa.string())}))
        return self.database.sql(query.replace("CHOSEN", "code IN (FROM chosen)"))
