"""The policy in force, and those before it."""

from dash import dcc, html
from dash.development.base_component import Component

from app.components import Child, aria, button, card, icon, table
from app.downloads import address
from app.shell.address import link, query
from core import phrasing
from core.analysis.calls.line import line_of
from core.analysis.policy import policies
from core.workspace.actor import Right
from core.workspace.records import PolicyRecord, local
from core.workspace.study import Study
from pages.policy.adopting import RESTORE


def in_force(study: Study) -> Component:
    lead, more = "No policy has been adopted.", "Until one is, the call list uses the suggested threshold."
    if policy := study.policy:
        lead = f"The call list goes by {line_of(study, policy).words}."
        more = f"Adopted {_when(policy)}. Moving the slider or training a model never changes it."
    report = html.A(
        [icon("file-earmark-text"), "Download the report"],
        href=address(study, None, "report"),
        className="btn btn-light",
        hidden=study.model is None,
    )
    words = html.Div(
        [html.P(lead, id="policy-lead", className="lead-sentence"), html.P(more, className="hint")]
    )
    calls = dcc.Link(
        "Open the list", href=link("/calls", query(study.record.name)), className="btn btn-quiet"
    )
    return html.Section(
        [words, html.Div([calls, report], className="tools")],
        className="panel headline",
        **aria(label="In force"),
    )


def layout(study: Study) -> Component:
    def row(policy: PolicyRecord) -> list[Child | list[Child]]:
        line, current = line_of(study, policy), study.policy and policy.number == study.policy.number
        restore = button("Restore", RESTORE.id(policy.number), hidden=not study.actor.can(Right.ADOPT))
        told = (
            f"{line.words[0].upper()}{line.words[1:]}; recall after "
            f"{phrasing.counted(line.recall_months, 'month')}"
        )
        return [
            str(policy.number),
            [html.Strong(told), html.P(policy.reason), html.P(f"Adopted {_when(policy)}", className="hint")],
            html.B("In force", className="status status-booked") if current else restore,
        ]

    rows = list(map(row, policies(study)))
    actions = html.Span("Actions", className="visually-hidden")
    none = html.P("Each policy is kept here, with who adopted it, when and why.", className="hint")
    return card(
        "History", [table(("Policy", "What and why", actions), rows, "with-actions") if rows else none]
    )


def _when(policy: PolicyRecord) -> str:
    moment = local(policy.created)
    return f"by {policy.author} on {phrasing.day(moment)} at {moment:%H:%M}"
