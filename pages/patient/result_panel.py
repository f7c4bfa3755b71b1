"""What the form's values give: the risk, the changes that would move it, and the dot on the map."""

from collections.abc import Sequence
from typing import Any

from dash import ALL, Dash, Input, Output, State, html, set_props
from dash.development.base_component import Component

from app.components import Child, button, card, graph, remembered, segments
from app.context import Shown
from app.figures.place import SLIGHT, place_figure, pull_words
from app.figures.theme import Figure, blank_figure
from app.map_choice import ADJUSTED, PLAIN_NAMES, Adjustments, design_of
from app.slider import SETTLED
from core import phrasing
from core.analysis.designs import projections
from core.analysis.patient.changes import CAUTION, Change, changes
from core.analysis.patient.person import explain
from core.analysis.patient.place import place
from core.analysis.patient.what_if import Scenario, curves
from core.analysis.risks import risks
from core.data.cohort import Projection
from core.errors import UserError
from core.workspace.study import Study
from pages.patient import company_panel, form
from pages.patient.links import FORM, OF, Boxes, read_form
from pages.patient.reason_panel import reason_body
from pages.patient.risk_panel import flag, risk_body

RESULT, CHANGES, MAP, PULLS, PROJECTION, NEW_RISK, NEW_REASONS = (
    f"whatif-{part}"
    for part in ("result", "changes", "map", "pulls", "projection", "new-risk", "new-reasons")
)
PULLS_NAMED, EDITS_NAMED = 3, 6


def layout(study: Study) -> list[Component]:
    maps = [{"value": p, "label": PLAIN_NAMES[p]} for p in projections(study.schema) if p != "umap"]
    result = [html.Div(id=RESULT, role="status"), html.P(CAUTION, className="note")]
    return [
        card("With these values", result, name="result"),
        card(
            "On the map",
            [graph(MAP), html.P(id=PULLS, className="hint")],
            tools=[segments(PROJECTION, maps, "pca", **remembered(study))],
            name="place",
        ),
        card("Small changes that move it most", [html.Div(id=CHANGES, tabIndex=-1)], name="moves"),
    ]


def register(dash: Dash) -> None:
    @dash.callback(
        Output(RESULT, "children"),
        Output(CHANGES, "children"),
        Output({"type": form.PICTURE, "slot": ALL}, "children"),
        FORM,
        State(SETTLED, "data"),
        *OF,
    )
    def answer(boxes: Boxes | None, at: float, position: int, shown: Shown | None) -> tuple[Any, ...]:
        given, columns = read_form(boxes, position, shown)
        own = curves(given, columns)
        lower, higher = (changes(own, given.risk or 0, lower=way) for way in (True, False))
        if given.subject.index is None:
            _show_new(given, at)
        lists = _changes(given, lower, higher) if given.risk is not None else []
        return _result(given, at), lists, form.pictures(given, columns, own, [*lower, *higher])

    @dash.callback(
        Output(MAP, "figure"),
        Output(PULLS, "children"),
        FORM,
        Input(PROJECTION, "value"),
        State(ADJUSTED, "data"),
        *OF,
    )
    def locate(
        boxes: Boxes | None,
        projection: Projection,
        adjustments: Adjustments,
        position: int,
        shown: Shown | None,
    ) -> tuple[Figure, str]:
        given, _ = read_form(boxes, position, shown)
        try:
            found = place(given, design_of(given.subject.study, projection, adjustments))
        except UserError as error:
            return blank_figure(), str(error)
        if found.now is None:
            return place_figure(found), "Everyone else is in grey."
        named = (
            f"{p.anchor.label} {pull_words(p)}" for p in found.pulls[:PULLS_NAMED] if abs(p.force) >= SLIGHT
        )
        ring = " The ring is where they are listed." if found.listed and found.listed != found.now else ""
        line = " Dashed is the map’s own separator." if found.frame.separator else ""
        return place_figure(found), f"{'; '.join(named) or 'Nothing pulls much'}.{ring}{line}"


def _show_new(given: Scenario, at: float) -> None:
    subject, risk = given.subject, given.risk
    waiting: list[Child] = [html.P("This appears once there is a risk.", className="hint")]
    panels = {
        NEW_RISK: waiting,
        NEW_REASONS: waiting,
        company_panel.RULES: waiting,
        company_panel.SIMILAR: waiting,
    }
    if risk is not None:
        why = explain(subject, given.values, risk)
        panels = {
            NEW_RISK: risk_body(given, risk, at),
            NEW_REASONS: reason_body(subject.study, why),
            company_panel.RULES: company_panel.rule_body(given),
            company_panel.SIMILAR: company_panel.similar_body(given, why),
        }
    for panel, children in panels.items():
        set_props(panel, {"children": children})


def _result(given: Scenario, at: float) -> list[Child]:
    subject, risk = given.subject, given.risk
    if risk is None:
        why = next(
            iter(given.problems.values()), "Type in what is known. Blanks may stay blank. Nothing is stored."
        )
        return [
            html.P(html.Strong("No estimate", id="whatif-risk"), className="person-risk none"),
            html.P(why),
        ]
    if subject.index is None:
        told = f"From {len(given.edited):,} of {phrasing.counted(given.inputs.count, 'value')}."
    elif given.edited:
        listed = phrasing.percent(risks(subject.study)[subject.index])
        told = f"Their listed risk stays {listed}."
    else:
        told = "Nothing is changed, so this is their listed risk."
    figure = html.Strong(phrasing.percent(risk), id="whatif-risk")
    return [html.P([figure, flag(risk, at)], className="person-risk"), html.P(_edits(given) + told)]


def _edits(given: Scenario) -> str:
    columns = [given.subject.study.scored.column(name) for name in given.edited]
    named = [f"{c.label} {c.show_coded(given.value(c)) or 'missing'}" for c in columns[:EDITS_NAMED]]
    more = f" and {len(columns) - len(named):,} more" * (len(columns) > len(named))
    return f"With {', '.join(named)}{more}. " * bool(named)


def _changes(given: Scenario, lower: Sequence[Change], higher: Sequence[Change]) -> list[Child]:
    if not any(column.can_change for column in given.subject.study.scored.predictors):
        unmarked = "No factor is marked as one that a person can change. The Data page can mark some."
        return [html.P(unmarked, className="hint")]

    def listing(title: str, name: str, found: Sequence[Change]) -> list[Child]:
        rows = [
            html.Tr(
                [
                    html.Th(change.label, scope="row"),
                    html.Td(
                        [
                            f"{change.before} to ",
                            button(
                                change.after, form.try_id(given, change, "list"), look="link", title="Try it"
                            ),
                        ]
                    ),
                    html.Td(phrasing.percent(change.risk)),
                ]
            )
            for change in found
        ]
        none = html.P("None, among the known values that can change.", className="hint")
        return [
            html.H3(title),
            html.Table(html.Tbody(rows), className=f"reasons changes {name}") if rows else none,
        ]

    return [
        *listing("▼ Lower", "lower", lower),
        *listing("▲ Higher", "raise", higher),
    ]
