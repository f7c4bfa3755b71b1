"""The cohort's rules. Choosing one lights its people on the map and counts them in the matrix."""

from typing import Any

import dash_ag_grid as dag
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from app.cache import cached
from app.components import card, icon, loading, state
from app.context import COHORT, SHOWN, Shown, shown_study
from core import phrasing
from core.analysis.rules import Rule, confirmed_rules
from core.data.conditions import describe_all
from core.rules.hotspot import Settings
from core.workspace.study import Study
from pages.risk_map.links import RULE

GRID, FRAME, EMPTY, HINT, CLEAR = (f"rules-{part}" for part in ("grid", "frame", "empty", "hint", "clear"))

VERDICTS = {"confirmed": "✓ Confirmed", "unconfirmed": "Not confirmed", "exploratory": "Exploratory"}
MEASURES = (
    (
        "coverage",
        "People (coverage)",
        140,
        "How many with a known outcome meet the rule, and their share of the cohort.",
    ),
    ("confidence", "Cases (confidence)", 148, "How many of those people are cases, and their share."),
    ("lift", "Lift", 62, "How many times the cohort's rate of cases the rule's rate is."),
    ("odds_ratio", "Odds ratio", 96, "The odds of being a case inside the rule, over the odds outside it."),
)
CHECKED = "Found in one half of the people and checked in the other. Choose one to see it on the map."
EXPLORATORY = "These people were chosen by looking at outcomes, so their rules cannot be confirmed here."


def layout() -> Component:
    columns: list[dict[str, Any]] = [
        {
            "field": "text",
            "headerName": "People with",
            "flex": 1,
            "minWidth": 240,
            "wrapText": True,
            "autoHeight": True,
            "cellClass": "rule-text",
        },
        *(
            {
                "field": field,
                "headerName": title,
                "headerTooltip": meaning,
                "width": width,
                "type": "rightAligned",
                "sortingOrder": ["desc", "asc", None],
                "valueFormatter": {"function": f"params.data.shown.{field}"},
            }
            for field, title, width, meaning in MEASURES
        ),
        {
            "field": "held_out",
            "headerName": "Unseen half (95% interval)",
            "headerTooltip": "The rate of cases among people the search did not see. Confirmed means "
            "that it is above the rest of the cohort's, allowing for the number of rules tried.",
            "width": 260,
            "valueFormatter": {"function": "params.data.shown.held_out"},
            "cellClassRules": {"confirmed": "params.data.confirmed", "doubtful": "!params.data.confirmed"},
        },
    ]
    grid = dag.AgGrid(
        id=GRID,
        columnDefs=columns,
        rowData=[],
        getRowId="params.data.id",
        defaultColDef={"resizable": False, "suppressMovable": True, "cellDataType": False},
        dashGridOptions={
            "domLayout": "autoHeight",
            "rowSelection": {"mode": "singleRow", "enableClickSelection": True, "checkboxes": True},
            "selectionColumnDef": {"width": 40},
            "rowHeight": 34,
            "headerHeight": 32,
            "animateRows": False,
            "suppressNoRowsOverlay": True,
            "tooltipShowDelay": 300,
        },
        style={"height": None},
    )
    tools = [
        html.P(id=HINT, className="hint"),
        html.Button([icon("x-lg"), "Clear rule"], id=CLEAR, className="btn btn-quiet", hidden=True),
    ]
    body = loading([html.Div(grid, id=FRAME), html.Div(id=EMPTY)], {GRID: "rowData"})
    return card("High-risk groups", [dcc.Store(id=RULE), body], tools=tools, name="rule-panel")


def register(dash: Dash) -> None:
    dash.clientside_callback(
        ClientsideFunction("rules", "choose"),
        Output(CLEAR, "hidden"),
        Input(GRID, "selectedRows"),
        State(RULE, "data"),
        prevent_initial_call=True,
    )
    dash.clientside_callback(
        ClientsideFunction("rules", "clear"), Input(CLEAR, "n_clicks"), prevent_initial_call=True
    )

    dash.clientside_callback(
        ClientsideFunction("rules", "forget"),
        Output(RULE, "data"),
        Input(COHORT, "data"),
        State(RULE, "data"),
    )

    @dash.callback(
        Output(GRID, "rowData"),
        Output(GRID, "selectedRows"),
        Output(FRAME, "hidden"),
        Output(EMPTY, "children"),
        Output(HINT, "children"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
    )
    def mine(shown: Shown | None, key: str | None) -> tuple[Any, ...]:
        study = shown_study(shown)
        cohort = study.cohort(key)
        found = cached(confirmed_rules, study, cohort, Settings())
        if not found.rules:
            return [], [], True, state("search", "No group stands out", html.P(found.why_none)), ""
        rows = [_row(study, key, rank, rule) for rank, rule in enumerate(found.rules)]
        return rows, [], False, None, EXPLORATORY if cohort.saw_outcome else CHECKED


def _row(study: Study, key: str | None, rank: int, rule: Rule) -> dict[str, Any]:
    cover = rule.cover
    check, rate = VERDICTS[rule.verdict], rule.held_out.rate if rule.held_out else None
    if rate is not None and rate.total:
        check += f": {phrasing.percent(rate.value)} ({phrasing.percent_range(rate.interval)})"
    return {
        "id": f"{key}-{rank}",
        "rule": [condition.model_dump() for condition in rule.conditions],
        "text": describe_all(rule.conditions, study.schema.columns),
        **{field: getattr(cover, field) for field, *_ in MEASURES},
        "held_out": rate and rate.value,
        "confirmed": rule.verdict == "confirmed",
        "shown": {
            "coverage": f"{cover.covered:,} ({phrasing.percent(cover.coverage)})",
            "confidence": f"{cover.hits:,} ({phrasing.percent(cover.confidence)})",
            "lift": f"{cover.lift:.1f}×",
            "odds_ratio": f"{cover.odds_ratio:.1f}",
            "held_out": check,
        },
    }
