"""Risks as a table, for a study's own rows or for a new file."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.analysis.risks import active_model, learned_from, saved_risks
from core.analysis.selection import member_rows, select
from core.base import Floats, Ints
from core.data.cohort import EVERYONE, Cohort
from core.data.columns import Role
from core.data.conditions import Criterion
from core.data.schema import Schema
from core.data.table import Table
from core.errors import UserError
from core.importing.conforming import Conformed, conform
from core.importing.shifts import shifts
from core.parallel import on_cluster
from core.reading.options import Reading
from core.reading.partitions import Partition, read_partitions
from core.reading.sheet import Sheet
from core.workspace.study import Study

if TYPE_CHECKING:
    from core.models.scorer import Scorer

SHIFT_ROWS = 500_000
"""Of a folder's rows, this many are compared with the study."""


@dataclass(frozen=True)
class Scores:
    table: pd.DataFrame
    """`id` and `risk`, a line for each input row in order, with its person's risk if they are eligible."""
    unseen: dict[str, int]
    recognised: int
    """Rows of people whom the model was trained on."""


def score_study(study: Study, cohort: Cohort) -> Scores:
    rows = study.rows
    chosen = np.ones(len(rows), dtype=bool) if cohort == EVERYONE else member_rows(study, cohort)
    table = _table(rows, saved_risks(study, rows))[chosen]
    return Scores(table, {}, int(np.count_nonzero(chosen & learned_from(study, rows))))


def score_sheet(study: Study, sheet: Sheet, cohort: Cohort, *, accept_shift: bool) -> Scores:
    """Anyone the model trained on is recognised, and scored by the fold that left them out."""
    study.require_confirmed()
    new = conform(sheet, study.scored, also=_tested(cohort.conditions))
    if not accept_shift:
        _refuse_shifts(study, new.table)
    return _scores(study, new, cohort, active_model(study).row_risks(new.table))


def score_partitions(
    study: Study, parts: Sequence[Partition], reading: Reading, cohort: Cohort, *, accept_shift: bool
) -> Scores:
    """As if they were one sheet, though no process holds them all.

    Each is read twice: for who is in it, since a person may be in several, and then to be scored.
    """
    study.require_confirmed()
    schema, model, wanted = study.scored, active_model(study), _tested(cohort.conditions)
    reading = reading.model_copy(update={"doubt_decimal": study.choices.told_decimal})
    telling = schema.having(Role.ID) or schema.predictors
    kept = {
        *wanted,
        *_tested(schema.eligibility),
        *(c.name for c in (*telling, *schema.having(Role.INDEX_DATE))),
    }
    readers = [partial(_conformed, part, reading, schema, wanted) for part in parts]
    share = min(1, SHIFT_ROWS / sum(part.rows for part in parts))
    frames, samples, unseen = zip(
        *on_cluster(partial(_survey, read, kept, share) for read in readers), strict=True
    )
    if not accept_shift:
        _refuse_shifts(study, Table.of(schema, pd.concat(samples)))

    rows = Table.of(schema, pd.concat(frames))
    folds = np.split(model.fold_of(rows.keys), np.cumsum([len(frame) for frame in frames])[:-1])
    nameless = replace(model, members=pd.DataFrame())
    risks = on_cluster(partial(_risks, nameless, *given) for given in zip(readers, folds, strict=True))
    new = Conformed(rows, dict(sum(map(Counter, unseen), Counter[str]())))
    return _scores(study, new, cohort, np.where(rows.eligible, np.concatenate(list(risks)), np.nan))


def _conformed(part: Partition, reading: Reading, schema: Schema, also: Sequence[str]) -> Conformed:
    return conform(read_partitions([part], reading), schema, also=also)


def _survey(
    read: Callable[[], Conformed], kept: set[str], share: float
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, int]]:
    new = read()
    return new.table.frame[sorted(kept)], new.table.frame.sample(frac=share, random_state=0), new.unseen


def _risks(model: "Scorer", read: Callable[[], Conformed], fold: Ints) -> Floats:
    from core.models.folds import by_fold

    return by_fold(model.matrix(read().table), fold, model.risks, ())


def _tested(criteria: Iterable[Criterion]) -> list[str]:
    return [name for criterion in criteria for name in criterion.columns]


def _refuse_shifts(study: Study, rows: Table) -> None:
    if found := shifts(rows, study.whole.rows, study.scored.predictors):
        raise UserError(
            f"The file does not look like the study: {'; '.join(found)}. "
            "Check the units and spellings or, if they are right, add --accept-shift."
        )


def _scores(study: Study, new: Conformed, cohort: Cohort, row_risks: Floats) -> Scores:
    rows = new.table
    chosen = select(study, cohort, rows)[rows.speaker]
    recognised = int(np.count_nonzero(chosen & learned_from(study, rows)))
    return Scores(_table(rows, row_risks)[chosen], new.unseen, recognised)


def _table(rows: Table, row_risks: Floats) -> pd.DataFrame:
    return pd.DataFrame({"id": rows.ids, "risk": row_risks[rows.speaker]})
