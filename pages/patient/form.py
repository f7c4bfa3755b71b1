"""What-if: an input for each factor, with the person's own risk curve under it."""

import math
from collections.abc import Sequence
from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
from dash import ALL, ClientsideFunction, Dash, Input, Output, Patch, State, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app.components import Child, aria, button, card, field
from app.context import Shown, shown_study
from app.figures import sketches
from app.figures.palettes import gradient
from app.figures.theme import LINE, RISK_COLOURS
from app.presses import Presses
from core import phrasing
from core.analysis.colouring import top_risk
from core.analysis.patient.changes import Change
from core.analysis.patient.dependence import by_importance, partial_dependence
from core.analysis.patient.dials import Dial, dial, people_along
from core.analysis.patient.what_if import Curve, Scenario, scenario
from core.base import Floats
from core.data.columns import Column
from pages.patient.links import BLANK, OF, TYPED, VALUE, box_value, part_id, subject_at

ROWS, MORE, UNDO, PICTURE = "whatif-rows", "whatif-more", "whatif-undo", "whatif-picture"
TRY = Presses("whatif-try", ("slot", "typed", "place"))
MOST_AT_FIRST = 30
MOST_LEVELS_NAMED = 5


def layout(given: Scenario, main: Sequence[str]) -> Component:
    """`main` names the person's own main reasons, which a wide table must not leave out."""
    study, new = given.subject.study, given.subject.index is None
    ranked = by_importance(study)
    shown = [c for rank, c in enumerate(ranked) if rank < MOST_AT_FIRST or c.name in main]
    others = [
        {"value": str(part_id(VALUE, study, c)["slot"]), "label": c.label} for c in ranked if c not in shown
    ]
    top = top_risk(study)
    scale = html.I(className="glyph-scale", style={"background": gradient(RISK_COLOURS)})
    key = [
        html.Span(["Their risk at each value: 0%", scale, phrasing.threshold(top) + "+" * (top < 1)]),
        html.Span([html.I(className="glyph-own"), "Their curve"]),
        html.Span([html.I(className="glyph-average"), "On average (partial dependence)"]),
        html.Span([html.I(className="glyph-level", style={"background": LINE}), "People"]),
    ]
    more = field("Another factor", dbc.Select(others, id=MORE, size="sm", placeholder="Choose…"))
    body = [
        html.Div(key, className="marks"),
        html.Div([_row(given, column) for column in shown], id=ROWS, className="dials"),
        html.Div(more, hidden=not others, className="unprinted"),
        TRY.store(),
        dcc.Store(id=TYPED),
    ]
    undo = button("Clear" if new else "Back to their values", UNDO, sign="arrow-counterclockwise")
    return card("Their values" if new else "What if", body, tools=[undo], name="what-if")


def register(dash: Dash) -> None:
    slots = State({"type": VALUE, "slot": ALL}, "id")

    TRY.in_browser(dash, ClientsideFunction("patient", "tryIt"))
    dash.clientside_callback(
        ClientsideFunction("patient", "typed"),
        Output(TYPED, "data"),
        Input({"type": VALUE, "slot": ALL}, "value"),
    )

    @dash.callback(
        Output({"type": VALUE, "slot": ALL}, "value"),
        Input(UNDO, "n_clicks"),
        slots,
        *OF,
        prevent_initial_call=True,
    )
    def undo(
        clicks: int | None, boxes: list[dict[str, int]], position: int, shown: Shown | None
    ) -> list[str]:
        if not clicks:
            raise PreventUpdate
        given = scenario(subject_at(study := shown_study(shown), position), {})
        return [_own(given, study.scored.predictors[box["slot"]]) for box in boxes]

    @dash.callback(Output(ROWS, "children"), Input(MORE, "value"), slots, *OF, prevent_initial_call=True)
    def add(slot: str | None, boxes: list[dict[str, int]], position: int, shown: Shown | None) -> Patch:
        if not slot or int(slot) in [box["slot"] for box in boxes]:
            raise PreventUpdate
        study, rows = shown_study(shown), Patch()
        rows.append(_row(scenario(subject_at(study, position), {}), study.scored.predictors[int(slot)]))
        return rows


def try_id(given: Scenario, change: Change, place: str) -> dict[str, Any]:
    column = given.subject.study.scored.column(change.column)
    return TRY.id(given.inputs.slot[column.name], box_value(column, change.typed), place)


