"""A staged FHIR or OMOP export as the table of a study, or of a study's later extract."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from core import phrasing
from core.analysis.export_flow import Flow, followed
from core.analysis.labs.adding import FEWEST_VALUES, Addition
from core.analysis.labs.tests import LabTest, describe, records
from core.base import Progress
from core.data.columns import Column, Kind, Role
from core.data.schema import Outcome, Schema
from core.data.table import Table
from core.errors import UserError
from core.importing.choices import Choices, ColumnChoices
from core.importing.framing import Framing, Origin
from core.importing.values import MAX_LABEL
from core.labs.catalogue import category_of, known
from core.labs.options import Parts, Window
from core.labs.results import read_results
from core.labs.summarising import summarise
from core.labs.windows import windows
from core.reading.cells import Text, cells_of, filled
from core.reading.options import Reading
from core.reading.sheet import Field, Sheet
from core.sources.following import Fate
from core.sources.history import History, Item
from core.sources.staging import Staged
from core.workspace.records import today
from core.workspace.study import Study

ID, OUTCOME, EXCLUDED = "id", "outcome", "not_to_call"
ROLES = {ID: Role.ID, EXCLUDED: Role.EXCLUSION} | dict.fromkeys(
    ("name", "phone", "email", "mrn"), Role.CONTACT
)
LABELS = {"mrn": "Record number", "email": "E-mail"}
PARTS = Parts(id="id", test="test", value="value", time="time", unit="unit")

_PEOPLE = f"""
SELECT id, CASE fate WHEN '{Fate.CASE}' THEN 'Yes' WHEN '{Fate.FREE}' THEN 'No' END AS {OUTCOME},
    (year($index) - year(born) - (strftime($index, '%m%d') < strftime(born, '%m%d'))::INT)::DOUBLE AS age,
    sex, race, ethnicity, practice, name, phone, email, nullif(mrn, id) AS mrn,
    CASE WHEN dead THEN 'Died' WHEN diagnosed THEN 'Diagnosed' WHEN NOT active THEN 'Record closed'
        ELSE 'No' END AS {EXCLUDED}
FROM cohort ORDER BY id
"""


@dataclass(frozen=True)
class Framed:
    flow: Flow
    sheet: Sheet

    def choices(self, earlier: Choices | None) -> Choices:
        """What the export itself says of its columns, over whatever was said of an earlier version."""
        own = Choices(
            outcome=self.flow.framing.outcome_column,
            positive=("Yes",),
            negatives_callable=True,
            columns={
                name: ColumnChoices(role=role) for name, role in ROLES.items() if name in self.sheet.fields
            },
            framing=self.flow.framing,
        )
        return own.following(earlier or Choices(), self.sheet.names)


def later_framing(study: Study, staged: Staged, index: date | None) -> Framing:
    """The study's own, moved to this index date: by default, the day after the export's last record."""
    if study.choices.framing is None:
        raise UserError(
            f"'{study.record.title}' was not made from a FHIR or OMOP export, so it cannot take one. "
            "Give a table with its columns, or import the export as a study."
        )
    index = index or min(staged.facts.last_day + timedelta(days=1), today())
    return study.choices.framing.model_copy(update={"index": index})


def frame(staged: Staged, framing: Framing, progress: Progress) -> Framed:
    progress(0, "Following people from the index date")
    with staged.open() as database:
        flow, wanted = followed(database, staged, framing), framing.columns
        if not flow.people:
            raise UserError(" ".join(["Nobody is left in the study.", *flow.lines]))
        people = database.sql(_PEOPLE.replace("$index", f"DATE '{framing.index}'")).to_arrow_table()
        own = _of_people(people, flow)
        history = History(database, framing, flow.people)
        items, others = history.items()
        tests = [item for item in items if item.kind == "test"]
        measured, remarks = _summarised(staged, history, tests, people[ID], progress)
        notes = (*flow.lines, *staged.facts.notes, *remarks, *_passed_over(history, 0 if wanted else others))
        fields = own | measured | history.words(items)
    origins: dict[str, Origin] = dict.fromkeys(own, "person")
    origins |= {item.column: item.kind for item in items}
    fields |= {name: _absent(name, kind, flow.people) for name, kind in wanted.items() if name not in fields}
    settled = framing.model_copy(update={"columns": wanted or origins})
    return Framed(replace(flow, framing=settled), Sheet(fields, notes))


def name_tests(study: Study) -> None:
    """So that the Lab panels page offers an export's results. What the user has called one stays."""
    framing, said, tests = study.choices.framing, records(study), []
    for column in study.schema.columns:
        if framing and framing.columns.get(column.name) == "test":
            plain, values = re.split(r" \(|, ", column.label)[0], study.rows.frame[column.name]
            used = bool(known(plain)) or values.nunique() >= min(FEWEST_VALUES, values.count())
            texts = {"name": column.label, "unit": column.unit[:MAX_LABEL], "category": category_of(plain)}
            if own := said.get(column.name):
                used, texts = own.used, texts | {"name": own.name, "category": own.category}
            tests.append(LabTest(column=column.name, used=used, **texts))
    describe(study, tests)


