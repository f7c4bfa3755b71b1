"""Loading one person's own results, and how far each test that they lack could move their estimate."""

from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
from dash import Dash, Input, Output, State, html
from dash.development.base_component import Component

from app.components import Child, button, card, field, loading, table
from app.person import name_of
from app.shell import patient
from core import phrasing
from core.analysis.labs.patient import Gap, gaps, in_cohort, own_group, own_results
from core.analysis.labs.probing import probe
from core.analysis.patient.subject import Subject
from core.data.columns import Role
from core.errors import UserError
from core.workspace.study import Study
from pages.labs.links import HELD, VIEWING, View

BOX, LOAD, ERROR, WHO, FRAME, GAPS = (
    f"labs-{part}" for part in ("id", "load", "error", "who", "person", "gaps")
)


def finder(study: Study) -> Component:
    what = "an id" if study.schema.having(Role.ID) else "a row number"
    box = dbc.Input(id=BOX, size="sm", placeholder=f"Type {what}", autocomplete="off")
    return html.Div(
        [field(f"Load {what}", box, hidden_label=True), button("Load a patient", LOAD, sign="person-down")],
        className="tools",
    )


def status() -> Component:
    return html.Div([html.P(id=ERROR, className="error", role="alert"), html.Div(id=WHO)])


def layout() -> Component:
    body = loading([html.Div(id=GAPS)], {GAPS: "children"})
    return html.Div(card("What a missing test could add", [body]), id=FRAME, hidden=True)


def register(dash: Dash) -> None:
    @dash.callback(
        Output(ERROR, "children"),
        Input(LOAD, "n_clicks"),
        Input(BOX, "n_submit"),
        State(BOX, "value"),
        State(patient.CHOSEN, "data"),
        *HELD,
        prevent_initial_call=True,
    )
    def load(
        _clicks: int, _enters: int, text: str | None, chosen: patient.Chosen | None, *viewing: Any
    ) -> str:
        view = View.of(*viewing)
        last = patient.position_of(view.study, chosen)
        try:
            if not (text or "").strip() and last < 0:
                raise UserError("Type whom to load. Left empty, it loads whoever the Patient page shows.")
            subject = (
                Subject.named(view.study, text) if text and text.strip() else Subject.at(view.study, last)
            )
        except UserError as error:
            # The last person's results must not pass for those of the person who was asked for.
            if view.person is not None:
                view.pick(dict.fromkeys(view.values), None)
            return str(error)
        view.pick(dict.fromkeys(view.held.names(own_group(subject, view.query))), subject.position)
        return ""

    @dash.callback(Output(WHO, "children"), Output(FRAME, "hidden"), *VIEWING)
    def tell(*viewing: Any) -> tuple[Component | None, bool]:
        view = View.of(*viewing)
        if view.person is None:
            return None, True
        subject = Subject.at(view.study, view.person)
        own, best = own_results(subject, view.query), own_group(subject, view.query)
        text = f" has results for {len(own) or 'none'} of the {phrasing.counted(len(view.tests), 'test')}."
        if best == view.group and best:
            text += " No larger group of their tests has a model."
        elif own and not best:
            text += " No group of them has a model."
        if not in_cohort(subject, view.query):
            text += " They are not in this cohort, whose models may not suit them."
        name = name_of(subject.row.ids.iloc[0], view.study.schema)
        return html.P(
            [button(name, patient.opener(view.person, "labs"), look="link"), text], className="note"
        ), False

    @dash.callback(Output(GAPS, "children"), *VIEWING)
    def missing(*viewing: Any) -> list[Child]:
        view = View.of(*viewing)
        if view.person is None:
            return []
        subject = Subject.at(view.study, view.person)
        found, more = gaps(subject, view.query)
        if not found:
            return [html.P("They have a result for every test.")]
        own, now = own_results(subject, view.query), None
        if group := own_group(subject, view.query):
            now = probe(view.study, view.query, group).estimate(
                np.array([own[name] for name in view.held.names(group)])
            )
        top = max((gap.estimates[1] for gap in found if gap.estimates), default=1)
        lead = f"From their own results, the estimate is {phrasing.percent(now)}. " * (now is not None)
        rest = (
            f" {phrasing.counted(more, 'rarer test')} that they lack "
            f"{'is' if more == 1 else 'are'} not tried." * bool(more)
        )
        told = (
            f"{lead}Each row is another model, of the people who had that test too, so compare within a row. "
            f"Its range is for nine in ten of those whose other results are most like this person’s.{rest}"
        )
        header = ("Test", "Likely result", "Middle estimate", "The result moves it", "")
        rows = [_gap(view, gap, top) for gap in found]
        return [html.P(told, className="prose"), html.Div(table(header, rows, "gaps"), className="scrolls")]


def _gap(view: View, gap: Gap, top: float) -> list[Child]:
    test = view.tests[gap.test]
    if gap.values is None or gap.estimates is None or gap.middle is None:
        return [test.name, "", "Too few people have it for a model", "", ""]
    low, at, high = (
        f"{100 * share / top:.1f}%" for share in (gap.estimates[0], gap.middle, gap.estimates[1])
    )
    bar = html.Span(html.I(), className="gauge", style={"--low": low, "--high": high, "--at": at})
    without = f" (without {view.names(gap.without)})" if gap.without else ""
    first, last = (float(f"{value:.3g}") for value in gap.values)
    same = len(set(map(phrasing.percent, gap.estimates))) == 1
    moves = "Hardly at all" if same else phrasing.percent_range(gap.estimates)
    return [
        test.name,
        f"{phrasing.number(first)} to {test.show(last)}",
        phrasing.percent(gap.middle) + without,
        moves,
        bar,
    ]
