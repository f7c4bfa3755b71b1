"""Which patterns one person matches, and the weight of evidence of each."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, html
from dash.development.base_component import Component

from app.components import Child, button, card, field
from app.person import name_of, push_bar
from app.shell import patient
from core import phrasing
from core.analysis.evidence import Evidence, Match, evidence
from core.analysis.risks import risks
from core.data.columns import Role
from core.errors import UserError
from core.workspace.study import Study
from pages.patterns.links import JOB, VIEWING, View

WHO, BODY = "evidence-who", "evidence-body"
MOST_SHOWN = 14
TYPING_MS = 400


def layout(study: Study) -> Component:
    has_id = study.schema.having(Role.ID)
    box = dbc.Input(
        id=WHO,
        size="sm",
        debounce=TYPING_MS,
        autocomplete="off",
        placeholder=f"Type {'an id' if has_id else 'a row'}",
    )
    label = "Id" if has_id else "Row"
    return card("One person", [html.Div(id=BODY)], tools=[field(label, box)], name="evidence")


def register(dash: Dash) -> None:
    @dash.callback(Output(BODY, "children"), JOB.advanced, Input(WHO, "value"), *VIEWING)
    def draw(_advanced: object, who: str | None, *viewing: Any) -> list[Child]:
        view = View.of(*viewing)
        if not view.found.patterns and not view.found.votes:
            return [html.P("The patterns that a person matches are shown here.", className="hint")]
        try:
            found = evidence(view.study, view.query.cohort, view.found, (who or "").strip() or None)
        except UserError as error:
            return [html.P(str(error), className="error", role="alert")]
        patterns = [match for match in found.matches if len(match.members) > 1]
        singles = sorted((m for m in found.matches if len(m.members) == 1), key=lambda m: -abs(m.weight or 0))
        shown = [*patterns, *singles[: max(0, MOST_SHOWN - len(patterns))]]
        longest = max([1.0, *(abs(match.weight or 0) for match in shown)])
        rows = [_row(view, match, longest) for match in shown]
        if rest := singles[len(shown) - len(patterns) :]:
            rows.append(_sum(phrasing.counted(len(rest), "other value"), sum(m.weight or 0 for m in rest)))
        if view.found.votes:
            rows.append(_sum("Score", found.score))
        position = int(view.study.people.positions[found.place])
        told = (
            "The longest patterns count first, and no variable counts twice; one that is struck out was "
            "passed over. The sum is a score, not a risk."
        )
        return [
            html.P(
                ("" if (who or "").strip() else "An example: ") + _sentence(view, found, len(patterns)),
                className="lead-in",
                role="status",
            ),
            html.Table(html.Tbody(rows), className="votes"),
            html.P(told, className="hint", hidden=not view.found.votes),
            html.P(button("Open their page", patient.opener(position, "patterns"), sign="person-vcard")),
        ]


def _sentence(view: View, found: Evidence, patterns: int) -> str:
    study = view.study
    told = f"{name_of(found.id, study.schema)} matches {phrasing.counted(patterns, 'pattern')}."
    if study.model is None:
        return told
    return f"{told} Their risk, by the study’s model, is {phrasing.percent(risks(study)[found.place])}."


def _row(view: View, match: Match, longest: float) -> Component:
    cells = []
    if view.found.votes:
        weight = "" if match.weight is None else f"{match.weight:+z.2f}"
        cells = [
            html.Td(push_bar(match.weight or 0, longest) if match.counts else None),
            html.Td(weight if match.counts else html.Del(weight)),
        ]
    look = "single" if len(match.members) == 1 else "" if match.counts or not view.found.votes else "passed"
    return html.Tr([html.Th(view.words(match.members), scope="row"), *cells], className=look)


def _sum(label: str, total: float) -> Component:
    return html.Tr([html.Th(label, scope="row"), html.Td(), html.Td(f"{total:+z.2f}")], className="sum")
