"""Every frequent group of tests, with its model's measure. Choosing one opens it."""

from typing import Any

import dash_ag_grid as dag
import dash_bootstrap_components as dbc
from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx, html
from dash.development.base_component import Component

from app.components import card, field, remembered
from app.context import SHOWN, Shown, shown_study
from app.watch import Work
from core import phrasing
from core.analysis.labs import panels
from core.analysis.labs.groups import holdings
from core.analysis.labs.panels import Panel
from core.analysis.labs.tests import lab_tests
from core.workspace.study import Study
from pages.labs.links import ASKING, DEPTH, HELD, JOB, PICKED, SUPPORT, VALUE, View, query_of, typed_values

GRID, SENTENCE = "labs-groups", "labs-sentence"
LONG_GROUP = 6
"""A larger one is named by what it lacks, if that is shorter."""
SUPPORTS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
NUMBERS = (
    ("size", "How many", 104),
    ("patients", "People", 92),
    ("prevalence", "Cases", 116),
    ("auroc", "Test AUROC (95% interval)", 196),
)


def layout(study: Study) -> Component:
    columns: list[dict[str, Any]] = [
        {"field": "names", "headerName": "Tests", "flex": 1, "minWidth": 120, "tooltipField": "names"},
        *(
            {
                "field": name,
                "headerName": title,
                "width": width,
                "type": "rightAligned",
                "sortingOrder": ["desc", "asc"],
                "valueFormatter": {"function": f"params.data.shown.{name}"},
            }
            for name, title, width in NUMBERS
        ),
    ]
    columns[2]["initialSort"], columns[-1]["tooltipField"] = "desc", "remark"
    grid = dag.AgGrid(
        id=GRID,
        columnDefs=columns,
        rowData=[],
        getRowId="params.data.id",
        defaultColDef={"resizable": False, "suppressMovable": True, "cellDataType": False},
        dashGridOptions={
            "rowSelection": {"mode": "singleRow", "enableClickSelection": True, "checkboxes": False},
            "rowHeight": 32,
            "headerHeight": 32,
            "animateRows": False,
            "suppressNoRowsOverlay": True,
            "tooltipShowDelay": 300,
        },
        style={"height": 390},
    )
    supports = [{"value": str(share), "label": phrasing.threshold(share)} for share in SUPPORTS]
    depths = [{"value": str(depth), "label": str(depth or "Tuned")} for depth in range(11)]
    tools = [
        field(
            "Least share of people", dbc.Select(supports, "0.05", id=SUPPORT, size="sm", **remembered(study))
        ),
        field("Depth of trees", dbc.Select(depths, "0", id=DEPTH, size="sm", **remembered(study))),
    ]
    caution = (
        "Each group is measured on a tenth of its own people, "
        "so two groups’ AUROCs cannot be compared closely."
    )
    body = [
        html.P(id=SENTENCE, className="prose awaited"),
        JOB.layout(),
        grid,
        html.P(caution, className="hint"),
    ]
    return card("Groups of tests", body, tools=tools, name="lab-groups")


def register(dash: Dash) -> None:
    JOB.register(dash, _work, *ASKING)

    @dash.callback(
        Output(GRID, "rowData"), Output(SENTENCE, "children"), JOB.advanced, *ASKING, State(SHOWN, "data")
    )
    def fill(
        _advanced: object, key: str | None, support: str, depth: str, shown: Shown | None
    ) -> tuple[list[Any], str]:
        study = shown_study(shown)
        query, names = (
            query_of(study, key, support, depth),
            {test.column: test.name for test in lab_tests(study)},
        )
        held, done = holdings(study, query), panels.measured(study, query)
        found = (done.get(held.names(group)) or panels.counted(held, group) for group in held.listed[0])
        return [_row(panel, names) for panel in found], held.sentence

    @dash.callback(
        Input(GRID, "selectedRows"),
        State({"type": VALUE, "slot": ALL}, "value"),
        *HELD,
        prevent_initial_call=True,
    )
    def open_group(rows: list[dict[str, Any]] | None, _values: object, *viewing: Any) -> None:
        if rows:
            view = View.of(*viewing)
            typed = typed_values(view, ctx.states_list[0])
            view.pick({name: typed.get(name) for name in rows[0]["tests"]}, view.person)

    dash.clientside_callback(
        ClientsideFunction("labs", "opened"),
        Input(PICKED, "data"),
        State(GRID, "selectedRows"),
        prevent_initial_call=True,
    )


def _work(study: Study, key: str | None, support: str, depth: str) -> Work:
    query = query_of(study, key, support, depth)
    return Work(
        panels.MEASURE,
        panels.arguments(study, query),
        lambda: panels.remaining(study, query),
        attempt=lambda: None,
    )


def _row(panel: Panel, names: dict[str, str]) -> dict[str, Any]:
    measure = "Too few for a model" if panel.remark else "Not trained yet"
    if panel.auroc:
        interval = f" ({phrasing.decimal_range(panel.auroc.interval, 2)})" if panel.auroc.interval else ""
        measure = f"{panel.auroc.value:.3f}{interval}"
    lacking = [name for column, name in names.items() if column not in panel.tests]
    listed = ", ".join(names[test] for test in panel.tests)
    if len(panel.tests) > max(LONG_GROUP, len(lacking)):
        listed = f"All but {', '.join(lacking)}" if lacking else "All the tests"
    return {
        "id": "\n".join(panel.tests),
        "tests": panel.tests,
        "names": listed,
        "size": len(panel.tests),
        "patients": panel.patients,
        "prevalence": panel.cases.value,
        "auroc": panel.auroc and panel.auroc.value,
        "remark": panel.remark,
        "shown": {
            "size": str(len(panel.tests)),
            "patients": f"{panel.patients:,}",
            "prevalence": f"{panel.cases.count:,} ({phrasing.percent(panel.cases.value)})",
            "auroc": measure,
        },
    }
