"""Choosing the variables that a search may use."""

from collections.abc import Sequence

from dash import dcc, html
from dash.development.base_component import Component

from app.components import remembered
from core.analysis.variables import chosen_variables, variables
from core.errors import UserError
from core.workspace.study import Study


def layout(study: Study, control_id: str) -> Component:
    choice = dcc.Dropdown(
        [{"value": column.name, "label": column.label} for column in variables(study.schema)],
        [column.name for column in study.schema.predictors],
        id=control_id,
        multi=True,
        debounce=True,
        clearable=False,
        maxHeight=360,
        **remembered(study),
    )
    return html.Div([html.Label("Variables", htmlFor=control_id), choice], className="field variables")


def names_of(study: Study, chosen: Sequence[str] | None) -> tuple[str, ...]:
    """As settings hold them: nothing for the predictors."""
    if not chosen:
        raise UserError("Choose at least one variable.")
    columns = chosen_variables(study.schema, chosen)
    return () if columns == study.schema.predictors else tuple(column.name for column in columns)
