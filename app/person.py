"""One person's risk, and the reasons for it."""

from dash import html
from dash.development.base_component import Component

from app.components import Child, facts
from core import phrasing
from core.analysis.person import Fact, Person, Reason
from core.data.columns import Role
from core.data.schema import Schema

NEGLIGIBLE = 0.02
LEAST_FULL_BAR = 1.0
"""In log-odds, so that small pushes look small even where there are no others."""


def name_of(person_id: str, schema: Schema) -> str:
    return f"Person {person_id}" if schema.having(Role.ID) else f"Row {person_id}"


def risk_of(found: Person) -> list[Child]:
    return [
        html.P(
            [html.Strong(phrasing.percent(found.risk), id="person-risk"), " risk"], className="person-risk"
        ),
        html.P(f"Of people scored like this, about {phrasing.frequency(found.risk)} are cases."),
    ]


def details_of(found: Person) -> list[Child]:
    for_screening = Fact(label="Can be called", value="Yes" if found.callable else "No, a result is known")
    known = (found.outcome, for_screening, *found.details)
    longest = max(LEAST_FULL_BAR, *(abs(reason.log_odds) for reason in found.reasons))
    return [
        facts([(fact.label, fact.value or "Not known") for fact in known]),
        html.H3("What moves their risk"),
        html.Table(html.Tbody([_reason(reason, longest) for reason in found.reasons]), className="reasons"),
        html.P(
            "Compared with an average person. This describes the model, not what a treatment would do.",
            className="hint",
        ),
    ]


def push_bar(log_odds: float, longest: float) -> Component:
    width = f"{50 * abs(log_odds) / longest:.1f}%"
    return html.Span(
        html.I(className=f"push push-{_way(log_odds)}", style={"width": width}), className="push-track"
    )


def _way(log_odds: float) -> str:
    return "neither" if abs(log_odds) < NEGLIGIBLE else "raises" if log_odds > 0 else "lowers"


def _reason(reason: Reason, longest: float) -> Component:
    way = _way(reason.log_odds)
    return html.Tr(
        [
            html.Th(reason.label, scope="row"),
            html.Td(reason.value or html.Em("missing")),
            html.Td(push_bar(reason.log_odds, longest)),
            html.Td("" if way == "neither" else way, className="way"),
        ]
    )
