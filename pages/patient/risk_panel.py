"""The risk as a natural frequency, against the threshold and everyone else."""

from dash import html
from dash.development.base_component import Component

from app.components import Child
from app.figures import sketches
from app.person import expectation
from core import phrasing
from core.analysis.patient.standing import Standing, standing
from core.analysis.patient.what_if import Scenario

CLEAR_OF_ENDS = (12, 88)
"""In percent of the width. A label nearer an end than this turns inwards."""


def flag(risk: float, at: float) -> Component:
    on, text = risk >= at, phrasing.threshold(at)
    return html.Span(
        f"{'Flagged' if on else 'Not flagged'} (threshold {text})", className="flag" + " flag-on" * on
    )


def risk_body(given: Scenario, risk: float, at: float) -> list[Child]:
    found, frequency = standing(given.subject, risk), phrasing.frequency(risk)
    lead = [
        html.P(
            [html.Strong(phrasing.percent(risk), id="patient-risk"), flag(risk, at)], className="person-risk"
        ),
        html.P(expectation(risk), className="lead-in"),
        html.P(
            f"The study’s average is {phrasing.frequency(found.mean)}. This risk is higher than that of "
            f"{phrasing.percent(found.lower / found.people)} of its {phrasing.people(found.people)}."
        ),
    ]
    picture = html.Img(src=sketches.hundred(round(100 * risk)), alt=frequency, className="hundred")
    return [
        html.Div([html.Div(lead, className="stack"), picture], className="risk-lead"),
        *(html.P(caution, className="note note-caution") for caution in given.cautions),
        _among_everyone(found, risk, at),
        html.P(found.observed, id="patient-alike", className="note"),
    ]


def _among_everyone(found: Standing, risk: float, at: float) -> Component:
    def mark(name: str, text: str, value: float) -> Component:
        left, (low, high) = 100 * min(1, value / found.top), CLEAR_OF_ENDS
        turn = "" if low < left < high else " from-left" if left <= low else " from-right"
        return html.Span(html.Span(text), className=f"mark-{name}{turn}", style={"left": f"{left:.2f}%"})

    end = phrasing.threshold(found.top) + "+" * (found.top < 1)
    bars = [
        html.Img(src=sketches.population(found.bars), alt="How many people have each risk"),
        mark("threshold", f"Threshold {phrasing.threshold(at)}", at),
        mark("person", "This person", risk),
    ]
    ends = html.P([html.Span("0%"), html.Span("Everyone, by risk"), html.Span(end)], className="ends-of")
    return html.Div([html.Div(bars, className="population"), ends])
