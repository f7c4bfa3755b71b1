"""From what a user asks of a map to its design, and whom and what it is fitted on."""

from collections.abc import Mapping

import numpy as np

from core.analysis.selection import members, within
from core.analysis.variables import chosen_variables
from core.base import Ints
from core.data.cohort import EVERYONE, MAP_NAMES, MAX_WEIGHT, Cohort, Design, Projection
from core.data.columns import Column, Role
from core.data.conditions import Condition
from core.data.schema import Schema
from core.data.table import Table
from core.errors import UserError
from core.evaluation.splits import at_most, require_enough
from core.workspace.study import Study

MAX_FITTED = 50_000


def projections(schema: Schema) -> list[Projection]:
    return [name for name in MAP_NAMES if name != "lda2" or len(schema.outcome_column.levels) > 2]


def designed(
    study: Study,
    projection: Projection,
    weights: Mapping[str, float] | None = None,
    fitted_on: Cohort = EVERYONE,
) -> Design:
    """`weights` names every column to use. Equal maps get equal designs, and so share their results."""
    schema = study.schema
    if projection not in projections(schema):
        raise UserError("LD1 × LD2 needs an outcome of three or more classes.")
    given = {schema.column(name).name: weight for name, weight in (weights or {}).items()}
    if wrong := [name for name, weight in given.items() if not 0 < weight <= MAX_WEIGHT]:
        raise UserError(f"The weight of '{wrong[0]}' must be over 0 and at most {MAX_WEIGHT}.")
    factors = tuple((c.name, given.get(c.name, 1.0)) for c in chosen_variables(schema, list(given)))
    return Design(
        projection=projection,
        factors=() if factors == tuple((c.name, 1.0) for c in schema.predictors) else factors,
        fitted_on=None if fitted_on == EVERYONE else _own_people(study, fitted_on),
    )


def weighted_columns(schema: Schema, design: Design) -> tuple[tuple[Column, ...], tuple[float, ...]]:
    pairs = design.factors or [(column.name, 1.0) for column in schema.predictors]
    return tuple(schema.column(name) for name, _ in pairs), tuple(weight for _, weight in pairs)


def fitted_rows(study: Study, design: Design) -> Ints:
    """Among `study.whole.people`, since a place must not depend on who looks."""
    return np.flatnonzero(members(study.whole, design.fitted_on or EVERYONE))


def fitting_people(study: Study, design: Design) -> Table:
    """Those with a known outcome, or a sample of MAX_FITTED of them."""
    people, rows = study.whole.people, fitted_rows(study, design)
    rows = rows[people.labelled[rows]]
    require_enough(people.case[rows], "A map")
    return people.take(at_most(MAX_FITTED, rows, people.case))


def _own_people(study: Study, cohort: Cohort) -> Cohort:
    """A map fitted on a few people would tell of them, so they must be people whom the viewer may see."""
    if study.viewer.practices is None:
        return cohort
    if not members(study, cohort).any():
        raise UserError("This cohort is empty. Change its filters first.")
    name = str(study.schema.name_of(Role.PRACTICE))
    own = Condition(column=name, op="in", value=tuple(sorted(study.people.frame[name].unique())))
    return within(study, cohort, [own], suggested=False)
