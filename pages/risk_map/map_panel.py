"""The map, its key and the lasso."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from pydantic import ValidationError

from app.cache import cached
from app.components import Child, card, graph, loading, segments, state
from app.context import COHORT, EXACT, SHOWN, Shown, shown_study
from app.figures.risk_map import map_drawing
from app.figures.theme import RISK_GRADIENT, blank_figure
from app.shell.cohort_bar import move_to
from app.slider import STOP, Exacts, exact_of
from core import phrasing
from core.analysis.risk_map import RiskMap, risk_map
from core.data.cohort import MAP_NAMES, Projection, Region
from core.errors import UserError
from pages.risk_map.links import DRAWER, PICKED, RULE, ChosenRule, rule_conditions

GRAPH, DRAWING, PROJECTION, LASSO, KEY, COVER = (
    f"map-{part}" for part in ("graph", "drawing", "projection", "lasso", "key", "cover")
)
PLAIN_NAMES = {"pca": "Who is alike", "lda": "Who is at risk"}


def layout() -> Component:
    options = [
        {"label": [PLAIN_NAMES[value], html.Small(name)], "value": value} for value, name in MAP_NAMES.items()
    ]
    choice = segments(PROJECTION, options, "pca", persistence=True, persistence_type="session")
    hint = html.P("Drag to lasso a group. Click a dot to see the person.", className="hint")
    chart = loading(
        [dcc.Store(id=DRAWING), graph(GRAPH), html.Div(id=COVER, className="cover")], {DRAWING: "data"}
    )
    body = [
        dcc.Store(id=LASSO),
        html.Div(chart, className="map-frame"),
        html.Div(id=KEY, className="map-key"),
    ]
    return card("Risk map", body, tools=[hint, choice], name="map-panel")


def register(dash: Dash) -> None:
    dash.clientside_callback(
        ClientsideFunction("riskMap", "draw"),
        Output(GRAPH, "figure"),
        Input(DRAWING, "data"),
        Input(STOP, "data"),
        Input(PICKED, "data"),
        Input(DRAWER, "is_open"),
        Input(GRAPH, "selectedData"),
    )
    dash.clientside_callback(
        ClientsideFunction("riskMap", "lasso"),
        Input(GRAPH, "selectedData"),
        State(DRAWING, "data"),
        prevent_initial_call=True,
    )
    dash.clientside_callback(
        ClientsideFunction("riskMap", "pick"), Input(GRAPH, "clickData"), prevent_initial_call=True
    )

    @dash.callback(
        Output(DRAWING, "data"),
        Output(KEY, "children"),
        Output(COVER, "children"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
        Input(PROJECTION, "value"),
        Input(RULE, "data"),
        State(EXACT, "data"),
    )
    def draw(
        shown: Shown | None, key: str | None, projection: Projection, rule: ChosenRule | None, exacts: Exacts
    ) -> tuple[dict[str, Any], list[Child], Component | None]:
        study = shown_study(shown)
        cohort, conditions = study.cohort(key), rule_conditions(rule)
        try:
            view = cached(risk_map, study, cohort, projection, conditions, exact_of(study, exacts))
        except UserError as error:
            return {"figure": blank_figure()}, [], state("bullseye", "No map", html.P(str(error)))
        nobody = state("funnel", "Nobody matches", html.P("Remove a filter, or undo."))
        drawing = map_drawing(view, study.schema.outcome_column, cohort.region)
        return drawing, _key(view, bool(conditions)), None if view.lit else nobody

    @dash.callback(
        Input(LASSO, "data"),
        State(PROJECTION, "value"),
        State(SHOWN, "data"),
        State(COHORT, "data"),
        prevent_initial_call=True,
    )
    def lasso(
        corners: list[list[float]], projection: Projection, shown: Shown | None, key: str | None
    ) -> None:
        study = shown_study(shown)
        try:
            region = Region.model_validate({"projection": projection, "corners": corners})
        except ValidationError:
            raise UserError("That lasso is too long. Draw one loop round the people.") from None
        move_to(study, study.cohort(key).model_copy(update={"region": region}))


def _key(view: RiskMap, by_rule: bool) -> list[Child]:
    def entry(mark: str, text: str, title: str = "") -> Component:
        return html.Span([html.I(className=f"glyph-{mark}"), text], title=title)

    scale = html.Span(
        [
            "Risk 0%",
            html.I(className="glyph-scale", style={"background": RISK_GRADIENT}),
            phrasing.threshold(view.top_risk) + ("+" if view.top_risk < 1 else ""),
        ]
    )
    if view.separator:
        line = entry(
            "separator",
            "Separator (even odds)",
            "The separator: past it, the map alone would call someone a case. "
            "Flags come from the threshold instead.",
        )
    else:
        line = entry(
            "average",
            "Average-risk line",
            "The separator, where the map alone gives even odds, lies outside the circle. "
            "This line is parallel to it.",
        )
    notes = []
    drawn = len(view.people.x)
    if by_rule:
        notes.append(f"In colour: the {phrasing.people(view.lit)} in this group, known outcome or not.")
    if drawn < view.lit:
        notes.append(f"A sample of {drawn:,} of {view.lit:,} is drawn; counts and lassos cover everyone.")
    if not notes:
        notes.append("Each dot is a person, drawn towards the anchors of their high values.")
    if view.spread:
        notes.append("People with equal values are spread out a little.")
    if view.at_edge:
        notes.append(f"{view.at_edge:,} far out {'is' if view.at_edge == 1 else 'are'} shown at the edge.")
    marks = [
        scale,
        entry("flagged", "Flagged"),
        entry("unflagged", "Not flagged"),
        entry("anchor", "Anchor (size is pull)"),
        line,
    ]
    return [html.Div(marks, className="marks"), html.P(" ".join(notes), id="map-note")]