def _of_people(people: pa.Table, flow: Flow) -> dict[str, Field]:
    """Without the details that this export has for nobody."""
    fields = {}
    for given in people.column_names:
        name, label = (
            (flow.framing.outcome_column, flow.outcome)
            if given == OUTCOME
            else (given, LABELS.get(given, ""))
        )
        cells, wanted = cells_of(people[given]), flow.framing.columns
        if given == OUTCOME or (name in wanted if wanted else filled(cells).any()):
            fields[name] = Field(name, cells, label, unit="years" * (name == "age"))
    return fields


def _summarised(
    staged: Staged, history: History, tests: list[Item], ids: pa.ChunkedArray, progress: Progress
) -> tuple[dict[str, Field], list[str]]:
    """By the code that adds any long table of results, with the day before the index date as its last."""
    if not tests:
        return {}, []
    framing = history.framing
    eve = str(framing.index - timedelta(days=1))
    window = Window(index=eve, summary=framing.summary).model_copy(
        update={"look_back": framing.look_back - 1}
    )
    person = Column(name=ID, kind=Kind.TEXT, role=Role.ID, label=ID)
    schema = Schema(columns=(person,), outcome=Outcome(column=OUTCOME, positive=(), negatives_callable=True))
    rows = Table.of(schema, pd.DataFrame({ID: pd.Series(ids, dtype="str")}))
    with tempfile.TemporaryDirectory(dir=staged.folder) as folder:
        typed = Path(folder) / "results.parquet"
        read = read_results(history.results(tests), PARTS, Reading(decimal=staged.facts.decimal), typed)
        summed = summarise(typed, read, rows, windows(rows, read, window), window, Path(folder), progress)
    counted = f"results in the {phrasing.counted(framing.look_back, 'day')} before the index date"
    addition = Addition("", window.summary, counted, read, summed, ())
    found = {test.name: (test.unit, own) for test, own in zip(summed.tally.tests, summed.values, strict=True)}
    trend, fields = window.summary == "trend", {}
    for item in tests:
        unit, values = found.get(item.column) or ("", np.full(len(rows), np.nan))
        unit = f"{unit} a day".strip() if trend else unit
        fields[item.column] = Field(item.column, values, item.label, unit)
    return fields, [addition.sentence, *addition.notes]


def _passed_over(history: History, others: int) -> Iterator[str]:
    for late, what in zip(history.too_late(), ("result", "condition"), strict=True):
        if late:
            these = phrasing.counted(late, what)
            yield f"Left out {these} dated before the index date but not known by then."
    if others:
        yield f"Left out {phrasing.counted(others, 'code')} that few people have, or that hold free text."


def _absent(name: str, origin: Origin, rows: int) -> Field:
    """Nobody in this export has the code."""
    return Field(name, Text.of(pa.repeat("No", rows)) if origin == "condition" else np.full(rows, np.nan))
