"""The cohort's rules. Choosing one lights its people on the map and counts them in the matrix."""

from typing import Any

import dash_ag_grid as dag
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from app.cache import cached
from app.components import card, icon, loading, state
from app.context import COHORT, SHOWN, Shown, shown_study
from app.rule_words import MEASURES, UNSEEN, VERDICTS
from core import phrasing
from core.analysis.rules.listing import Rule, confirmed_rules
from core.data.conditions import describe_all
from core.workspace.study import Study
from pages.risk_map.links import RULE

GRID, FRAME, EMPTY, HINT, CLEAR = (f"rules-{part}" for part in ("grid", "frame", "empty", "hint", "clear"))

COLUMNS = (  # with their least and greatest widths
    ("coverage", "People (coverage)", 112, 140),
    ("confidence", "Cases (confidence)", 112, 148),
    ("lift", "Lift", 54, 62),
    ("odds_ratio", "Odds ratio", 58, 96),
)
CHECKED = "Found in one half of the people and checked in the other. Choose one to see it on the map."
EXPLORATORY = "These people were chosen by looking at outcomes, so their rules cannot be confirmed here."


def layout() -> Component:
    columns: list[dict[str, Any]] = [
        {
            "field": "text",
            "headerName": "People with",
            "flex": 380,
            "minWidth": 136,
            "wrapText": True,
            "autoHeight": True,
            "cellClass": "rule-text",
        },
        *(
            {
                "field": field,
                "headerName": title,
                "headerTooltip": MEASURES[field].meaning,
                "flex": width,
                "minWidth": least,
                "maxWidth": width,
                "wrapText": True,
                "type": "rightAligned",
                "sortingOrder": ["desc", "asc", None],
                "valueFormatter": {"function": f"params.data.shown.{field}"},
            }
            for field, title, least, width in COLUMNS
        ),
        {
            "field": "held_out",
            "headerName": "Unseen half (95% interval)",
            "headerTooltip": UNSEEN,
            "flex": 260,
            "minWidth": 116,
            "maxWidth": 260,
            "wrapText": True,
            "autoHeight": True,
            "valueFormatter": {"function": "params.data.shown.held_out"},
            "cellClassRules": {"confirmed": "params.data.confirmed", "doubtful": "!params.data.confirmed"},
        },
    ]
    grid = dag.AgGrid(
        id=GRID,
        columnDefs=columns,
        rowData=[],
        getRowId="params.data.id",
        defaultColDef={
            "resizable": False,
            "suppressMovable": True,
            "cellDataType": False,
            "wrapHeaderText": True,
            "autoHeaderHeight": True,
        },
        dashGridOptions={
            "domLayout": "autoHeight",
            "rowSelection": {"mode": "singleRow", "enableClickSelection": True, "checkboxes": True},
            "selectionColumnDef": {"width": 40, "headerName": "Chosen", "headerClass": "unseen-heading"},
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
        Input(GRID, "selectedRows"),
        State(RULE, "data"),
        prevent_initial_call=True,
    )
    dash.clientside_callback(
        ClientsideFunction("rules", "clear"), Input(CLEAR, "n_clicks"), prevent_initial_call=True
    )
    dash.clientside_callback("(rule) => !rule", Output(CLEAR, "hidden"), Input(RULE, "data"))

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
        found = cached(confirmed_rules, study, cohort)
        if not found.rules:
            return [], [], True, state("search", "No group stands out", html.P(found.search.why_none)), ""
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
        **{field: getattr(cover, field) for field, *_ in COLUMNS},
        "held_out": rate and rate.value,
        "confirmed": rule.verdict == "confirmed",
        "shown": {
            "coverage": f"{cover.covered:,} ({phrasing.percent(cover.coverage)})",
            "confidence": f"{cover.hits:,} ({phrasing.percent(cover.confidence)})",
            **{field: MEASURES[field].of(cover) for field in ("lift", "odds_ratio")},
            "held_out": check,
        },
    }
