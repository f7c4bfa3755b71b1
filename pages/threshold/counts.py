"""What follows the slider from one set of counts: the matrix, the thousand people and the charts."""

from typing import Any

from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from app import confusion, slider
from app.cache import cached
from app.components import aria, card, loading
from app.context import COHORT, EXACT, SHOWN, Shown, shown_study
from app.people_list import at_threshold
from app.slider import slot
from core import phrasing
from core.analysis.thresholds import threshold_sweep
from core.analysis.workbench import spread
from core.evaluation.confusion import Confusion
from core.workspace.study import Study
from pages.threshold.charts import Charts

STOPS, MARKS = slider.frames_id("workbench"), slider.frames_id("marks")
AMONG, CHARTS = "workbench-among", "workbench-charts"
RATES = confusion.RATES | {
    "accuracy": ("Right answers", "accuracy"),
    "do_nothing_accuracy": ("Right answers if nobody is flagged", ""),
}
THOUSAND = {
    "tp": "cases found",
    "fn": "cases missed",
    "fp": "false alarms",
    "tn": "rightly left alone",
}


def matrix_card(study: Study) -> Component:
    body = [confusion.matrix(AMONG, at_threshold), confusion.rates(RATES)]
    if study.schema.outcome.negatives_callable:
        body.append(html.P("A false alarm here may be an undiagnosed case.", className="hint"))
    hint = html.P("Choose a cell to list its people.", className="hint")
    return card("Who is flagged", [loading(body, {AMONG: "children"})], tools=[hint])


def thousand_card() -> Component:
    picture = html.Canvas(id=slot("thousand"), width=1_000, height=400, **aria(hidden="true"))
    key = [
        html.Li([html.I(className=f"dot-{cell}"), html.Strong(id=slot(f"{cell}-share")), text])
        for cell, text in THOUSAND.items()
    ]
    body = [
        picture,
        html.P(id=slot("no-thousand"), className="hint"),
        html.Ul(key, className="thousand-key"),
        confusion.rates({"needed": ("To test for each case found", "number needed to screen")}),
    ]
    return card("In 1,000 people like these", body, name="thousand")


def charts_layout() -> Component:
    return loading(
        [dcc.Store(id=STOPS), dcc.Store(id=MARKS), html.Div(id=CHARTS, className="stack")],
        {CHARTS: "children"},
    )


def register(dash: Dash) -> None:
    @dash.callback(
        Output(STOPS, "data"),
        Output(AMONG, "children"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
        Input(EXACT, "data"),
    )
    def count(shown: Shown | None, key: str | None, exacts: slider.Exacts) -> tuple[dict[str, Any], str]:
        study = shown_study(shown)
        exact = slider.exact_of(study, exacts)
        at_stops = cached(threshold_sweep, study, study.cohort(key), (), exact).at_stops
        words = (_words(counts, study.schema.outcome.negatives_callable) for counts in at_stops)
        return slider.frames(words, exact), confusion.among(at_stops[0])

    @dash.callback(
        Output(CHARTS, "children"),
        Output(MARKS, "data"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
        Input(EXACT, "data"),
    )
    def draw(
        shown: Shown | None, key: str | None, exacts: slider.Exacts
    ) -> tuple[list[Component], dict[str, Any]]:
        study = shown_study(shown)
        cohort, exact = study.cohort(key), slider.exact_of(study, exacts)
        at_stops = cached(threshold_sweep, study, cohort, (), exact).at_stops
        charts = Charts(at_stops, cached(spread, study, cohort))
        return charts.layout(), slider.frames(map(charts.marks, at_stops), exact)


def _words(counts: Confusion, negatives_callable: bool) -> dict[str, Any]:
    needed, shares = counts.number_needed, counts.per_thousand
    return {
        **confusion.words(counts, negatives_callable, RATES),
        "calls": _calls(counts, negatives_callable),
        "needed": phrasing.decimal(needed[0] if needed else None, 1),
        "needed-range": phrasing.decimal_range(needed[1:] if needed else None, 1),
        "no-thousand": ""
        if counts.labelled
        else "This is drawn from known outcomes, and there are none here.",
        "thousand:thousand": list(shares.values()),
        **{
            f"{cell}-share": f"{n:,}" if n or not getattr(counts, cell) else "<1"
            for cell, n in shares.items()
        },
    }


def _calls(counts: Confusion, negatives_callable: bool) -> str:
    """How the people in the sentence relate to those who are called."""
    calls = phrasing.counted(counts.to_call, "call")
    if not counts.labelled:
        return f"This threshold means {calls}."
    if negatives_callable:
        return f"Anyone already diagnosed is not called, which leaves {calls}."
    return f"That counts known outcomes. Among people with no result yet, it means {calls}."
