"""Two cohorts, or one against the rest, side by side."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app.cache import cached
from app.components import button, card, field, graph, loading, segments, state
from app.context import COHORT, SHOWN, Shown, shown_study
from app.downloads import table_download
from app.figures.distributions import class_key, distribution_figure
from app.page import Page
from app.shell.address import URL, read_query
from app.shell.cohort_bar import RENAMED
from core import phrasing
from core.analysis.comparison import NOTABLE, Comparison, Row, comparable, compare, distribution
from core.analysis.table_one import heading, table_one
from core.data.cohort import Cohort
from core.data.columns import Role
from core.workspace.study import Study
from pages.compare.groups import CASES, HERE, OTHERS, REST, groups
from pages.compare.table_panel import table_body

FIRST, SECOND, SENTENCE, SORT, TABLE, PICK, CHARTS, SAVE, FILE = (
    f"compare-{part}"
    for part in ("first", "second", "sentence", "sort", "table", "pick", "charts", "save", "file")
)
CHARTS_AT_FIRST = 3
MOST_CHARTS = 8
NAMED_IN_SENTENCE = 3


def layout(study: Study) -> Component:
    choice = [
        field("Compare", dbc.Select(id=FIRST)),
        field("with", dbc.Select(id=SECOND)),
        html.P(id=SENTENCE, className="lead-in", role="status"),
    ]
    sort = segments(
        SORT, [{"value": "size", "label": "Largest first"}, {"value": "file", "label": "File order"}], "size"
    )
    columns = {column.name: column.label for column in comparable(study)}
    pick = dcc.Dropdown(
        columns, [], id=PICK, multi=True, placeholder="The largest differences", className="pick"
    )
    key = html.P(
        [html.Span([html.I(style={"background": colour}), name]) for name, colour in class_key(study.schema)],
        className="legend",
    )
    table = [loading([html.Div(id=TABLE, className="awaited")], {TABLE: "children"}), dcc.Download(id=FILE)]
    panels = [
        card("Table 1", table, tools=[sort, button("Download", SAVE, sign="download")]),
        card(
            "Distributions",
            [key, loading([html.Div(id=CHARTS)], {CHARTS: "children"})],
            tools=[field("Columns", pick, hidden_label=True)],
        ),
    ]
    return html.Div(
        [
            html.Section(choice, className="panel versus"),
            html.Div(panels, className="two-columns wide-first"),
        ],
        className="stack",
    )


def register(dash: Dash) -> None:
    @dash.callback(
        [Output(side, "options") for side in (FIRST, SECOND)],
        [Output(side, "value") for side in (FIRST, SECOND)],
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
        Input(RENAMED, "data"),
        State(FIRST, "value"),
        State(SECOND, "value"),
        State(URL, "hash"),
    )
    def offer(
        shown: Shown | None,
        key: str | None,
        _renamed: object,
        first: str | None,
        second: str | None,
        link: str | None,
    ) -> tuple[Any, ...]:
        found = groups(shown_study(shown), key)
        options = [{"value": value, "label": group.name} for value, group in found.items()]
        linked = read_query((link or "").removeprefix("#"))
        if first is None and linked.get("first") in found.keys() - {REST} and linked.get("second") in found:
            return options[:-1], options, linked["first"], linked["second"]
        if not key:
            return options[:-1], options, CASES, OTHERS
        return (
            options[:-1],
            options,
            HERE,
            second if second in found and second not in (OTHERS, HERE) else REST,
        )

    dash.clientside_callback(
        ClientsideFunction("cohort", "keepSides"),
        Input(FIRST, "value"),
        Input(SECOND, "value"),
        prevent_initial_call=True,
    )
    sides = (FIRST, "value"), (SECOND, "value")
    viewing = State(SHOWN, "data"), State(COHORT, "data")

    @dash.callback(
        Output(TABLE, "children"),
        Output(SENTENCE, "children"),
        Input(SORT, "value"),
        *(Input(*side) for side in sides),
        *viewing,
    )
    def tabulate(sort: str, *chosen: Any) -> tuple[Any, str]:
        study, first, second, names = _chosen(*chosen)
        found = cached(compare, study, first, second)
        if empty := [name for name, group in zip(names, found.groups, strict=True) if not group.people]:
            return state(
                "people", "One group is empty", html.P("Choose another group, or widen the cohort.")
            ), f"“{empty[0]}” holds nobody."
        return table_body(found, names, by_size=sort == "size"), _sentence(found)

    @dash.callback(
        Output(CHARTS, "children"), Input(PICK, "value"), *(Input(*side) for side in sides), *viewing
    )
    def draw(picked: list[str] | None, *chosen: Any) -> list[Component]:
        study, first, second, names = _chosen(*chosen)
        found = cached(compare, study, first, second)
        if not all(group.people for group in found.groups):
            return [html.P("These are drawn when both groups hold somebody.", className="note")]
        rows = (
            [row for row in found.rows if row.column.name in picked]
            if picked
            else _largest(found)[:CHARTS_AT_FIRST]
        )
        charts: list[Component] = []
        for row in rows[:MOST_CHARTS]:
            figure = distribution_figure(
                cached(distribution, study, first, second, row.column.name), study.schema, names
            )
            charts.append(
                html.Figure([html.Figcaption(heading(row)), graph(figure=figure)], key=row.column.name)
            )
        return [
            *charts,
            html.P(f"The first {MOST_CHARTS} are drawn.", className="hint", hidden=len(rows) <= MOST_CHARTS),
        ]

    @dash.callback(
        Output(FILE, "data"),
        Input(SAVE, "n_clicks"),
        *(State(*side) for side in sides),
        *viewing,
        prevent_initial_call=True,
    )
    def save(_clicks: int, *chosen: Any) -> Any:
        study, first, second, names = _chosen(*chosen)
        return table_download(table_one(cached(compare, study, first, second), names), "table-1.csv", study)


def _chosen(
    first: str | None, second: str | None, shown: Shown | None, key: str | None
) -> tuple[Study, Cohort, Cohort | None, tuple[str, str]]:
    study = shown_study(shown)
    found = groups(study, key)
    a, b = found.get(first or ""), found.get(second or "")
    if a is None or b is None or a.cohort is None:
        raise PreventUpdate
    return study, a.cohort, b.cohort, (a.name, b.name)


def _largest(found: Comparison) -> list[Row]:
    """Without the columns that the groups were chosen by, which differ by design."""
    rows = [row for row in found.rows if row.column.role not in (Role.OUTCOME, Role.IGNORED)]
    return sorted(rows, key=lambda row: (row.column.name in found.chosen_by, -row.size))


def _sentence(found: Comparison) -> str:
    a, b = found.groups
    parts = []
    if a.labelled and b.labelled and found.rows[0].column.name not in found.chosen_by:
        rates = (f"{phrasing.percent(g.cases / g.labelled)} of {g.labelled:,}" for g in (a, b))
        parts.append(f"Of those with a known outcome, {' against '.join(rates)} are cases.")
    notable = [
        row.column.label
        for row in _largest(found)
        if row.size >= NOTABLE and row.column.name not in found.chosen_by
    ]
    they = (
        "They"
        if set(found.chosen_by) <= {found.rows[0].column.name}
        else "Apart from what defines them, they"
    )
    named = ", ".join(notable[:NAMED_IN_SENTENCE])
    parts.append(f"{they} differ most in {named}." if notable else f"{they} are much alike.")
    if found.shared:
        parts.append(
            f"{phrasing.people(found.shared)} {'is' if found.shared == 1 else 'are'} in both groups."
        )
    return " ".join(parts)


PAGE = Page(
    path="/compare",
    title="Compare",
    group="Discover",
    icon="layout-split",
    layout=layout,
    register=register,
    needs_model=False,
)
