"""The patterns, with their classes, their evidence and how often they recur."""

from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, set_props
from dash.development.base_component import Component

from app.cache import cached
from app.classes import class_bar, class_legend
from app.components import Child, aria, card, icon_button, loading, pager, state
from app.context import COHORT
from app.downloads import table_download
from app.group_tools import group_tools
from app.presses import Presses
from app.shell.cohort_bar import move_to
from app.watch import Work
from core import phrasing
from core.analysis import trials
from core.analysis.patterns import FOLDS, PATTERNS, Pattern, standing, table_of
from core.analysis.selection import within
from core.errors import UserError
from core.workspace.study import Study
from pages.patterns.links import ASKED, CLASSIFIER_JOB, JOB, VIEWING, View, query_of

BODY, VERDICT, PAGE, SAVE, FILE = (f"patterns-{part}" for part in ("body", "verdict", "page", "save", "file"))
KEEP, TURN = Presses("pattern-keep", ("k",)), Presses("pattern-turn", ("page",))
ON_A_PAGE = 12
BESIDE = {
    "Worse": "The study’s model does better.",
    "Slightly worse": "The study’s model does slightly better.",
    "No clear difference": "The study’s model does much the same.",
    "Slightly better": "The study’s model does slightly worse.",
    "Better": "The study’s model does worse.",
}


def layout() -> Component:
    body = [
        dcc.Store(id=PAGE, data=0),
        dcc.Download(id=FILE),
        KEEP.store(),
        TURN.store(),
        loading([JOB.layout(), html.Div(id=BODY)], {BODY: "children", JOB.id("poll"): "max_intervals"}),
        CLASSIFIER_JOB.layout(),
        html.P(id=VERDICT, className="note", role="status"),
    ]
    return card(
        "Patterns", body, tools=[icon_button("download", "Download the list", SAVE)], name="pattern-list"
    )


def register(dash: Dash) -> None:
    def search(study: Study, asked: dict[str, Any] | None, key: str | None) -> Work | None:
        return None if asked is None else Work.asking(study, PATTERNS, query_of(study, asked, key))

    def classifier(
        study: Study, _advanced: object, asked: dict[str, Any] | None, key: str | None
    ) -> Work | None:
        if asked is None:
            return None
        query = query_of(study, asked, key)
        found = PATTERNS.read(study, query)
        return (
            Work.of(study, trials.Order.of(study, query.trial()))
            if found and found.patterns and found.votes
            else None
        )

    JOB.register(dash, search, Input(ASKED, "data"), Input(COHORT, "data"))
    CLASSIFIER_JOB.register(dash, classifier, JOB.advanced, State(ASKED, "data"), State(COHORT, "data"))

    @dash.callback(Output(BODY, "children"), JOB.advanced, Input(PAGE, "data"), *VIEWING)
    def draw(_advanced: object, page: int, *viewing: Any) -> list[Child]:
        view = View.of(*viewing)
        if view.found.why_none:
            return [state("search", "No pattern", html.P(view.found.why_none))]
        if not view.found.patterns:
            return [state("hourglass-split", "No list yet", html.P("A large search takes a while."))]
        if ctx.triggered_id != PAGE and page:
            set_props(PAGE, {"data": (page := 0)})
        return [html.P(_sentence(view), className="lead-in"), _table(view, page), _foot(view, page)]

    @dash.callback(Output(VERDICT, "children"), JOB.advanced, CLASSIFIER_JOB.advanced, *VIEWING)
    def measure(_search: object, _classifier: object, *viewing: Any) -> str:
        view = View.of(*viewing)
        if not (view.found.patterns and view.found.votes) or not trials.is_done(
            view.study, view.query.trial()
        ):
            return ""
        found = cached(standing, view.study, view.query)
        if found.performance is None:
            return f"As a classifier they cannot be measured. {found.remark}"
        auroc = found.performance.auroc
        return (
            f"On unseen people, the evidence of patterns and single values ranks a case above a non-case "
            f"{found.performance.wins} (AUROC {phrasing.decimal(auroc.value, 3)}, "
            f"{phrasing.decimal_range(auroc.interval, 3)}). {BESIDE.get(found.verdict, '')}"
        )

    @KEEP.on(dash, *VIEWING)
    def keep(pressed: dict[str, Any], *viewing: Any) -> None:
        view = View.of(*viewing)
        for pattern in view.found.patterns[pressed["k"] :][:1]:
            conditions = view.found.conditions(pattern.members)
            move_to(
                view.study,
                within(view.study, view.query.cohort, conditions, suggested=view.found.with_outcome),
            )

    TURN.on(dash)(lambda pressed: set_props(PAGE, {"data": pressed["page"]}))

    @dash.callback(Output(FILE, "data"), Input(SAVE, "n_clicks"), *VIEWING, prevent_initial_call=True)
    def save(_clicks: int, *viewing: Any) -> Any:
        view = View.of(*viewing)
        if not view.found.patterns:
            raise UserError("There is no pattern to download.")
        return table_download(table_of(view.found, view.study.schema), "patterns.csv", view.study)


