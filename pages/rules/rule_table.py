"""A page of rules as a table."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from app.components import (
    Child,
    aria,
    icon,
)
from app.presses import Presses
from app.rule_words import MEASURES, UNSEEN, VERDICTS
from core import phrasing
from core.analysis.rules.listing import (
    ALPHABET,
    BEST,
    Rule,
    RuleList,
    Verdict,
    in_order,
)
from core.rules.measures import Cover
from pages.rules.links import View

OPEN, TICK = Presses("rule-open", ("place",)), Presses("rule-tick", ("place",))
SORT = Presses("rule-sort", ("by",))
ON_A_PAGE = 12
OF_CLASS = ("coverage", "confidence", "sensitivity", "lift", "support", "wracc", "odds_ratio")
OF_MODEL = ("coverage", "confidence", "predicted", "excess")
ALWAYS_SHOWN = 3


def measures_of(view: View) -> tuple[str, ...]:
    return OF_MODEL if view.query.target.model else OF_CLASS


def orders_of(names: tuple[str, ...]) -> dict[str, str]:
    measured = {name: f"{MEASURES[name].name} ({MEASURES[name].plain.lower()})" for name in names}
    return (
        {BEST: "Best first"}
        | {n: text for n, text in measured.items() if n != "predicted"}
        | {ALPHABET: "A to Z"}
    )


def rule_table(
    view: View, found: RuleList, order: str, page: int, opened: Any, chosen: list[Any]
) -> Component:
    names = measures_of(view)
    # Where the panel is narrow, there is room for one more than those that are always shown.
    spare = [name for name in names[ALWAYS_SHOWN:] if name == order] or names[ALWAYS_SHOWN:][:1]
    looks = {name: "figure" if name in (*names[:ALWAYS_SHOWN], *spare) else "figure extra" for name in names}
    place = {rule.conditions: k for k, rule in enumerate(found.rules)}
    current = opened["rule"] and view.conditions(opened["rule"]["conditions"])

    def heading(by: str, words: list[Child], **more: Any) -> Component:
        sortable = by in orders_of(names)
        way = ("ascending" if by == ALPHABET else "descending") if by == order else "none"
        face = html.Button(words, id=SORT.id(by)) if sortable else words
        return html.Th(face, scope="col", **aria(sort=way), **more)

    def row(rule: Rule) -> Component:
        k, text, ticked = place[rule.conditions], view.words(rule.conditions), rule.conditions in chosen
        tick = html.Button(
            icon("check-square-fill" if ticked else "square"),
            id=TICK.id(k),
            className="tick",
            role="checkbox",
            **aria(checked=str(ticked).lower(), label=f"Tick: {text}"),
        )
        alike = html.Small(f" +{rule.folded:,} alike", title="Rules that cover nearly the same people")
        name = html.Button([text, alike if rule.folded else None], id=OPEN.id(k), className="rule-name")
        cells = [html.Td(MEASURES[name].of(rule.cover), className=look) for name, look in looks.items()]
        return html.Tr(
            [
                html.Td(tick),
                html.Th(name, scope="row"),
                *cells,
                html.Td(verdict_cell(rule.verdict, rule.held_out)),
            ],
            **aria(current=str(rule.conditions == current).lower()),
        )

    header = [
        html.Th(html.Span("Ticked", className="visually-hidden"), scope="col"),
        heading(ALPHABET, ["People with"]),
        *(
            heading(
                n,
                [MEASURES[n].plain, html.Small(MEASURES[n].name)],
                className=look,
                title=MEASURES[n].meaning,
            )
            for n, look in looks.items()
        ),
        heading("", ["Unseen half", html.Small("rate (95% interval)")], title=UNSEEN),
    ]
    rules = in_order(found.rules, order, view.study.schema)[page * ON_A_PAGE :][:ON_A_PAGE]
    table = html.Table([html.Thead(html.Tr(header)), html.Tbody(list(map(row, rules)))], className="rules")
    return html.Div(table, className="scrolls")


def verdict_cell(verdict: Verdict, tested_on: Cover | None) -> Component:
    figure = "nobody"
    if tested_on and tested_on.covered:
        figure = (
            f"{phrasing.percent(tested_on.confidence)} ({phrasing.percent_range(tested_on.rate.interval)})"
        )
    parts = [html.Strong(VERDICTS[verdict]), html.Small(figure)]
    if tested_on and tested_on.predicted is not None:
        parts.append(html.Small(f"predicted {phrasing.percent(tested_on.predicted)}"))
    return html.Span(parts, className=f"estimate {verdict}")
