"""The open rule up close: what each condition does, its measures, its classes and a histogram."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Dash, Input, Output, State, html, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app.classes import class_bar, swatch
from app.components import button, card, field, graph, remembered
from app.figures.distributions import class_key, distribution_figure
from app.figures.theme import Figure
from app.group_tools import group_tools
from app.presses import Presses
from app.rule_words import MEASURES, VERDICTS
from app.shell.cohort_bar import move_to
from core import phrasing
from core.analysis.comparison import comparable
from core.analysis.rules.inspecting import Conditions, Inspection, histogram, inspect
from core.analysis.rules.listing import Rule
from core.analysis.selection import within
from core.data.columns import Role
from core.rules.measures import Cover
from core.workspace.study import Study
from pages.rules import editor, rule_list, rule_table
from pages.rules.links import CHOSEN, EDITED, MEMORY, OPENED, VIEWING, View, open_rule

PANEL, SENTENCE, BADGE, FIGURES, TOOLS, CLASSES, CHART, ALIKE = (
    f"inspector-{part}"
    for part in ("panel", "sentence", "badge", "figures", "tools", "classes", "chart", "alike")
)
ACT, SWAP = Presses("inspector-act", ("act",)), Presses("inspector-swap", ("k",))
REMEMBERED = 5
BY_HAND = "Made by hand with every outcome in view, so only another study can confirm it."


def layout(study: Study) -> Component:
    columns = sorted(comparable(study), key=lambda column: column.role is not Role.PREDICTOR)
    options = [{"value": column.name, "label": column.label} for column in columns]
    variable = dbc.Select(
        id=editor.VARIABLE, options=options, value=columns[0].name, size="sm", **remembered(study)
    )
    body = [
        html.P(id=SENTENCE, className="lead-in", role="status"),
        *editor.layout(study),
        html.Div(id=FIGURES),
        html.Div(id=TOOLS, className="tools acts"),
        html.Div(id=CLASSES, className="scrolls"),
        html.Div(field("Histogram of", variable), className="panel-head"),
        graph(CHART),
        html.Div(id=ALIKE),
    ]
    content = [
        ACT.store(),
        SWAP.store(),
        html.Div(body, id=PANEL, hidden=True),
        html.P("The rule that you choose opens here.", className="hint"),
    ]
    return card("This rule", content, tools=[html.Span(id=BADGE)], name="inspector")


def register(dash: Dash) -> None:
    @dash.callback(
        output={name: Output(name, "children") for name in (SENTENCE, BADGE, FIGURES, TOOLS, CLASSES, ALIKE)},
        inputs=[Input(EDITED, "data"), Input(CHOSEN, "data")],
        state=[State(OPENED, "data"), State(MEMORY, "data"), *VIEWING],
    )
    def draw(edited: Any, chosen: Any, opened: Any, memory: Any, *viewing: Any) -> dict[str, Any]:
        view = View.of(*viewing)
        if edited is None or opened is None:
            raise PreventUpdate
        ready = opened["work"] is not None and view.query.target.is_ready(view.study)
        rule = view.conditions(edited["conditions"])
        found = inspect(view.study, view.query.cohort, view.query.target, rule) if ready else None
        if found is None or not any(found.in_cohort):
            set_props(PANEL, {"hidden": True})
            set_props(BADGE, {"children": None})
            raise PreventUpdate
        set_props(PANEL, {"hidden": False})
        origin = Rule.model_validate(opened["rule"]) if opened["rule"] else None
        changed = origin is not None and set(origin.conditions) != set(rule)
        set_props(editor.RESET, {"hidden": not changed})
        others = [entry for entry in memory or () if entry["work"] != opened["work"]]
        if rule:
            set_props(MEMORY, {"data": [opened | {"edited": edited["conditions"]}, *others][:REMEMBERED]})
        verdict = origin.verdict if origin and not changed else "exploratory"
        ticked = rule in view.chosen(chosen)
        tools = [
            *group_tools(view.study, view.key, rule, ACT.id("keep")),
            button(
                "Ticked" if ticked else "Tick it",
                ACT.id("tick"),
                sign="check-square-fill" if ticked else "square",
            ),
        ]
        return {
            SENTENCE: _sentence(view, rule, found),
            BADGE: html.Span(VERDICTS[verdict], className=f"verdict {verdict}", hidden=not rule),
            FIGURES: [
                _figures(found.steps[-1], origin.cover if origin and changed else None),
                html.P(BY_HAND, className="hint", hidden=not rule or not (changed or origin is None)),
            ],
            TOOLS: tools if rule else None,
            CLASSES: _classes(view, found),
            ALIKE: origin and _alike(view, origin),
        }

    @dash.callback(Output(CHART, "figure"), Input(EDITED, "data"), Input(editor.VARIABLE, "value"), *VIEWING)
    def chart(edited: Any, name: str, *viewing: Any) -> Figure:
        view = View.of(*viewing)
        if edited is None:
            raise PreventUpdate
        found = histogram(view.study, view.query.cohort, view.conditions(edited["conditions"]), name)
        return distribution_figure(found, view.study.schema, ("This rule", "Whole cohort"))

    @ACT.on(dash, State(EDITED, "data"), State(CHOSEN, "data"), *VIEWING)
    def act(pressed: dict[str, Any], edited: dict[str, Any], chosen: Any, *viewing: Any) -> None:
        view = View.of(*viewing)
        rule = view.conditions(edited["conditions"])
        if pressed["act"] == "keep":
            move_to(view.study, within(view.study, view.query.cohort, rule))
        else:
            rule_list.toggle(view, chosen, rule)

    @SWAP.on(dash, State(OPENED, "data"), *VIEWING)
    def swap(pressed: dict[str, Any], opened: dict[str, Any], *viewing: Any) -> None:
        wanted = Rule.model_validate(opened["rule"]).alike[pressed["k"]]
        if every := rule_list.listed(View.of(*viewing), rule_list.EVERY):
            open_rule(opened["work"], next((rule for rule in every.rules if rule.conditions == wanted), None))

    dash.clientside_callback(
        ClientsideFunction("miner", "reveal"),
        # Dash knows a callback with no output by its inputs, and the list has one on `data`.
        Input(rule_table.OPEN.name, "modified_timestamp"),
        State(rule_table.OPEN.name, "data"),
        prevent_initial_call=True,
    )


def _sentence(view: View, rule: Conditions, found: Inspection) -> str:
    cover, people = found.steps[-1], sum(found.in_rule)
    if not rule:
        return "Add a condition to make a rule of your own."
    if not cover.covered:
        return (
            f"{phrasing.people(people)} meet this rule, none with a known outcome."
            if people
            else "Nobody meets this rule."
        )
    predicted = "" if cover.expected is None else f", where the model predicts {cover.expected:,.0f}"
    return (
        f"{view.words(rule)}: of {phrasing.people(cover.covered)} with a known outcome, "
        f"{cover.hits:,} {'is' if cover.hits == 1 else 'are'} {view.noun}{predicted}."
    )


def _figures(cover: Cover, before: Cover | None) -> Component:
    names = rule_table.OF_CLASS if cover.expected is None else (*rule_table.OF_MODEL, "sensitivity")
    entries = [
        html.Div(
            [
                html.Dt(measure.name),
                html.Dd(
                    [
                        html.Strong(measure.of(cover), id=f"measure-{name}"),
                        html.Small(f"was {measure.of(before)}") if before else None,
                    ]
                ),
            ],
            title=f"{measure.plain}. {measure.meaning}",
        )
        for name, measure in ((name, MEASURES[name]) for name in names)
    ]
    return html.Dl(entries, className="tiles", hidden=not cover.people)


def _classes(view: View, found: Inspection) -> Component:
    schema, groups = view.study.schema, {"This rule": found.in_rule, "Whole cohort": found.in_cohort}

    def cell(counts: tuple[int, ...], k: int) -> Component:
        """Shares are of the known outcomes, as everywhere."""
        known = sum(counts[:-1])
        share = phrasing.percent(counts[k] / known) if known and k < len(counts) - 1 else ""
        return html.Td([f"{counts[k]:,}", html.Small(share, title="Of those with a known outcome")])

    rows = [
        html.Tr([html.Th(swatch(*entry), scope="row"), *(cell(counts, k) for counts in groups.values())])
        for k, entry in enumerate(class_key(schema))
        if k < len(schema.class_names) or found.in_cohort[k]
    ]
    header = [html.Th([name, class_bar(schema, counts)], scope="col") for name, counts in groups.items()]
    totals = [html.Td([f"{sum(counts):,}", html.Small()]) for counts in groups.values()]
    return html.Table(
        [
            html.Thead(html.Tr([html.Th(schema.outcome_column.label, scope="col"), *header])),
            html.Tbody([*rows, html.Tr([html.Th("Everyone", scope="row"), *totals])]),
        ],
        className="by-class",
    )


def _alike(view: View, rule: Rule) -> Component | None:
    if not rule.folded:
        return None
    items = [
        html.Li(button(view.words(other), SWAP.id(k), look="link")) for k, other in enumerate(rule.alike)
    ]
    more = rule.folded - len(rule.alike)
    return html.Details(
        [
            html.Summary(f"{phrasing.counted(rule.folded, 'rule')} with nearly the same people"),
            html.Ul(items, className="alike"),
            html.P(f"The other {more:,} are under “Every rule”.", className="hint", hidden=not more),
        ]
    )