def _sentence(view: View) -> str:
    found = view.found
    steady = sum(pattern.recurs == FOLDS for pattern in found.patterns)
    told = f"{phrasing.counted(len(found.patterns), 'pattern')} among {phrasing.people(found.people)}"
    if found.with_outcome:
        linked = sum(pattern.link is not None for pattern in found.patterns)
        told += f", {linked:,} of them tied to the outcome"
    elif view.query.with_outcome:
        told += ", who have too few known outcomes to tie them to"
    return f"{told}. {steady:,} {'recurs' if steady == 1 else 'recur'} in all five repeat searches."


def _table(view: View, page: int) -> Component:
    schema, found = view.study.schema, view.found
    positive = [level in schema.outcome.positive for level in schema.outcome_column.levels]

    def outcome(pattern: Pattern) -> list[Component]:
        known, cases = (
            sum(pattern.classes),
            sum(n for n, case in zip(pattern.classes, positive, strict=True) if case),
        )
        rate = f"{phrasing.percent(cases / known)} are cases" if known else "no known outcome"
        link = "Too weak" if pattern.link is None else schema.class_names[pattern.link].partition(" (")[0]
        return [
            html.Td([class_bar(schema, pattern.classes), html.Small(rate)], className="mix"),
            html.Td(
                link, title=f"Adjusted residual of the closest tie: {phrasing.decimal(pattern.residual, 1)}"
            ),
            html.Td("" if pattern.weight is None else f"{pattern.weight:+z.2f}", className="figure"),
        ]

    def row(k: int, pattern: Pattern) -> Component:
        told = f"{pattern.recurs} of {FOLDS}"
        pips = [html.I(className="on" if fold < pattern.recurs else "") for fold in range(FOLDS)]
        tools = group_tools(view.study, view.key, found.conditions(pattern.members), KEEP.id(k), worded=False)
        return html.Tr(
            [
                html.Th(
                    [view.words(pattern.members), html.Small(f" space {pattern.space + 1}")], scope="row"
                ),
                html.Td(f"{pattern.covered:,}", className="figure"),
                *(outcome(pattern) if found.with_outcome else ()),
                html.Td(
                    [html.Span(pips, className="pips", **aria(hidden="true")), html.Small(told)],
                    className="mix",
                ),
                html.Td(tools, className="acts"),
            ]
        )

    def heading(plain: str, technical: str, meaning: str, look: str = "") -> Component:
        return html.Th([plain, html.Small(technical)], scope="col", title=meaning, className=look)

    tied = [
        heading("Outcomes", "where known", "The classes of those who match."),
        heading(
            "Tied to", "class link", "The class that goes with the pattern more than chance would have it."
        ),
        heading(
            "Evidence",
            "log-odds",
            "The weight of evidence: above 0 for being a case, below 0 against.",
            "figure",
        ),
    ]
    header = [
        html.Th("People with", scope="col"),
        html.Th("People", scope="col", className="figure"),
        *(tied if found.with_outcome else ()),
        heading(
            "Recurs",
            "in repeats",
            "How often exactly this pattern is found again with a fifth of the people left out.",
        ),
        html.Th(html.Span("Actions", className="visually-hidden"), scope="col"),
    ]
    rows = [row(k, pattern) for k, pattern in list(enumerate(found.patterns))[page * ON_A_PAGE :][:ON_A_PAGE]]
    return html.Div(
        html.Table([html.Thead(html.Tr(header)), html.Tbody(rows)], className="rules"), className="scrolls"
    )


def _foot(view: View, page: int) -> Component:
    found = view.found
    told = f"Found in a sample of {found.sampled:,}; the counts are of everyone." if found.sampled else ""
    key = class_legend(view.study.schema, told) if found.with_outcome else html.P(told, className="hint")
    return html.Div([key, *pager(TURN, page, len(found.patterns), ON_A_PAGE)], className="list-foot")
