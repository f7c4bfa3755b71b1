"""One person: their risk, the reasons for it, and what the model would say of other values."""

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app import slider
from app.components import Child, button, card, icon, loading
from app.context import COHORT, SHOWN, Shown, services, shown_study
from app.page import Page
from app.person import facts_of, name_of
from app.record_link import record_link
from app.shell import patient
from core import phrasing
from core.analysis.patient.person import Person, person
from core.analysis.patient.what_if import Scenario, scenario
from core.workspace.study import Study
from pages.patient import company_panel, finder, form, result_panel
from pages.patient.links import BODY, WHO, subject_at
from pages.patient.reason_panel import MOST_SHOWN, reason_body
from pages.patient.risk_panel import risk_body

PRINT, ASKED = "patient-print", "patient-asked"


def layout(study: Study) -> Component:
    body = loading([html.Div(id=BODY)], {BODY: "children"})
    return html.Div([slider.unseen(study), finder.layout(study), body], className="stack patient")


def register(dash: Dash) -> None:
    for part in (finder, form, result_panel, company_panel):
        part.register(dash)
    dash.clientside_callback(
        ClientsideFunction("patient", "print"), Input(PRINT, "n_clicks"), prevent_initial_call=True
    )
    dash.clientside_callback(
        ClientsideFunction("patient", "opened"),
        Output(finder.ERROR, "children", allow_duplicate=True),
        Input(ASKED, "data"),
        prevent_initial_call="initial_duplicate",
    )

    @dash.callback(
        Output(BODY, "children"),
        Input(patient.CHOSEN, "data"),
        Input(slider.SETTLED, "data"),
        Input(COHORT, "data"),
        State(SHOWN, "data"),
        State(ASKED, "data", allow_optional=True),
    )
    def show(
        chosen: patient.Chosen | None, at: float, key: str | None, shown: Shown | None, before: str | None
    ) -> Component:
        study = shown_study(shown)
        if (position := patient.position_of(study, chosen)) == patient.NOBODY:
            return finder.highest(study, study.cohort(key))
        assert chosen is not None
        if (asked := chosen["asked"]) == before:  # a filter, which must not undo what has been typed
            raise PreventUpdate
        given = scenario(subject_at(study, position), {})
        sheet = _new(given) if position == patient.NEW else _listed(given, at)
        stores = dcc.Store(id=WHO, data=position), dcc.Store(id=ASKED, data=asked)
        return html.Div([*stores, *sheet], className="stack sheet", key=asked, tabIndex=-1)


def _listed(given: Scenario, at: float) -> list[Component]:
    study, found = given.subject.study, person(given.subject)
    main = sorted(found.reasons, key=lambda reason: -abs(reason.log_odds))[:MOST_SHOWN]
    return [
        _heading(study, name_of(found.id, study.schema), found),
        _risk_and_reasons(risk_body(given, found.risk, at), reason_body(study, found)),
        _what_if(given, [reason.column for reason in main]),
        html.Div(company_panel.layout(), className="duo"),
    ]


def _new(given: Scenario) -> list[Component]:
    return [
        _heading(given.subject.study, "A new person", None),
        _what_if(given, []),
        _risk_and_reasons([html.Div(id=result_panel.NEW_RISK)], [html.Div(id=result_panel.NEW_REASONS)]),
        html.Div(company_panel.layout(), className="duo"),
    ]


def _risk_and_reasons(risk: list[Child], reasons: list[Child]) -> Component:
    return html.Div([card("Risk", risk, name="risk"), card("Why", reasons)], className="duo")


def _what_if(given: Scenario, main: list[str]) -> Component:
    beside = html.Div(result_panel.layout(given.subject.study), className="stack beside")
    return html.Div([form.layout(given, main), beside], className="duo wide-first")


def _heading(study: Study, name: str, found: Person | None) -> Component:
    tools: list[Child] = [button("Print", PRINT, sign="printer")]
    if found and (address := record_link(services().settings.record_url, study, found.id)):
        face: list[Child] = [icon("box-arrow-up-right"), "Open their record"]
        tools.insert(
            0, html.A(face, href=address, target="_blank", rel="noreferrer", className="btn btn-quiet")
        )
    known = [
        html.Div([html.Dt(label), html.Dd(value)]) for label, value in (facts_of(found) if found else ())
    ]
    source = (
        f"{study.record.title}, version {study.version.number} of {phrasing.day(study.version.day)}. "
        "Riskmap supports clinical judgement and is not a certified medical device."
    )
    body = [html.Dl(known, className="known"), html.P(source, className="hint printed")]
    return card(name, body, tools=[html.Div(tools, className="tools unprinted")], name="who")


PAGE = Page(
    path=patient.PATH, title="Patient", group="Screen", icon="person-vcard", layout=layout, register=register
)
