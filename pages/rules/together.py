"""Several rules: how they overlap, what they cover together, and whether they hold in another study."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, html, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app.cache import cached
from app.components import Child, button, card, field, icon, icon_button, loading
from app.context import services
from app.downloads import address
from app.presses import Presses
from core import phrasing
from core.analysis.rules.inspecting import Conditions, Overlap, overlap
from core.analysis.rules.replication import Replica, Replication, replicate
from core.errors import UserError
from core.workspace.study import Study
from pages.rules import rule_list, rule_table
from pages.rules.links import CHOSEN, JOB, VIEWING, View

BODY, OTHER, CHECK = "together-body", "together-other", "together-check"
DROP = Presses("together-drop", ("k",))
NONE, EVERY = "none", -1
DARK_FROM = 0.7


def layout(study: Study) -> Component:
    others = [record for record in services().scope.studies() if record.id != study.record.id]
    options = [
        {"value": NONE, "label": "No other study"},
        *({"value": r.id, "label": r.title} for r in others),
    ]
    choice = dbc.Select(id=OTHER, options=options, value=NONE, size="sm", disabled=not others)
    body = [DROP.store(), loading([html.Div(id=BODY)], {BODY: "children"})]
    return card(
        "Rules together", body, tools=[html.Div(field("Check them on", choice), id=CHECK)], name="together"
    )


def register(dash: Dash) -> None:
    @dash.callback(
        Output(BODY, "children"),
        JOB.advanced,
        Input(CHOSEN, "data"),
        Input(OTHER, "value"),
        *VIEWING,
    )
    def draw(advanced: Any, stored: Any, other: str, *viewing: Any) -> list[Child]:
        view = View.of(*viewing)
        if advanced is None:
            raise PreventUpdate
        set_props(CHECK, {"hidden": view.query.target.model is not None})
        study, query, found, ticked = view.study, view.query, rule_list.listed(view), view.chosen(stored)
        rules = ticked or [rule.conditions for rule in (found.rules if found else ())]
        if not rules or not query.target.is_ready(study):
            return [html.P("Rules that you tick are compared here.", className="hint")]
        shared, there, told = cached(overlap, study, query.cohort, query.target, rules), None, []
        if other != NONE and query.target.model is None:
            second = services().scope.by_id(other)
            try:
                there = replicate(study, query.cohort, query.target, rules, second)
                told = [html.P(there.summary(second.record.title), className="lead-in", role="status")]
            except UserError as error:
                told = [html.P(str(error), className="note note-caution", role="status")]
        tools: list[Child] = [
            html.P(
                "A cell gives the share of the row’s people who also meet the column’s rule. "
                + ("" if ticked else "This is the short list; tick rules to choose your own."),
                className="hint",
            ),
            button("Untick all", DROP.id(EVERY), sign="x-lg", hidden=not ticked),
            html.A(
                [icon("download"), "Everyone they cover"],
                href=address(study, view.key, "group", rules=rules),
                className="btn btn-quiet",
            ),
        ]
        return [
            html.P(_sentence(view, shared), className="lead-in"),
            *told,
            html.Div(_table(view, rules, shared, there, removable=bool(ticked)), className="scrolls"),
            html.Div(tools, className="list-foot"),
        ]

    @DROP.on(dash, State(CHOSEN, "data"), *VIEWING)
    def drop(pressed: dict[str, Any], stored: Any, *viewing: Any) -> None:
        view = View.of(*viewing)
        view.choose([rule for k, rule in enumerate(view.chosen(stored)) if pressed["k"] not in (k, EVERY)])


def _sentence(view: View, found: Overlap) -> str:
    cover, they = (
        found.together,
        "This rule covers" if len(found.alone) == 1 else f"Together these {len(found.alone)} rules cover",
    )
    told = f"{they} {phrasing.people(found.people)}."
    if not cover.covered or not cover.cases or cover.expected is not None:
        return told
    return (
        f"{told} Of the {cover.covered:,} with a known outcome, {phrasing.percent(cover.confidence)} are "
        f"{view.noun}: that is {cover.hits:,} of the cohort’s {cover.cases:,} "
        f"({phrasing.percent(cover.sensitivity)})."
    )


def _table(
    view: View, rules: list[Conditions], found: Overlap, there: Replication | None, *, removable: bool
) -> Component:
    def cell(k: int, j: int) -> Component:
        both, own = found.shared[k][j], found.shared[k][k]
        if k == j or not own:
            return html.Td(className="cell")
        return html.Td(
            f"{both / own:.0%}" if both / own > 0.005 else "<1%" if both else "–",
            className="cell dark" if both / own >= DARK_FROM else "cell",
            style={"--share": round(both / own, 2)},
            title=f"{both:,} of the {own:,} in rule {k + 1} are also in rule {j + 1}",
        )

    rows = [
        html.Tr(
            [
                html.Th([html.B(k + 1), view.words(rule)], scope="row"),
                html.Td(f"{found.shared[k][k]:,}", className="figure"),
                html.Td([f"{alone.covered:,}", html.Small(f" ({alone.hits:,})")], className="figure"),
                *([html.Td(_replica(there.replicas[k]), className="there")] if there else ()),
                *(cell(k, j) for j in range(len(rules))),
                *([html.Td(icon_button("x-lg", f"Untick rule {k + 1}", DROP.id(k)))] if removable else ()),
            ]
        )
        for k, (rule, alone) in enumerate(zip(rules, found.alone, strict=True))
    ]
    header = [
        html.Th("People with", scope="col"),
        html.Th(["People", html.Small("known outcome")], scope="col", className="figure"),
        html.Th(["In no other", html.Small(f"({view.noun})")], scope="col", className="figure"),
        *(
            [html.Th(["Other study", html.Small("rate (95% interval)")], scope="col", className="there")]
            if there
            else ()
        ),
        *(html.Th(k + 1, scope="col", className="cell") for k in range(len(rules))),
        *([html.Td()] if removable else ()),
    ]
    return html.Table([html.Thead(html.Tr(header)), html.Tbody(rows)], className="rules overlap")


def _replica(replica: Replica) -> Component:
    if replica.cover is None:
        return html.Span(replica.problem, className="hint")
    return rule_table.verdict_cell(replica.verdict, replica.cover)
