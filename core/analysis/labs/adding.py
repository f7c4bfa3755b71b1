"""A long table of results into a study, as a column for each test in a new version."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core import phrasing
from core.analysis.labs.tests import LabTest, describe, records
from core.analysis.revision import as_stored
from core.base import Progress
from core.data.columns import Kind, Role, find_name
from core.errors import UserError, listing
from core.importing.drafting import Draft
from core.importing.values import MAX_LABEL
from core.keys import content_key
from core.labs.catalogue import category_of, known
from core.labs.options import SUMMARIES, LabOptions, Summary
from core.labs.results import Results, find_parts, read_results
from core.labs.summarising import Summaries, Summed, summarise
from core.labs.windows import windows
from core.reading.blocks import long_table
from core.reading.options import Reading
from core.reading.parquet import sheet_of_frame
from core.reading.sheet import unused_name
from core.workspace.scope import Scope
from core.workspace.study import Study


@dataclass(frozen=True)
class Addition:
    source: str
    summary: Summary
    counted: str
    """Which results count, in words."""
    read: Results
    summed: Summaries

    @property
    def sentence(self) -> str:
        tests = self.summed.tally.tests
        results = phrasing.counted(sum(test.results for test in tests), "result")
        what = SUMMARIES[self.summary].lower()
        return (
            f"{results} of {phrasing.counted(len(tests), 'test')} count. "
            f"Each person gets the {what} of {self.counted}."
        )

    @property
    def notes(self) -> list[str]:
        """All that was left out or changed."""
        return [*self.read.notes, *self._left_out(), *filter(None, map(_note, self.summed.tally.tests))]

    def _left_out(self) -> Iterator[str]:
        read, tally, counted = self.read, self.summed.tally, phrasing.counted
        if tally.unmatched_rows:
            alike = f" {tally.near_misses:,} would match but for leading zeros or letter case." * bool(
                tally.near_misses
            )
            yield (
                f"Left out {counted(tally.unmatched_rows, 'result')} of "
                f"{counted(tally.unmatched_ids, 'id')} that the "
                f"study lacks, such as {listing(tally.unmatched_examples)}.{alike}"
            )
        reasons = (
            (read.not_numbers, f"whose value is not a number, such as {listing(read.words)}"),
            (read.blank, "with no value"),
            (read.unnamed, "with no patient or no test"),
            (tally.untimed, "with no time"),
            (tally.after, "from after the index"),
            (tally.before, "from before the window"),
        )
        yield from (f"Left out {counted(count, 'result')} {why}." for count, why in reasons if count)
        if tally.undated_rows:
            yield (
                f"No result counts for {counted(tally.undated_rows, 'row')} of the study with no index date."
            )
        if tally.rare_tests:
            yield (
                f"Left out the {counted(tally.rare_tests, 'rarest test')}, "
                f"past the limit of {len(tally.tests):,}."
            )
        if read.bounded:
            yield f"{counted(read.bounded, 'bounded value')}, such as <5 or >90, read as the bound."


def _note(test: Summed) -> str:
    said = [f"{test.converted:,} converted to {test.unit}"] * bool(test.converted)
    said += [
        f"{n:,} with {unit} left out, so as not to mix with {test.unit}" for unit, n in test.foreign.items()
    ]
    said += [f"{phrasing.number(code)} taken to mean missing" for code in test.codes]
    return f"{test.name}: {'; '.join(said)}." * bool(said)


def prepare(
    study: Study,
    path: Path,
    name: str,
    reading: Reading,
    options: LabOptions,
    folder: Path,
    progress: Progress,
) -> Addition:
    """`folder` keeps the typed rows, so that another window or summary need not read the file again."""
    study.viewer.require_owner("add lab results")
    if not study.schema.having(Role.ID):
        raise UserError(
            "This study has no id column, so results cannot be matched to its people. Import it with one."
        )
    typed = folder / f"{content_key(reading, options.parts)}.parquet"
    told = typed.with_suffix(".json")
    if not told.exists():
        with long_table(path, name, reading, progress, folder) as table:
            parts = find_parts(table.names, options.parts)
            blocks = table.blocks([column for _, column in parts if column])
            told.write_text(read_results(blocks, parts, reading, typed).model_dump_json())
    read = Results.model_validate_json(told.read_bytes())
    spans = windows(study.rows, read.clock, options.window)
    summed = summarise(typed, read, study.rows, spans, options.window.summary, folder / "spill", progress)
    return Addition(name, options.window.summary, spans.words, read, summed)


def add(scope: Scope, study: Study, addition: Addition) -> tuple[Study, list[LabTest | None]]:
    """The new version, and what each test became. It passes the checks of any import, leaks among them."""
    frame, choices = as_stored(study)
    earlier = [name for name, record in records(study).items() if record.summarised]
    taken = {name: None for name in (column.name for column in study.schema.columns) if name not in earlier}
    added: dict[str, pd.Series] = {}
    tests: list[LabTest | None] = []
    for test, values in zip(addition.summed.tally.tests, addition.summed.values, strict=True):
        if not test.people or find_name(test.name, [str(study.schema.name_of(Role.ID))]):
            tests.append(None)
            continue
        tests.append(made := _as_test(test, addition.summary, float(np.nanmedian(values)), taken))
        taken[made.column], added[made.column] = None, pd.Series(values, copy=False)
        choices = choices.with_column(made.column, kind=Kind.NUMBER, label=made.name, unit=made.unit)
    if not added:
        raise UserError(" ".join(["No result counts, so nothing is added.", *addition.notes]))
    draft = Draft(sheet_of_frame(frame.assign(**added)), choices)
    notes = [
        *study.version.notes.splitlines(),
        f"From '{addition.source}': {addition.sentence}",
        *addition.notes,
    ]
    source = study.version.source + f", {addition.source}" * (addition.source not in study.version.source)
    newer = scope.add_version(
        study.record.name, draft.table(), source=source, choices=draft.choices, notes=notes
    )
    # What the user has called a test stays; its unit is that of the new results.
    said = records(study)
    kept = [
        t.model_copy(update={"name": said[t.column].name, "category": said[t.column].category})
        if t.column in earlier
        else t
        for t in tests
        if t
    ]
    describe(newer, kept, summarised=True)
    return newer, tests


def _as_test(test: Summed, summary: Summary, median: float, taken: dict[str, None]) -> LabTest:
    usual = known(test.name)
    name, column = usual.name if usual else test.name, test.name
    unit = test.unit or (usual.unit(median) if usual and summary != "trend" else "")
    if summary != "mean":
        name, column = f"{name}, {SUMMARIES[summary].lower()}", f"{column} {summary}"
    if find_name(column, list(taken)):
        name, column = f"{name} (results)", unused_name(f"{column} (results)", taken)
    unit = f"{unit} a day".strip() if summary == "trend" else unit
    return LabTest(
        column=column, name=name[:MAX_LABEL], unit=unit[:MAX_LABEL], category=category_of(test.name)
    )
