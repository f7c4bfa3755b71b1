"""A long table of results into a study, as a column for each test in a new version."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core import phrasing
from core.analysis.labs.tests import LabTest, describe, from_long_tables, records
from core.analysis.revision import as_stored
from core.base import Progress
from core.data import names
from core.data.columns import Kind, Role, find_name, fold
from core.errors import UserError, listing
from core.importing.choices import Choices
from core.importing.drafting import Draft
from core.importing.values import MAX_LABEL
from core.keys import content_key
from core.labs.catalogue import category_of, known
from core.labs.kinds import Summed
from core.labs.options import SUMMARIES, LabOptions, Summary
from core.labs.parts import find_parts
from core.labs.results import Results, read_results
from core.labs.summarising import Summaries, summarise
from core.labs.windows import windows
from core.reading.blocks import long_table
from core.reading.options import Reading
from core.reading.parquet import sheet_of_frame
from core.reading.sheet import Field, Sheet, unused_name
from core.workspace.actor import Right
from core.workspace.scope import Scope
from core.workspace.study import Study

FEWEST_VALUES = 5
KEPT = "Kept as they were, from earlier results:"
ROLE_NAMES = (names.IDENTIFIER, names.CONTACT, names.PRACTICE, names.FREE_TEXT)


@dataclass(frozen=True)
class Addition:
    source: str
    summary: Summary
    counted: str
    """Which results count, in words."""
    read: Results
    summed: Summaries
    clashes: tuple[str, ...]
    """A line on each test whose name the study has already used."""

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
        return [
            *self.read.notes,
            *self._left_out(),
            *self.clashes,
            *filter(None, map(_note, self.summed.tally.tests)),
        ]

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
            (tally.after, "from after the index, which is when results stop counting"),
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
    said += [f"{test.assumed:,} with no unit taken to be in {test.unit}"] * bool(test.assumed)
    said += [f"{listing(test.spellings)} taken to be one test"] * (len(test.spellings) > 1)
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
    study.actor.require(Right.MANAGE)
    if not study.schema.having(Role.ID):
        raise UserError(
            "This study has no id column, so results cannot be matched to its people. Import it with one."
        )
    typed = folder / f"{content_key(reading, options.parts)}.parquet"
    told = typed.with_suffix(".json")
    if not told.exists():
        with long_table(path, name, reading, progress, folder) as table:
            parts = find_parts(table, options.parts)
            blocks = table.blocks([column for _, column in parts if column])
            told.write_text(read_results(blocks, parts, reading, typed).model_dump_json(), "utf-8")
    read = Results.model_validate_json(told.read_bytes())
    spans = windows(study.rows, read, options.window)
    summed = summarise(typed, read, study.rows, spans, options.window, folder / "spill", progress)
    clashes = tuple(_clashes(study, summed.tally.tests, options.window.summary))
    return Addition(name, options.window.summary, spans.words, read, summed, clashes)


def _clashes(study: Study, tests: Sequence[Summed], summary: Summary) -> Iterator[str]:
    taken = _taken(study, from_long_tables(study))
    for test in tests:
        if _is_id(study, test):
            yield f"'{test.name}' is the study's id, so it is not added."
        elif (column := _as_test(test.name, summary, taken).column) != _as_test(
            test.name, summary, {}
        ).column:
            yield (
                f"The study has a column of its own called '{test.name}', so these results go in '{column}'."
            )


def _taken(study: Study, earlier: Sequence[str]) -> dict[str, None]:
    return {column.name: None for column in study.schema.columns if column.name not in earlier}


def _is_id(study: Study, test: Summed) -> bool:
    return bool(find_name(test.name, [str(study.schema.name_of(Role.ID))]))


def add(scope: Scope, study: Study, addition: Addition) -> tuple[Study, list[LabTest | None]]:
    """The new version, and what each test became. It passes the checks of any import, leaks among them."""
    (frame, choices), earlier = as_stored(study), from_long_tables(study)
    taken = _taken(study, earlier)
    # Even where none of its results counts now, or one from after a new index would stay.
    stale = {fold(_as_test(spelled, addition.summary, taken).column) for spelled, _ in addition.read.kinds}
    gone = [name for name in earlier if fold(name) in stale]
    fields = dict(sheet_of_frame(frame.drop(columns=gone)).fields)
    tests: list[LabTest | None] = []
    for test, values in zip(addition.summed.tally.tests, addition.summed.values, strict=True):
        if not test.people or _is_id(study, test):
            tests.append(None)
            continue
        tests.append(
            made := _as_test(test.name, addition.summary, taken, test.unit, float(np.nanmedian(values)))
        )
        # A sex or a ward is a predictor, but no test.
        if not known(test.name) and pd.Series(values).nunique() < FEWEST_VALUES < test.people:
            tests[-1] = made.model_copy(update={"used": False})
        taken[made.column], fields[made.column] = None, Field(made.column, values, made.name, made.unit)
        choices = choices.with_column(made.column, kind=Kind.NUMBER, label="", unit=None)
    if not any(tests):
        raise UserError(" ".join(["No result counts, so nothing is added.", *addition.notes]))
    draft = Draft(Sheet(fields), Choices().following(choices, list(fields)))
    notes = [
        *study.version.notes.splitlines(),
        f"From '{addition.source}': {addition.sentence}",
        *addition.notes,
    ]
    if kept_on := [name for name in earlier if name not in gone]:
        notes.append(f"{KEPT} {listing(kept_on)}.")
    source = study.version.source + f", {addition.source}" * (addition.source not in study.version.source)
    newer = scope.add_version(
        study.record.name,
        draft.table(),
        source=source,
        choices=draft.choices,
        notes=notes,
        extracted=study.version.day,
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


def _as_test(
    spelled: str, summary: Summary, taken: dict[str, None], unit: str = "", median: float = np.nan
) -> LabTest:
    usual = known(spelled)
    name, column = usual.name if usual else spelled, spelled
    unit = unit or (usual.unit(median) if usual and summary != "trend" else "")
    if summary != "mean":
        name, column = f"{name}, {SUMMARIES[summary].lower()}", f"{column} {summary}"
    # An import would give a column with one of these names a role of its own.
    if find_name(column, list(taken)) or any(names.says(column, role) for role in ROLE_NAMES):
        name, column = f"{name} (results)", unused_name(f"{column} (results)", taken)
    unit = f"{unit} a day".strip() if summary == "trend" else unit
    return LabTest(column=column, name=name[:MAX_LABEL], unit=unit[:MAX_LABEL], category=category_of(spelled))
