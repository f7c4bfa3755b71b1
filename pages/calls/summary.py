"""How many there are to call, on what basis, and what the calls have yielded."""

from typing import Any

from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from app.components import Child, aria, icon
from app.shell.address import link, query
from core import phrasing
from core.analysis.calls.ledger import NO_IDS
from core.analysis.calls.listing import Narrowing, call_list
from core.analysis.calls.progress import yield_of
from core.analysis.calls.rows import basis
from core.analysis.risks import risks
from core.data.cohort import EVERYONE
from core.data.columns import Role
from core.errors import UserError
from core.workspace.study import Study
from pages.calls.links import CHANGED, WATCHED, Looking

BODY = "calls-summary"


def layout(_study: Study) -> Component:
    return html.Section(id=BODY, className="panel calls-summary", **aria(label="Progress"))


def register(dash: Dash) -> None:
    watched = {name: WATCHED[name] for name in ("shown", "key", "practice")}

    @dash.callback(Output(BODY, "children"), inputs={"given": watched, "_changed": Input(CHANGED, "data")})
    def summarise(given: dict[str, Any], _changed: str) -> list[Child]:
        looking = Looking.at({"view": "to-call", "assignee": None, "due": False, "search": ""} | given)
        study, practice = looking.study, looking.narrowing.practice
        to_policy = dcc.Link("See the policy", href=link("/policy", query(study.record.name, looking.key)))
        try:
            found = call_list(study, looking.cohort, Narrowing(practice=practice))
        except UserError as error:
            return [html.P([str(error), " ", to_policy], className="note note-ask", role="alert")]
        done, waiting = yield_of(study, looking.cohort, practice), len(found.rows)
        lead = f"{phrasing.people(waiting)} to call" if waiting else "Nobody is left to call"
        lead += f" at {practice}" * bool(practice) + " in this cohort" * (looking.cohort != EVERYONE)
        if waiting and found.line.score is None:
            lead += f". Expect {phrasing.expected_cases(risks(study)[found.rows].sum())} among them"
        counts = {"Called": done.called, "Reached": done.reached, "Tested": done.tested, "Found": done.found}
        words = [
            html.P(f"{lead}.", className="lead-sentence", role="status"),
            html.P(
                [
                    icon("shield-check" if study.policy else "exclamation-triangle"),
                    f" {basis(found)} ",
                    to_policy,
                ],
                id="calls-basis",
                className="hint" + " unadopted" * (study.policy is None),
            ),
            html.P(NO_IDS, className="hint unadopted", hidden=bool(study.schema.having(Role.ID))),
        ]
        tally = html.Dl(
            [html.Div([html.Dt(name), html.Dd(f"{count:,}")]) for name, count in counts.items()],
            className="tally",
        )
        return [html.Div(words), html.Div([tally, html.P(done.sentence, id="calls-yield", className="hint")])]
