"""The confirmed risk groups that the person is in, and the people who are most like them."""

from dash import Dash, Input, Output, State, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app.cache import cached
from app.components import Child, button, card, loading, table
from app.context import SHOWN, Shown, shown_study
from app.shell import patient
from core import phrasing
from core.analysis.patient.company import rules_met, similar
from core.analysis.patient.person import Explanation, person
from core.analysis.patient.subject import Subject
from core.analysis.patient.what_if import Scenario, scenario
from core.analysis.rules.listing import confirmed_rules
from core.data.cohort import EVERYONE
from core.data.columns import Role
from core.data.conditions import describe_all
from pages.patient.links import WHO

RULES, SIMILAR = "patient-rules", "patient-similar"
MOST_RULES = 5
COLUMNS_SHOWN = 3


def layout() -> list[Component]:
    return [
        card(title, [loading([html.Div(id=part)], {part: "children"})], name="company")
        for title, part in (("Confirmed risk groups", RULES), ("Similar people", SIMILAR))
    ]


def register(dash: Dash) -> None:
    listed = Input(WHO, "data"), State(SHOWN, "data")

    @dash.callback(Output(RULES, "children"), *listed)
    def groups(position: int, shown: Shown | None) -> list[Child]:
        return rule_body(_as_listed(position, shown))

    @dash.callback(Output(SIMILAR, "children"), *listed)
    def neighbours(position: int, shown: Shown | None) -> list[Child]:
        given = _as_listed(position, shown)
        return similar_body(given, person(given.subject))


def rule_body(given: Scenario) -> list[Child]:
    study = given.subject.study
    found = cached(confirmed_rules, study, EVERYONE)
    confirmed, met = sum(rule.verdict == "confirmed" for rule in found.rules), rules_met(given, found)
    if not confirmed:
        return [html.P("The study has no confirmed risk group.")]
    rows = [
        [
            describe_all(rule.conditions, study.schema.columns),
            f"{rule.cover.covered:,}",
            phrasing.percent(rule.cover.confidence),
        ]
        for rule in met[:MOST_RULES]
    ]
    more = f" These are the {MOST_RULES} with the most cases for their size." if len(met) > MOST_RULES else ""
    groups = phrasing.counted(confirmed, "confirmed group")
    sentence = f"They are in {len(met) or 'none'} of the study’s {groups}.{more}"
    listing = [table(("People with", "Known outcomes", "Cases"), rows, "figures")] if rows else []
    return [html.P(sentence, className="prose"), *listing]


def similar_body(given: Scenario, why: Explanation) -> list[Child]:
    schema, found = given.subject.study.schema, similar(given)
    rate = found.outcomes
    sentence = (
        f"Of the {rate.total:,} most like them whose outcome is known, {rate.count:,} "
        f"{'is a case' if rate.count == 1 else 'are cases'} ({phrasing.percent(rate.value)})."
    )
    main = sorted(why.reasons, key=lambda reason: -abs(reason.log_odds))[:COLUMNS_SHOWN]
    header = ["Person" if schema.having(Role.ID) else "Row", *(r.label for r in main), "Risk", "Outcome"]
    rows = [
        [
            button(entry.id, patient.opener(entry.position, "similar"), look="link"),
            *(values[reason.column] or html.Em("missing") for reason in main),
            phrasing.percent(entry.risk),
            schema.class_name(entry.outcome),
        ]
        for entry, values in zip(found.nearest, found.values, strict=True)
    ]
    # Other people's details are not for a sheet that a patient may be handed.
    return [
        html.P(sentence, className="prose"),
        html.Div(table(header, rows, "figures alike"), className="scrolls unprinted"),
    ]


def _as_listed(position: int, shown: Shown | None) -> Scenario:
    if position == patient.NEW:
        raise PreventUpdate
    return scenario(Subject.at(shown_study(shown), position), {})
