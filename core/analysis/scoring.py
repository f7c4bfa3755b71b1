"""Risks as a table, for a study's own rows or for a new file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analysis.risks import active_model, learned_from, saved_risks
from core.analysis.selection import member_rows, select
from core.base import Floats
from core.data.cohort import EVERYONE, Cohort
from core.data.table import Table
from core.errors import UserError
from core.importing.conforming import conform
from core.importing.shifts import shifts
from core.reading.sheet import Sheet
from core.workspace.study import Study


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
    wanted = [name for condition in cohort.conditions for name in condition.columns]
    new = conform(sheet, study.scored, also=wanted)
    rows = new.table
    if not accept_shift and (found := shifts(rows, study.whole.rows, study.scored.predictors)):
        raise UserError(
            f"The file does not look like the study: {'; '.join(found)}. "
            "Check the units and spellings or, if they are right, add --accept-shift."
        )
    chosen = select(study, cohort, rows)[rows.latest]
    model = active_model(study)
    recognised = int(np.count_nonzero(chosen & learned_from(study, rows)))
    return Scores(_table(rows, model.row_risks(rows))[chosen], new.unseen, recognised)


def _table(rows: Table, row_risks: Floats) -> pd.DataFrame:
    return pd.DataFrame({"id": rows.ids, "risk": row_risks[rows.latest]})