def pictures(
    given: Scenario, columns: Sequence[Column], curves: Sequence[Curve], marked: Sequence[Change]
) -> list[list[Child]]:
    """For each column. The curves share one scale, so that their slopes can be compared."""
    study, own = given.subject.study, {curve.dial.column.name: curve.risks for curve in curves}
    averages = {c.name: partial_dependence(study, c) for c in columns if len(dial(study, c).grid)}
    highest = max((risks.max() for risks in (*own.values(), *averages.values())), default=1)

    def picture(column: Column) -> list[Child]:
        if problem := given.problems.get(column.name):
            return [html.P(problem, className="error", role="alert")]
        if column.name not in averages:
            return [html.P("Nobody whom the model learned from had a value.", className="hint")]
        knob, risks, average = dial(study, column), own.get(column.name), averages[column.name]
        ranges = [f"on average {phrasing.percent_range((average.min(), average.max()))}"]
        ranges += (
            [] if risks is None else [f"for this person {phrasing.percent_range((risks.min(), risks.max()))}"]
        )
        said = f"Risk by {column.label}: {', '.join(ranges)}"
        lines = sketches.two_curves(
            risks, average, people_along(study, column), highest, levels=bool(column.levels)
        )
        return [
            _bar(given, knob, risks, [change for change in marked if change.column == column.name]),
            html.Img(src=lines, alt=said, title=said),
        ]

    return [picture(column) for column in columns]


def _own(given: Scenario, column: Column) -> str:
    return box_value(column, dial(given.subject.study, column).text(given.value(column)))


def _row(given: Scenario, column: Column) -> Component:
    study, value = given.subject.study, _own(given, column)
    box_id = part_id(VALUE, study, column)
    if column.levels:
        codes = sorted(
            {*dial(study, column).seen.astype(int).tolist(), *([int(value)] if value != BLANK else [])}
        )
        options = [{"value": str(code), "label": column.levels[code]} for code in codes]
        box = dbc.Select([*options, {"value": BLANK, "label": "(missing)"}], value, id=box_id, size="sm")
    else:
        box = dbc.Input(
            id=box_id,
            value=value,
            size="sm",
            inputmode="decimal",
            placeholder="missing",
            autocomplete="off",
        )
    label = html.Span([column.label, " ", html.Small(column.unit)])
    return html.Div(
        [html.Label([label, box]), html.Div(id=part_id(PICTURE, study, column), className="dial-picture")],
        key=str(box_id["slot"]),
    )


def _bar(given: Scenario, knob: Dial, risks: Floats | None, marked: Sequence[Change]) -> Component:
    column, grid, value = knob.column, knob.grid, given.value(knob.column)

    def at(place: float) -> dict[str, str]:
        return {"left": f"{100 * (np.interp(place, grid, np.arange(len(grid))) + 0.5) / len(grid):.2f}%"}

    marks: list[Child] = []
    if not math.isnan(value) and (value in grid or not column.nominal):
        marks.append(
            html.I(
                className="here" + " below" * bool(value < grid[0]) + " above" * bool(value > grid[-1]),
                style=at(value),
            )
        )
    for change in marked:
        lowers, said = (
            change.risk < (given.risk or 0),
            f"Try {change.label} {change.after}: {phrasing.percent(change.risk)}",
        )
        marks.append(
            html.Button(
                "▼" if lowers else "▲",
                id=try_id(given, change, "bar"),
                style=at(change.value),
                title=said,
                tabIndex=-1,  # the list beside the form has the same buttons
                **aria(label=said),
            )
        )
    top = top_risk(given.subject.study)
    paint = (
        {} if risks is None else {"background": sketches.colour_bar(risks, top, levels=bool(column.levels))}
    )
    named = bool(column.levels) and len(grid) <= MOST_LEVELS_NAMED
    ends: list[Child] = [html.Span(knob.text(place)) for place in (grid if named else grid[[0, -1]]).tolist()]
    if column.name in given.followed:
        ends = [html.Strong(f"Worked out again: {column.show_coded(value) or 'missing'}")]
    return html.Div(
        [
            html.Div(marks, className="colour-bar", style=paint),
            html.P(ends, className="named" if named else ""),
        ],
        className="edited" if column.name in given.edited else "",
    )
