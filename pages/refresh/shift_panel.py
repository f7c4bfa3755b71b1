"""How the columns have shifted, and the decision on an extract that is on hold."""

from dash import Dash, Input, State, ctx, html
from dash.development.base_component import Component

from app.cache import cached
from app.components import Child, aria, button, card, table
from app.context import SHOWN, Shown, shown_study
from app.shell.address import reopen
from core import phrasing
from core.analysis.refresh import adding
from core.analysis.refresh.drift import Drift, drifts
from core.workspace.actor import Right
from core.workspace.study import Study

CONFIRM, DISCARD = "refresh-confirm", "refresh-discard"
AT_FIRST = 7


def hold(study: Study) -> Component:
    choices = [
        button("Discard this extract", DISCARD, look="primary"),
        button("It is right: use it", CONFIRM, look="light"),
    ]
    may = study.actor.can(Right.MANAGE)
    body = [
        html.H2("The list is stopped: this extract is unlike the last"),
        html.Ul([html.Li(f"{doubt}.") for doubt in study.version.doubts.splitlines()]),
        html.P(
            "If units, words or ids have changed, the list would be wrong. Discarding brings "
            "back the last extract, with every call kept; "
            "or add a corrected file." + " An administrator decides." * (not may)
        ),
        html.Div(choices, className="tools", hidden=not may),
    ]
    return html.Section(body, className="panel held", **aria(label="On hold"))


def layout(study: Study) -> Component:
    found = cached(drifts, study)
    header = ("Column", "Before", "Now", "Missing")
    count = max(AT_FIRST, sum(drift.notable for drift in found.columns))
    first, rest = ([_row(drift) for drift in part] for part in (found.columns[:count], found.columns[count:]))
    confirmed = [
        f"Confirmed by {study.version.confirmed_by}: {doubt}." for doubt in study.version.doubts.splitlines()
    ]
    notes = [*study.notes, *confirmed * bool(study.version.confirmed_by)]
    body: list[Child] = [
        html.P(found.sentence, id="refresh-shifts", className="lead-in"),
        table(header, first, "numbers"),
        html.Details(
            [html.Summary(phrasing.counted(len(rest), "more column")), table(header, rest, "numbers")],
            hidden=not rest,
        ),
        *(html.P(note, className="note") for note in notes),
    ]
    return card(
        "Shifts", body, tools=[html.P("A number’s median, or the value that moved most.", className="hint")]
    )


def _row(drift: Drift) -> list[Child | list[Child]]:
    before, now = map(phrasing.percent, drift.missing)
    mark: list[Child] = [html.B("shifted", className="status status-no-answer")] * drift.notable
    return [[drift.label, " ", *mark], drift.before, drift.now, now if before == now else f"{before} → {now}"]


def register(dash: Dash) -> None:
    @dash.callback(
        Input(CONFIRM, "n_clicks"),
        Input(DISCARD, "n_clicks"),
        State(SHOWN, "data"),
        prevent_initial_call=True,
    )
    def decide(_confirms: int, _discards: int, shown: Shown | None) -> None:
        (adding.confirm if ctx.triggered_id == CONFIRM else adding.discard)(shown_study(shown))
        reopen()
