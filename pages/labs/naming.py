"""Saying which numbers are lab tests, and what their names, units and categories are."""

from typing import Any

import dash_ag_grid as dag
from dash import Dash, Input, Output, State, html
from dash.development.base_component import Component

from app.components import button, closing_dialog, dialog, open_dialog
from app.context import SHOWN, Shown, shown_study
from app.shell.address import reopen
from core.analysis.labs.tests import LabTest, candidates, describe

NAME = "lab-tests"
OPEN, GRID, SAVE = (f"lab-tests-{part}" for part in ("open", "grid", "save"))


def layout() -> list[Component]:
    """The button, and the dialog that it opens."""
    texts = (("name", "Full name", 3), ("unit", "Unit", 1.5), ("category", "Category", 2))
    columns: list[dict[str, Any]] = [
        {"field": "used", "headerName": "A test", "width": 80, "editable": True, "cellDataType": "boolean"},
        {"field": "column", "headerName": "Column", "flex": 2},
        *(
            {"field": name, "headerName": title, "flex": flex, "editable": True}
            for name, title, flex in texts
        ),
    ]
    grid = dag.AgGrid(
        id=GRID,
        columnDefs=columns,
        rowData=[],
        getRowId="params.data.column",
        defaultColDef={"cellDataType": "text", "suppressMovable": True},
        dashGridOptions={
            "rowHeight": 32,
            "headerHeight": 32,
            "singleClickEdit": True,
            "stopEditingWhenCellsLoseFocus": True,
        },
        style={"height": "50vh"},
    )
    body = [
        html.P("Tick the numbers that are lab tests, and click a name to change it. No value is converted."),
        html.Div(grid, className="panel"),
    ]
    return [
        button("Name the tests", OPEN, sign="pencil"),
        dialog(NAME, "Lab tests", body, [button("Save", SAVE, look="primary")]),
    ]


def register(dash: Dash) -> None:
    @dash.callback(
        Output(GRID, "rowData"), Input(OPEN, "n_clicks"), State(SHOWN, "data"), prevent_initial_call=True
    )
    def show(_clicks: int, shown: Shown | None) -> list[dict[str, Any]]:
        open_dialog(NAME)
        return [test.model_dump() for test in candidates(shown_study(shown))]

    @dash.callback(
        Input(SAVE, "n_clicks"), State(GRID, "rowData"), State(SHOWN, "data"), prevent_initial_call=True
    )
    def save(_clicks: int, rows: list[dict[str, Any]], shown: Shown | None) -> None:
        study = shown_study(shown)
        before = {test.column: test for test in candidates(study)}
        typed = (
            LabTest(**row | {text: row[text] or "" for text in ("name", "unit", "category")}) for row in rows
        )
        with closing_dialog(NAME):
            describe(study, [test for test in typed if before.get(test.column, test) != test])
            reopen()
