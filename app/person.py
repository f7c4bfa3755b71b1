"""One person's risk, and the reasons for it."""

from dash import html
from dash.development.base_component import Component

from app.components import Child, button, facts
from app.shell import patient
from core import phrasing
from core.analysis.patient.person import NEGLIGIBLE, Fact, Person, Reason
from core.data.columns import Role
from core.data.schema import Schema

LEAST_FULL_BAR = 1.0
"""In log-odds, so that small pushes look small even where there are no others."""


def name_of(person_id: str, schema: Schema) -> str:
    return f"Person {person_id}" if schema.having(Role.ID) else f"Row {person_id}"


def risk_of(found: Person) -> list[Child]:
    return [
        html.P(
            [html.Strong(phrasing.percent(found.risk), id="person-risk"), " risk"], className="person-risk"
        ),
        html.P(expectation(found.risk)),
    ]


def expectation(risk: float) -> str:
    frequency = phrasing.frequency(risk)
    return f"The model expects {'about ' * frequency[0].isdigit()}{frequency} people like this to be cases."


def facts_of(found: Person) -> list[tuple[str, str]]:
    for_screening = Fact(label="Can be called", value=found.standing)
    return [
        (fact.label, fact.value or "Not known") for fact in (found.outcome, for_screening, *found.details)
    ]


def details_of(found: Person, place: str) -> list[Child]:
    """`place` tells apart the drawers of one page."""
    longest = max(LEAST_FULL_BAR, *(abs(reason.log_odds) for reason in found.reasons))
    return [
        html.P(
            button(
                "Open their page", patient.opener(found.position, place), sign="person-vcard", look="primary"
            ),
            className="prose",
        ),
        facts(facts_of(found)),
        html.H3("What moves their risk"),
        html.Table(html.Tbody([_reason(reason, longest) for reason in found.reasons]), className="reasons"),
        html.P(
            "Compared with a typical person. This describes the model, not what a treatment would do.",
            className="hint",
        ),
    ]


def push_bar(log_odds: float, longest: float) -> Component:
    width = f"{50 * abs(log_odds) / longest:.1f}%"
    return html.Span(
        html.I(className=f"push push-{way_of(log_odds)}", style={"width": width}), className="push-track"
    )


def way_of(log_odds: float) -> str:
    return "neither" if abs(log_odds) < NEGLIGIBLE else "raises" if log_odds > 0 else "lowers"


def _reason(reason: Reason, longest: float) -> Component:
    way = way_of(reason.log_odds)
    return html.Tr(
        [
            html.Th(reason.label, scope="row"),
            html.Td(reason.value or html.Em("missing")),
            html.Td(push_bar(reason.log_odds, longest)),
            html.Td("" if way == "neither" else way, className="way"),
        ]
    )
