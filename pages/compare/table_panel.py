"""Table 1, with a bar for each standardised difference."""

from dash import html
from dash.development.base_component import Component

from app.components import Child
from core.analysis.comparison import NOTABLE, Comparison, Row
from core.analysis.table_one import difference, heading, lines

ROWS_SHOWN = 60
FULL_BAR = 1.0


def table_body(found: Comparison, names: tuple[str, str], *, by_size: bool) -> list[Child]:
    outcome, *others = found.rows
    largest = sorted(others, key=lambda row: -row.size)[:ROWS_SHOWN]
    kept = {row.column.name for row in largest}
    rows = largest if by_size else [row for row in others if row.column.name in kept]
    titles = [
        html.Th("Column", scope="col"),
        *(
            html.Th([html.Span(name), html.Small(f"{group.people:,} people")], scope="col", className="group")
            for name, group in zip(names, found.groups, strict=True)
        ),
        html.Th(["Difference", html.Small("standardised")], scope="col", className="group"),
    ]
    more = len(others) - len(rows)
    return [
        html.Table([html.Thead(html.Tr(titles)), *map(_row, (outcome, *rows))], className="table-one"),
        html.P(f"{more:,} columns that differ less are in the download.", className="hint", hidden=not more),
        html.P(
            f"Shares are of the people whose value is known. A standardised difference of {NOTABLE} or more "
            "is usually taken as real imbalance; it is negative where the first group is lower.",
            className="hint",
        ),
    ]


def _row(row: Row) -> Component:
    bar = html.I(style={"width": f"{100 * min(1, row.size / FULL_BAR):.1f}%"})
    size = html.Td(
        [html.Span(bar, className="track", hidden=row.apart), html.Span(difference(row))],
        className="smd notable" if row.size >= NOTABLE else "smd",
    )
    return html.Tbody(
        [
            html.Tr([html.Th(heading(row), scope="rowgroup", colSpan=3), size]),
            *(
                html.Tr([html.Th(line.label, scope="row"), *map(html.Td, line.cells), html.Td()])
                for line in lines(row)
            ),
        ]
    )
