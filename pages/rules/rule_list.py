"""The rules that the search found. One is open; any can be ticked."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, ctx, dcc, html, set_props
from dash.development.base_component import Component

from app.cache import cached
from app.components import (
    Child,
    button,
    card,
    field,
    icon_button,
    loading,
    pager,
    remembered,
    segments,
    state,
)
from app.context import COHORT
from app.downloads import table_download
from app.presses import Presses
from app.watch import Work
from core import phrasing
from core.analysis.rules.listing import (
    BEST,
    Rule,
    RuleList,
    in_order,
    kept_rules,
    table_of,
)
from core.analysis.rules.query import Query
from core.analysis.rules.searching import MAX_TESTED, SEARCH
from core.errors import UserError
from core.workspace.study import Study
from pages.rules import search_form
from pages.rules.links import ASKED, CHOSEN, JOB, MAX_CHOSEN, MEMORY, OPENED, VIEWING, View, open_rule
from pages.rules.rule_table import OF_CLASS, ON_A_PAGE, OPEN, SORT, TICK, measures_of, orders_of, rule_table

BODY, LENGTH, ORDER, PAGE, SAVE, FILE = (
    f"list-of-rules-{part}" for part in ("body", "length", "order", "page", "save", "file")
)
TURN, EASE = Presses("rule-turn", ("page",)), Presses("rule-ease", ("k",))
SHORT, EVERY = "short", "every"


def layout(study: Study) -> Component:
    lengths = [{"value": SHORT, "label": "Short list"}, {"value": EVERY, "label": "Every rule"}]
    order = dbc.Select(id=ORDER, options=orders_of(OF_CLASS), value=BEST, size="sm", **remembered(study))
    tools = [
        segments(LENGTH, lengths, SHORT, **remembered(study)),
        field("Sort by", order),
        icon_button("download", "Download the list", SAVE),
    ]
    stores = [
        dcc.Store(id=PAGE, data=0),
        dcc.Download(id=FILE),
        *(p.store() for p in (OPEN, TICK, SORT, TURN, EASE)),
    ]
    body = loading([JOB.layout(), html.Div(id=BODY)], {BODY: "children", JOB.id("poll"): "max_intervals"})
    return card("Rules", [*stores, body], tools=tools, name="rule-list")


def register(dash: Dash) -> None:
    def search(study: Study, asked: dict[str, Any] | None, key: str | None) -> Work | None:
        if asked is None:
            return None
        return Work.asking(study, SEARCH, Query.model_validate(asked | {"cohort": study.cohort(key)}))

    JOB.register(dash, search, Input(ASKED, "data"), Input(COHORT, "data"))
    listing = State(LENGTH, "value"), *VIEWING

    @dash.callback(
        JOB.advanced,
        Input(LENGTH, "value"),
        State(ORDER, "value"),
        State(MEMORY, "data"),
        *VIEWING,
        prevent_initial_call=True,
    )
    def start(advanced: Any, length: str, order: str, memory: Any, *viewing: Any) -> None:
        """With the best rule open, or else with the one that was open when this search was last seen."""
        view = View.of(*viewing)
        if advanced is None:
            return
        found, orders = listed(view, length), orders_of(measures_of(view))
        set_props(PAGE, {"data": 0})
        set_props(ORDER, {"options": orders} | ({} if order in orders else {"value": BEST}))
        before = next((entry for entry in memory or () if entry["work"] == advanced["work"]), None)
        if found is None or before is None:
            open_rule(advanced["work"] if found else None, found.rules[0] if found and found.rules else None)
            return
        rule = Rule.model_validate(before["rule"]) if before["rule"] else None
        # Its verdict depends on how many rules are listed.
        rule = next((other for other in found.rules if rule and other.conditions == rule.conditions), rule)
        open_rule(advanced["work"], rule, view.conditions(before["edited"]))

    @dash.callback(
        Output(BODY, "children"),
        Input(OPENED, "data"),
        Input(CHOSEN, "data"),
        Input(ORDER, "value"),
        Input(PAGE, "data"),
        *listing,
    )
    def draw(opened: Any, chosen: Any, order: str, page: int, length: str, *viewing: Any) -> list[Child]:
        view = View.of(*viewing)
        if opened is None or (found := listed(view, length)) is None:
            return [state("hourglass-split", "No list yet", html.P("A large search takes a while."))]
        if not found.rules:
            remedies = [button(r.text, EASE.id(k), look="light") for k, r in enumerate(found.search.remedies)]
            return [state("search", "No rule", html.P(f"{found.search.why_none} {found.overall}"), *remedies)]
        if ctx.triggered_id == ORDER and page:
            set_props(PAGE, {"data": (page := 0)})
        return [
            html.P(_sentence(view, found), className="lead-in", role="status"),
            rule_table(view, found, order, page, opened, view.chosen(chosen)),
            _foot(view, found, page),
        ]

    @OPEN.on(dash, State(OPENED, "data"), *listing)
    def open_pressed(pressed: dict[str, Any], opened: dict[str, Any], length: str, *viewing: Any) -> None:
        open_rule(opened["work"], _pressed(View.of(*viewing), length, pressed))

    @TICK.on(dash, State(CHOSEN, "data"), *listing)
    def tick(pressed: dict[str, Any], stored: Any, length: str, *viewing: Any) -> None:
        view = View.of(*viewing)
        toggle(view, stored, _pressed(view, length, pressed).conditions)

    @EASE.on(dash, *listing)
    def ease(pressed: dict[str, Any], length: str, *viewing: Any) -> None:
        view = View.of(*viewing)
        if found := listed(view, length):
            for remedy in found.search.remedies[pressed["k"] :][:1]:
                search_form.fill(view.study, remedy.settings)

    SORT.on(dash)(lambda pressed: set_props(ORDER, {"value": pressed["by"]}))
    TURN.on(dash)(lambda pressed: set_props(PAGE, {"data": pressed["page"]}))

    @dash.callback(
        Output(FILE, "data"),
        Input(SAVE, "n_clicks"),
        State(ORDER, "value"),
        *listing,
        prevent_initial_call=True,
    )
    def save(_clicks: int, order: str, length: str, *viewing: Any) -> Any:
        view = View.of(*viewing)
        if not ((found := listed(view, length)) and found.rules):
            raise UserError("There is no rule to download.")
        schema = view.study.schema
        return table_download(table_of(in_order(found.rules, order, schema), schema), "rules.csv", view.study)


def listed(view: View, length: str = SHORT) -> RuleList | None:
    if not SEARCH.is_answered(view.study, view.query):
        return None
    return cached(kept_rules, view.study, view.query, length == SHORT)


def toggle(view: View, stored: Any, rule: Any) -> None:
    chosen = view.chosen(stored)
    if rule not in chosen and len(chosen) == MAX_CHOSEN:
        raise UserError(f"Up to {MAX_CHOSEN} rules can be ticked. Untick one first.")
    view.choose([other for other in chosen if other != rule] if rule in chosen else [*chosen, rule])


def _pressed(view: View, length: str, pressed: dict[str, Any]) -> Rule:
    found = listed(view, length)
    place: int = pressed["place"]
    if found is None or place >= len(found.rules):
        raise UserError("The list has changed. Choose the rule again.")
    return found.rules[place]


def _sentence(view: View, found: RuleList) -> str:
    first, everyone = found.rules[0], found.everyone
    assert everyone is not None
    if first.verdict == "unconfirmed":
        if found.overall:
            return (
                f"No group was found where the model is reliably wrong; these may be chance. {found.overall}"
            )
        return "No rule held up on the people whom the search did not see, so these may be chance."
    beside = f"against {phrasing.percent(everyone.prevalence)} in the whole cohort"
    if found.overall:
        beside = f"where the model predicts {phrasing.percent(first.cover.predicted)}"
    held, rate = (
        sum(rule.verdict == "confirmed" for rule in found.rules),
        phrasing.percent(first.cover.confidence),
    )
    tally = f" Confirmed: {held:,} of {phrasing.counted(len(found.rules), 'rule')}." if held else ""
    group = view.words(first.conditions)
    return f"In the top group ({group}), {rate} are {view.noun}, {beside}.{tally} {found.overall}"


def _foot(view: View, found: RuleList, page: int) -> Component:
    count, total = len(found.rules), found.search.total
    told = f"Found in one half of the people and checked in the other. The search found {total:,}"
    told += f", of which the best {MAX_TESTED:,} are used." if total > MAX_TESTED else "."
    if view.query.cohort.saw_outcome:
        told = (
            "These people were chosen by looking at outcomes, so only another study can confirm their rules."
        )
    return html.Div(
        [html.P(told, className="hint"), *pager(TURN, page, count, ON_A_PAGE)], className="list-foot"
    )
