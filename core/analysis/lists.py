"""The people behind a number: a cell of the matrix, a band of risk, or those who would enter or leave."""

from typing import Literal

import numpy as np
import pandas as pd

from core.analysis.calls.ledger import callable_now
from core.analysis.contest import OWN, rival
from core.analysis.risks import risks
from core.analysis.selection import members
from core.analysis.trials import predictions
from core.base import Floats, Frozen, Ints, Live
from core.data.cohort import Cohort
from core.data.columns import Role
from core.data.conditions import Condition
from core.workspace.study import Study

PAGE = 50

Among = Literal["everyone", "cases", "others", "callable"]


class Flagging(Frozen):
    """A threshold on what a model ranks by. It holds no ids, so it can stand in an address."""

    at: float
    model: str = OWN


class Pick(Frozen):
    among: Among
    rule: tuple[Condition, ...] = ()
    flagged_by: Flagging | None = None
    not_flagged_by: Flagging | None = None


class Entry(Frozen):
    position: int
    id: str
    risk: float
    outcome: str | None
    practice: str | None = None


class Listing(Live):
    total: int
    entries: tuple[Entry, ...]


def order_under(study: Study, cohort: Cohort, model: str) -> Floats:
    """What the model ranks each of `study.people` by, from 0 to 1."""
    trial = rival(study, cohort, model)
    return risks(study) if trial.is_active_model else predictions(study, trial).order[study.rows.speaks]


def listing(study: Study, cohort: Cohort, pick: Pick, page: int) -> Listing:
    picked = _picked(study, cohort, pick)
    return Listing(total=len(picked), entries=entries(study, picked[page * PAGE :][:PAGE]))


def entries(study: Study, rows: Ints) -> tuple[Entry, ...]:
    table = _table(study, rows).reset_index(names="position")
    return tuple(
        map(Entry.model_validate, table.astype(object).where(table.notna(), None).to_dict("records"))
    )


def listed_table(study: Study, cohort: Cohort, pick: Pick) -> pd.DataFrame:
    return _table(study, _picked(study, cohort, pick))


def _table(study: Study, rows: Ints) -> pd.DataFrame:
    people = study.people
    table = {"id": people.ids.iloc[rows], "risk": risks(study)[rows]}
    described = {"outcome": study.schema.outcome.column, "practice": study.schema.name_of(Role.PRACTICE)}
    return pd.DataFrame(
        table | {key: people.frame[name].iloc[rows] for key, name in described.items() if name}
    )


def _picked(study: Study, cohort: Cohort, pick: Pick) -> Ints:
    """Highest risk first. The risk is the study's, whichever model picked them."""
    people, chosen = study.people, members(study, cohort) & members(study, Cohort(conditions=pick.rule))
    groups = {"cases": people.case, "others": people.labelled & ~people.case, "callable": callable_now(study)}
    chosen = chosen & groups.get(pick.among, chosen)
    for flagging, wanted in ((pick.flagged_by, True), (pick.not_flagged_by, False)):
        if flagging:
            chosen = chosen & ((order_under(study, cohort, flagging.model) >= flagging.at) == wanted)
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(-risks(study)[rows], kind="stable")]
