"""The slider and what it costs. Every stop's words are sent once, so dragging asks the server nothing."""

from typing import Any

import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from app.cache import cached
from app.components import Child, aria, card, icon, loading
from app.context import COHORT, SHOWN, Shown, shown_study
from core import phrasing
from core.analysis.thresholds import Ladder, ladder, threshold_sweep
from core.data.conditions import describe_all
from core.evaluation.confusion import Confusion
from core.workspace.study import Study
from pages.risk_map.links import RULE, SLIDER, ChosenRule, rule_conditions

STOPS, AMONG, RESET = "threshold-stops", "threshold-among", "threshold-reset"

CELLS = {"tp": "found", "fn": "missed", "fp": "false alarms", "tn": "rightly left"}
RATES = {
    "sensitivity": ("Cases found", "sensitivity"),
    "specificity": ("Non-cases left alone", "specificity"),
    "ppv": ("Flagged who are cases", "PPV"),
    "npv": ("Unflagged who are not", "NPV"),
}
TEXTS = ("at", "sentence", "workload", *CELLS, *RATES, *(f"{rate}-range" for rate in RATES))
LEAST_MARK_GAP = 0.15


def layout(study: Study) -> Component:
    steps = ladder(study)
    slider = dcc.Slider(
        id=SLIDER,
        min=0,
        max=len(steps.stops) - 1,
        step=1,
        value=steps.suggested,
        marks=_marks(steps),
        updatemode="drag",
        allow_direct_input=False,
        persistence=f"{study.record.id}-{study.version.number}",
        persistence_type="session",
    )
    reset = html.Button(
        [icon("magic"), f"Suggested: {phrasing.threshold(steps.stops[steps.suggested])}"],
        id=RESET,
        value=str(steps.suggested),
        className="btn btn-quiet",
        title="Finds at least four cases in five, and flags everyone whose risk is above average.",
    )
    figures = [
        dcc.Store(id=STOPS),
        html.P(id=_text("sentence"), className="lead-sentence", **aria(live="polite")),
        html.Div([html.Span(["Flag from", html.Strong(id=_text("at"))]), slider], className="slider-row"),
        _matrix(),
        html.Dl([_rate(rate) for rate in RATES], className="rates"),
        html.P([icon("telephone"), html.Span(id=_text("workload"))], className="workload"),
    ]
    return card("Threshold", [loading(figures, {STOPS: "data"})], tools=[reset], name="threshold-panel")


def register(dash: Dash) -> None:
    dash.clientside_callback(
        ClientsideFunction("threshold", "show"),
        [Output(_text(name), "children") for name in TEXTS],
        Input(STOPS, "data"),
        Input(SLIDER, "value"),
    )
    dash.clientside_callback(
        ClientsideFunction("threshold", "reset"),
        Output(SLIDER, "value"),
        Input(RESET, "n_clicks"),
        State(RESET, "value"),
        prevent_initial_call=True,
    )

    @dash.callback(
        Output(STOPS, "data"),
        Output(AMONG, "children"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
        Input(RULE, "data"),
    )
    def count(
        shown: Shown | None, key: str | None, rule: ChosenRule | None
    ) -> tuple[list[list[str]], list[Child]]:
        study = shown_study(shown)
        conditions = rule_conditions(rule)
        at_stops = cached(threshold_sweep, study, study.cohort(key), conditions).at_stops
        negatives_callable = study.schema.outcome.negatives_callable
        known = f"{phrasing.people(at_stops[0].labelled)} with a known outcome"
        among: list[Child] = [f"Among {known}, unseen by the model"]
        if conditions:
            among = [
                f"Among {known} and this rule: ",
                html.Mark(describe_all(conditions, study.schema.columns)),
            ]
        return [_words(counts, negatives_callable, bool(conditions)) for counts in at_stops], among


def _text(name: str) -> str:
    return f"threshold-{name}"


def _words(counts: Confusion, negatives_callable: bool, by_rule: bool) -> list[str]:
    """In the order of TEXTS."""
    rates = [counts.rates[name] for name in RATES]
    return [
        phrasing.threshold(counts.threshold),
        f"In this group: {counts.sentence[0].lower()}{counts.sentence[1:]}" if by_rule else counts.sentence,
        counts.workload(negatives_callable=negatives_callable),
        *(f"{getattr(counts, cell):,}" for cell in CELLS),
        *(phrasing.percent(rate.value) for rate in rates),
        *(phrasing.percent_range(rate.interval) for rate in rates),
    ]


def _marks(steps: Ladder) -> dict[Any, str]:
    """Stops of 1, 2 and 5 times a power of ten, as far as they have room."""
    marks: dict[Any, str] = {}
    last = -np.inf
    for position, stop in enumerate(steps.stops.tolist()):
        if f"{stop:.2e}"[:4] in ("0.00", "1.00", "2.00", "5.00") and position - last >= LEAST_MARK_GAP * len(
            steps.stops
        ):
            marks[position], last = phrasing.threshold(stop), position
    return marks


def _matrix() -> Component:
    def cell(name: str) -> Component:
        return html.Td([html.Strong(id=_text(name)), html.Span(CELLS[name])], className=f"cell-{name}")

    return html.Table(
        [
            html.Caption(id=AMONG),
            html.Thead(
                html.Tr([html.Td(), html.Th("Flagged", scope="col"), html.Th("Not flagged", scope="col")])
            ),
            html.Tbody(
                [
                    html.Tr([html.Th("Cases", scope="row"), cell("tp"), cell("fn")]),
                    html.Tr([html.Th("Non-cases", scope="row"), cell("fp"), cell("tn")]),
                ]
            ),
        ],
        className="matrix",
    )


def _rate(name: str) -> Component:
    plain, technical = RATES[name]
    figures = [html.Strong(id=_text(name)), html.Small(id=_text(f"{name}-range"), title="95% interval")]
    return html.Div([html.Dt([plain, html.Small(technical)]), html.Dd(figures)])
