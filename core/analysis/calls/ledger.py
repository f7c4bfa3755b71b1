"""The call list's entries laid over a version's people, and so who is left to call."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from core.base import Ints, Mask
from core.data.columns import Role
from core.data.fit import same_outcome
from core.data.schema import Schema
from core.data.table import Table
from core.keys import file_key
from core.screening.entries import EXCLUSIONS, OPEN, Placement, Status
from core.workspace import calls
from core.workspace.study import Study, table_name

NO_ENTRY = -1
NO_IDS = (
    "This study has no id column, so statuses, notes and opt-outs cannot follow people into a later "
    "extract. Import it with one to keep them."
)


@dataclass(frozen=True)
class Ledger:
    entries: pd.DataFrame
    """Some are of people who are not in this version, or whom the viewer may not see."""
    place: Ints
    """For each of `study.people`, their row of `entries`, or NO_ENTRY."""
    undecided: Mask
    """Those whom no extract gives a result that ends their screening."""

    def where(self, rows: "pd.Series[bool]", otherwise: bool = False) -> Mask:
        """From a test of the entries to one of the people. Those with no entry get `otherwise`."""
        found = np.full(len(self.place), otherwise)
        found[self._entered] = rows.to_numpy(bool)[self.place[self._entered]]
        return found

    @cached_property
    def _entered(self) -> Ints:
        return np.flatnonzero(self.place != NO_ENTRY)

    @cached_property
    def waiting(self) -> Mask:
        return self.undecided & self.having(*OPEN) & ~self.excluded

    def having(self, *statuses: Status) -> Mask:
        return self.where(self.entries["status"].isin(statuses), Status.TO_CALL in statuses)

    @property
    def excluded(self) -> Mask:
        return self.where(self.entries["placement"].isin(EXCLUSIONS))


def ledger(study: Study) -> Ledger:
    def compute() -> Ledger:
        entries, place = calls.standing(study), np.full(len(study.people), NO_ENTRY, dtype=np.int32)
        if len(entries):
            own = pa.array(study.remember("persons", lambda: persons(study, study.people)))
            place = pc.index_in(own, pa.array(entries["person"], own.type)).fill_null(NO_ENTRY).to_numpy()
        return Ledger(
            entries, place, study.remember(("undecided", calls.rested_from(study)), lambda: _undecided(study))
        )

    return study.remember_latest("ledger", study.calls_key, compute)


def callable_now(study: Study) -> Mask:
    """Over `study.people`. Not the excluded, nor those who have booked, declined or been tested."""
    return ledger(study).waiting


def standing_of(study: Study, index: int) -> str:
    """Whether one of `study.people` can be called, in words."""
    held = ledger(study)
    if not held.undecided[index]:
        return f"No, {study.people.exclusions.iloc[index].lower() or 'a result is known'}"
    if held.place[index] == NO_ENTRY:
        return "Yes"
    entry = held.entries.iloc[held.place[index]]
    if entry["placement"] in EXCLUSIONS:
        return f"No, {Placement(entry['placement']).words.lower()}"
    return "Yes" if entry["status"] in OPEN else f"No, {Status(entry['status']).words.lower()}"


def persons(study: Study, people: Table) -> pd.Series:
    """What their entries are kept under. A row number means nothing in another table."""
    if study.schema.having(Role.ID):
        return people.ids
    table = study.whole.remember("file", lambda: file_key(study.path(table_name(study.version))))
    return f"{table} row " + people.ids


def _undecided(study: Study) -> Mask:
    """Where a later extract leaves an outcome blank, a case stays one, and a negative rests until recall."""
    people, versions = study.people, [v for v in study.versions() if v.number <= study.version.number]
    blank = people.callable & ~people.labelled
    if not (blank.any() and study.schema.having(Role.ID) and any(v.refreshed for v in versions)):
        return people.callable
    ids, decided = pa.array(people.ids), np.zeros(len(people), dtype=bool)
    for version in (v for v in versions[1:] if not v.held):
        schema = Schema.model_validate_json(version.schema_json)
        if (person := schema.name_of(Role.ID)) is None or not same_outcome(schema, study.schema):
            continue
        rows = pa.parquet.read_table(study.path(table_name(version)), columns=[person, schema.outcome.column])
        outcome = rows[1].to_pandas()
        was_case, was_known = (
            np.asarray(pc.is_in(ids, rows[0].filter(pa.array(chosen)).cast(ids.type)))
            for chosen in (outcome.isin(schema.outcome.positive), outcome.notna())
        )
        resting = version.day > calls.rested_from(study) and not study.schema.outcome.negatives_callable
        decided |= blank & (was_known if resting else was_case)
        blank = blank & ~was_known
    return np.asarray(people.callable & ~decided)
