"""The confusion matrix and its rates: empty elements, and the words for them at one threshold."""

from collections.abc import Callable, Iterable
from typing import Any

from dash import html
from dash.development.base_component import Component

from app.components import Child, aria, icon
from app.slider import slot
from core import phrasing
from core.evaluation.confusion import Confusion

CELLS = {"tp": "found", "fn": "missed", "fp": "false alarms", "tn": "rightly left"}
TERMS = {
    "tp": "True positives",
    "fn": "False negatives (type II errors)",
    "fp": "False positives (type I errors)",
    "tn": "True negatives",
}
RATES = {
    "sensitivity": ("Cases found", "sensitivity"),
    "specificity": ("Non-cases left alone", "specificity"),
    "ppv": ("Flagged who are cases", "PPV"),
    "npv": ("Unflagged who are not", "NPV"),
}


def sentence() -> Component:
    return html.P(id=slot("sentence"), className="lead-sentence", **aria(live="polite"))


def workload(*more: Child) -> Component:
    return html.P([icon("telephone"), html.Span(id=slot("workload")), *more], className="workload")


def matrix(caption_id: str, button_id: Callable[[str], Any]) -> Component:
    def cell(name: str) -> Component:
        content = [html.Strong(id=slot(name)), html.Span(CELLS[name])]
        return html.Td(
            html.Button(content, id=button_id(name), title=f"{TERMS[name]}: list these people"),
            className=f"cell-{name}",
        )

    return html.Table(
        [
            html.Caption(id=caption_id),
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


def rates(names: dict[str, tuple[str, str]]) -> Component:
    def line(name: str, plain: str, technical: str) -> Component:
        figures = [html.Strong(id=slot(name)), html.Small(id=slot(f"{name}-range"), title="95% interval")]
        return html.Div([html.Dt([plain, html.Small(technical)]), html.Dd(figures)])

    return html.Dl([line(name, *words) for name, words in names.items()], className="rates")


def among(counts: Confusion) -> str:
    return f"Among {phrasing.people(counts.labelled)} with a known outcome"


def words(counts: Confusion, negatives_callable: bool, names: Iterable[str] = RATES) -> dict[str, Any]:
    found = {
        "sentence": counts.sentence,
        "workload": counts.workload(negatives_callable=negatives_callable),
        **{cell: f"{getattr(counts, cell):,}" for cell in CELLS},
    }
    for name in names:
        rate = counts.rate(name)
        found[name], found[f"{name}-range"] = (
            phrasing.percent(rate.value),
            phrasing.percent_range(rate.interval),
        )
    return found
