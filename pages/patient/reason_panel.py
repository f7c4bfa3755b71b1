"""The steps from a typical person's risk to this one's."""

import math

from dash import html
from dash.development.base_component import Component
from scipy.special import expit

from app.components import Child
from app.person import LEAST_FULL_BAR, push_bar, way_of
from core import phrasing
from core.analysis.patient.dials import dial
from core.analysis.patient.person import Explanation, Reason
from core.workspace.study import Study

MOST_SHOWN = 8
MOST_NAMED = 8
A_LITTLE, A_LOT = 0.2, 0.7
"""In log-odds. The second doubles the odds."""


def reason_body(study: Study, found: Explanation) -> list[Child]:
    largest = sorted(found.reasons, key=lambda reason: -abs(reason.log_odds))
    main = largest if len(largest) <= MOST_SHOWN + 1 else largest[:MOST_SHOWN]
    rest = largest[len(main) :]
    longest, total = max(LEAST_FULL_BAR, abs(main[0].log_odds)), found.start

    def step(label: Child, values: list[Child], push: float) -> Component:
        nonlocal total
        # Rounded as running totals, so that the column adds up as it is printed.
        shown, total = round(total + push, 2) - round(total, 2), total + push
        cells = [
            *values,
            push_bar(push, longest),
            _in_words(push),
            f"{shown:+z.2f}",
            phrasing.percent(expit(total)),
        ]
        return html.Tr([html.Th(label, scope="row"), *map(html.Td, cells)])

    rows = [_end("A typical person", found.start, float(expit(found.start)))]
    rows += [step(r.label, _values(study, r), r.log_odds) for r in found.reasons if r in main]
    if rest:
        rows.append(step(f"{len(rest):,} smaller ones", ["", ""], sum(r.log_odds for r in rest)))
    rows.append(_end("This person", total, found.risk))
    header = ("", "Value", "Median", "Effect", "", "Log-odds", "Risk so far")
    head = html.Thead(html.Tr([html.Th(title, scope="col") for title in header]))
    return [
        html.P(found.sentence, className="lead-in", id="patient-why"),
        html.Div(
            html.Table([head, html.Tbody(rows)], className="reasons steps-to-risk"), className="scrolls"
        ),
        html.P(
            _missing(found), id="patient-missing", className="note" + " note-caution" * bool(found.missing)
        ),
    ]


def _end(label: str, log_odds: float, risk: float) -> Component:
    cells = [html.Td(f"{log_odds:z.2f}"), html.Td(phrasing.percent(risk))]
    return html.Tr([html.Th(label, scope="row", colSpan=5), *cells], className="sum")


def _values(study: Study, reason: Reason) -> list[Child]:
    column = study.scored.column(reason.column)
    median = math.nan if column.levels else dial(study, column).median
    return [
        reason.value or html.Em("missing"),
        "" if math.isnan(median) else phrasing.number(float(f"{median:.4g}")),
    ]


def _in_words(push: float) -> str:
    if (way := way_of(push)) == "neither":
        return "hardly any"
    return way + (" a little" if abs(push) < A_LITTLE else " a lot" if abs(push) >= A_LOT else "")


def _missing(found: Explanation) -> str:
    if not (missing := found.missing):
        return "No value is missing."
    more = f" and {len(missing) - MOST_NAMED:,} more" if len(missing) > MOST_NAMED else ""
    counts = any(r.value is None and way_of(r.log_odds) != "neither" for r in found.reasons)
    why = " A blank counts too, by what became of others with the same blank." if counts else ""
    return f"Missing: {', '.join(missing[:MOST_NAMED])}{more}.{why}"
