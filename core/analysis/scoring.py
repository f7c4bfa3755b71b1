"""Risks as a table, for a study's own rows or for a new file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core.analysis.risks import active_model, saved_risks
from core.analysis.selection import members
from core.base import Floats
from core.data.cohort import Cohort
from core.data.conditions import all_of
from core.data.conforming import conform, shifts
from core.data.reading import read_sheet
from core.data.table import Table
from core.errors import UserError
from core.workspace.study import Study


@dataclass(frozen=True)
class Scores:
    table: pd.DataFrame
    """`id` and `risk`, a line for each input row in order. The ineligible have no risk."""
    unseen: dict[str, int]


def score_study(study: Study, cohort: Cohort) -> Scores:
    rows = study.rows
    if cohort != Cohort():
        rows = rows.take(np.isin(rows.positions[rows.latest], study.people.positions[members(study, cohort)]))
    return Scores(_table(rows, saved_risks(study, rows)), {})


def score_file(
    study: Study, path: Path, cohort: Cohort, *, accept_shift: bool, decimal: str | None
) -> Scores:
    """Anyone the model trained on is recognised, and scored by the fold that left them out."""
    wanted = [condition.column for condition in cohort.conditions]
    new = conform(read_sheet(path), study.schema, also=wanted, decimal=decimal)
    rows = new.table
    if not accept_shift and (found := shifts(rows, study.whole.rows)):
        raise UserError(
            f"The file does not look like the study: {'; '.join(found)}. "
            "Check the units and spellings or, if they are right, add --accept-shift."
        )
    chosen = all_of(cohort.conditions, rows.frame)[rows.latest]
    return Scores(_table(rows, active_model(study).risks(rows))[chosen], new.unseen)


def _table(rows: Table, risk: Floats) -> pd.DataFrame:
    return pd.DataFrame({"id": rows.ids, "risk": risk})
