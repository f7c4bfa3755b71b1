"""Who is in a cohort."""

import numpy as np

from core.base import Frozen, Mask
from core.data.cohort import Cohort
from core.data.conditions import all_of
from core.workspace.study import Study


class Census(Frozen):
    people: int
    labelled: int
    cases: int


def members(study: Study, cohort: Cohort) -> Mask:
    """Over `study.people`, exactly, however few of them are drawn."""
    people = study.people
    mask = all_of(study.checked(cohort).conditions, people.frame)
    if cohort.region is not None:
        # Imported here so that a command with no lasso does not wait for scikit-learn and numba.
        from core.analysis.plane import plane
        from core.projections.geometry import inside

        mask &= inside(plane(study, cohort.region.projection).drawn, np.array(cohort.region.corners))
    if cohort.included:
        mask |= people.ids.isin(cohort.included).to_numpy()
    if cohort.excluded:
        mask &= ~people.ids.isin(cohort.excluded).to_numpy()
    return mask


def member_rows(study: Study, cohort: Cohort) -> Mask:
    """Over `study.rows`: every row of the cohort's people."""
    rows = study.rows
    return np.isin(rows.positions[rows.latest], study.people.positions[members(study, cohort)])


def census(study: Study, cohort: Cohort) -> Census:
    chosen, people = members(study, cohort), study.people
    return Census(
        people=int(np.count_nonzero(chosen)),
        labelled=int(np.count_nonzero(chosen & people.labelled)),
        cases=int(np.count_nonzero(chosen & people.case)),
    )
