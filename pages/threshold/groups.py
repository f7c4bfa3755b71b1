"""Whether the threshold and the risks serve every group alike."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, ctx, dcc, html
from dash.development.base_component import Component

from app import slider
from app.cache import cached
from app.components import Child, button, card, field, figure_with, loading, remembered, state, table
from app.context import COHORT, EXACT, SHOWN, Shown, shown_study
from core import phrasing
from core.analysis.fairness import (
    GROUPS_AT_ONCE,
    LEAST_TO_SAY,
    TOO_FEW,
    Group,
    Groups,
    by_group,
    groupings,
    worded,
)
from core.analysis.thresholds import stops_with
from core.workspace.study import Study

BY, BODY, PAGES, SHORTCUT = "groups-by", "groups-body", "groups-pages", "groups-shortcut"
FRAMES = slider.frames_id("groups")
RATES = {
    "flagged": "Flagged",
    "sensitivity": "Cases found (sensitivity)",
    "ppv": "Flagged who are cases (PPV)",
}


def layout(study: Study) -> Component:
    options = [{"value": column.name, "label": column.label} for column in groupings(study.schema)]
    by = field(
        "Group by",
        dbc.Select(id=BY, options=options, value=options[0]["value"], class_name="pick", **remembered(study)),
    )
    pages = dbc.Pagination(
        id=PAGES, max_value=1, active_page=1, fully_expanded=False, size="sm", class_name="d-none"
    )
    return card(
        "By group",
        [loading([html.Div(id=BODY)], {BODY: "children"}), pages, dcc.Store(id=FRAMES)],
        tools=[by],
        name="groups",
    )


def shortcut() -> Component:
    """For the top of the page, from where the table cannot be seen."""
    return button("Check by group", SHORTCUT, sign="people")


def register(dash: Dash) -> None:
    dash.clientside_callback(
        f"() => {{ const by = document.getElementById('{BY}'); by.scrollIntoView(); by.focus(); }}",
        Input(SHORTCUT, "n_clicks"),
        prevent_initial_call=True,
    )

    @dash.callback(
        Output(BODY, "children"),
        Output(FRAMES, "data"),
        Output(PAGES, "max_value"),
        Output(PAGES, "active_page"),
        Output(PAGES, "class_name"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
        Input(EXACT, "data"),
        Input(BY, "value"),
        Input(PAGES, "active_page"),
    )
    def show(
        shown: Shown | None, key: str | None, exacts: slider.Exacts, by: str, page: int
    ) -> tuple[Any, ...]:
        study = shown_study(shown)
        page, exact = page if ctx.triggered_id in (PAGES, EXACT) else 1, slider.exact_of(study, exacts)
        stops = tuple(stops_with(study, exact).tolist())
        found = cached(by_group, study, study.cohort(key), by, stops, page - 1)
        pages = -(-found.total // GROUPS_AT_ONCE)
        if not found.groups:
            return state("funnel", "Nobody matches"), None, 1, 1, "d-none"
        frames = slider.frames((_frame(found, stop) for stop in range(len(stops))), exact)
        return (
            _table(found, study.schema.column(by).label),
            frames,
            pages,
            page,
            "" if pages > 1 else "d-none",
        )


def _table(found: Groups, label: str) -> list[Child]:
    def row(k: int, group: Group) -> list[Any]:
        seen = group.observed
        gauges = [
            html.Span(
                [html.Strong(), html.Small(), html.I()], id=slider.slot(f"{rate}-{k}"), className="gauge"
            )
            for rate in RATES
        ]
        calibration: Any = html.Span(TOO_FEW, className="too-few")
        if group.calibration != TOO_FEW:
            against = f"{phrasing.percent(seen.value)} / {phrasing.percent(group.expected)}"
            look = "estimate" if group.calibration == "as expected" else "estimate off"
            judged = html.Small(f"{phrasing.percent_range(seen.interval)}, {group.calibration}")
            calibration = html.Span([html.Strong(against), judged], className=look)
        counts = group.at_stops[0]
        who = figure_with(
            group.label, f"{phrasing.counted(counts.tp + counts.fn, 'case')} in {counts.labelled:,}"
        )
        return [who, *gauges, calibration, html.Span(id=slider.slot(f"calls-{k}"))]

    header = [label, *RATES.values(), "Cases seen / expected (calibration)", "To call"]
    return [
        html.P(id=slider.slot("groups"), className="lead-in"),
        html.Div(table(header, [row(*pair) for pair in enumerate(found.groups)]), className="scrolls"),
        html.P(
            f"Among known outcomes, with 95% intervals. A rate needs {LEAST_TO_SAY} people behind it. "
            "Of many groups, about one in twenty will seem off by chance.",
            className="hint",
        ),
    ]


def _frame(found: Groups, stop: int) -> dict[str, str]:
    frame = {"groups": found.sentence(stop)}
    for k, group in enumerate(found.groups):
        counts = group.at_stops[stop]
        frame |= {f"rate:{rate}-{k}": "|".join(worded(counts.rates[rate])) for rate in RATES}
        frame[f"calls-{k}"] = f"{counts.to_call:,}"
    return frame
