"""From what a user asks of a map to its design, and whom and what it is fitted on."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core.analysis.selection import members
from core.analysis.variables import chosen_variables
from core.base import Ints
from core.data.cohort import EVERYONE, MAP_NAMES, MAX_WEIGHT, Cohort, Design, Projection
from core.data.columns import Column
from core.data.schema import Schema
from core.data.table import Table
from core.errors import UserError
from core.evaluation.splits import at_most, require_enough
from core.workspace.study import Study
from core.workspace.viewer import Viewer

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
        fitted_on=None if fitted_on == EVERYONE else fitted_on,
        practices=None if fitted_on == EVERYONE else study.viewer.practices,
    )


def weighted_columns(schema: Schema, design: Design) -> tuple[tuple[Column, ...], tuple[float, ...]]:
    pairs = design.factors or [(column.name, 1.0) for column in schema.predictors]
    return tuple(schema.column(name) for name, _ in pairs), tuple(weight for _, weight in pairs)


def fitted_rows(study: Study, design: Design) -> Ints:
    """Among `study.whole.people`, since a place must not depend on who looks."""
    chooser = replace(study, viewer=Viewer(practices=design.practices))
    chosen = chooser.people.positions[members(chooser, design.fitted_on or EVERYONE)]
    return np.searchsorted(study.whole.people.positions, chosen)


def fitting_people(study: Study, design: Design) -> Table:
    """Those with a known outcome, or a sample of them. A refresh with too few keeps the last one's axes."""
    people, rows = study.whole.people, fitted_rows(study, design)
    too_few = study.version.refreshed and not (people.enough_to_learn or design.fitted_on)
    if too_few and (before := study.whole.before()):
        return fitting_people(before, design)
    rows = rows[people.labelled[rows]]
    require_enough(people.case[rows], "A map")
    return people.take(at_most(MAX_FITTED, rows, people.case))
