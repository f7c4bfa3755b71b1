"""Lab panels: an estimate from the tests that a patient really has, and how the model came to it."""

from urllib.parse import urlencode

from dash import Dash, dcc, html
from dash.development.base_component import Component

from app.components import Child, icon, state
from app.context import services
from app.page import Page
from app.shell.address import link
from core.analysis.labs.tests import lab_tests
from core.keys import content_key
from core.workspace.study import Study
from pages.labs import answer, controls, group_table, naming, person_panel, selection
from pages.labs.links import PICKED

LEAD = "Pick the tests that you have. Each frequent group of them has a model of its own."


def layout(study: Study) -> Component:
    tools: list[Child] = []
    if services().scope.manages:
        address = link("/import", "?" + urlencode({"into": study.record.name, "results": 1}))
        tools = [
            dcc.Link([icon("upload"), "Add lab results"], href=address, className="btn btn-quiet"),
            *naming.layout(),
        ]
    if not (tests := lab_tests(study)):
        how = (
            "Add a table with a row for each result, or tick the columns that are tests."
            if tools
            else "Try the kidney injury study."
        )
        return state(
            "droplet-half", "This study has no lab tests yet", html.P(how), html.Div(tools, className="tools")
        )
    return html.Div(
        [
            dcc.Store(id=PICKED, storage_type="session"),
            html.Div([html.P(LEAD, className="hint"), *tools], className="tools lab-head"),
            html.Div(
                [selection.layout(), controls.layout(person_panel.finder(study)), answer.gauge_card()],
                className="lab-top",
            ),
            answer.paths_card(),
            person_panel.layout(),
            group_table.layout(study),
        ],
        className="stack",
        key=content_key(tests),
    )


def register(dash: Dash) -> None:
    for part in (selection, controls, answer, person_panel, group_table, naming):
        part.register(dash)


PAGE = Page(
    path="/labs",
    title="Lab panels",
    group="Discover",
    icon="droplet-half",
    layout=layout,
    register=register,
    needs_model=False,
)
