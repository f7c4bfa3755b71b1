"""The map, with its colours, its zoom and the lasso."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from pydantic import ValidationError

from app.components import (
    aria,
    as_data,
    button,
    card,
    field,
    graph,
    icon,
    icon_button,
    loading,
    remembered,
    segments,
    state,
)
from app.context import COHORT, EXACT, SHOWN, Shown, shown_study
from app.figures.palettes import palette
from app.figures.risk_map import map_drawing
from app.figures.theme import blank_figure
from app.map_choice import ADJUSTED, PLAIN_NAMES, Adjustments, design_of
from app.shell.cohort_bar import move_to
from app.slider import STOP, Exacts, exact_of, relay
from app.watch import Work
from core.analysis import embedding
from core.analysis.colouring import BY_THRESHOLD, COLUMN, colourable, colouring
from core.analysis.designs import projections
from core.analysis.risk_map import risk_map
from core.analysis.thresholds import stops_with
from core.data.cohort import MAP_NAMES, Lens, Projection, Region
from core.errors import UserError
from core.workspace.study import Study
from pages.risk_map.links import DRAWER, FACTORS, PICKED, PROJECTION, RULE, UMAP, ChosenRule, rule_conditions
from pages.risk_map.map_key import map_key

GRAPH, DRAWING, DRAWN, LASSO, KEY, COVER, COLOUR, LENS, CUT, DRAG, CLOSER, FARTHER, WHOLE = (
    f"map-{part}"
    for part in "graph drawing drawn lasso key cover colour lens cut drag closer farther whole".split()  # noqa: SIM905
)
COLOURINGS = {"risk": "Risk", "outcome": "Outcome", "flagged": "Flagged", "verdict": "Right or wrong"}
DRAGS = {
    "lasso": ("bounding-box-circles", "Drag to lasso people"),
    "pan": ("arrows-move", "Drag to move the map"),
    "zoom": ("search", "Drag a box to zoom in"),
}
WAITING = (
    "It takes some seconds. The first time after Riskmap is installed, UMAP also has to be compiled for "
    "this computer, which takes about a minute. The other maps work meanwhile."
)


def layout(study: Study) -> Component:
    maps = [{"value": p, "label": f"{PLAIN_NAMES[p]} ({MAP_NAMES[p]})"} for p in projections(study.schema)]
    colours = COLOURINGS | {COLUMN + column.name: column.label for column in colourable(study)}
    colour_options = [{"value": value, "label": label} for value, label in colours.items()]
    tools = [
        field(
            "Map", dbc.Select(maps, "pca", id=PROJECTION, size="sm", **remembered(study)), hidden_label=True
        ),
        field("Colour", dbc.Select(colour_options, "risk", id=COLOUR, size="sm", **remembered(study))),
        button("Factors", FACTORS, sign="sliders2"),
    ]
    chart = loading(
        [dcc.Store(id=DRAWING), graph(GRAPH), html.Div(id=COVER, className="cover")], {DRAWING: "data"}
    )
    body = [
        *(dcc.Store(id=store) for store in (LASSO, DRAWN, LENS, CUT)),
        UMAP.layout(),
        html.Div([html.Div(chart, className="map-frame"), _zoom_tools()], className="map-stage"),
        html.Div(id=KEY, className="map-key"),
    ]
    return card("Risk map", body, tools=tools, name="map-panel")


def _zoom_tools() -> Component:
    drags = [
        {
            "value": drag,
            "label": html.Span([icon(sign), html.Span(text, className="visually-hidden")], title=text),
        }
        for drag, (sign, text) in DRAGS.items()
    ]
    tools = [
        segments(DRAG, drags, "lasso"),
        icon_button("plus-lg", "Zoom in", CLOSER),
        icon_button("dash-lg", "Zoom out", FARTHER),
        icon_button("fullscreen", "Show the whole map", WHOLE),
    ]
    return html.Div(tools, className="map-tools", role="group", **aria(label="Zoom and drag"))


def register(dash: Dash) -> None:
    def in_browser(name: str, *wiring: Input | Output | State, initially: bool = False) -> None:
        dash.clientside_callback(
            ClientsideFunction("riskMap", name), *wiring, prevent_initial_call=not initially
        )

    in_browser(
        "draw",
        Output(GRAPH, "figure"),
        Input(DRAWING, "data"),
        Input(STOP, "data"),
        Input(PICKED, "data"),
        Input(DRAWER, "is_open"),
        Input(DRAG, "value"),
        Input(GRAPH, "selectedData"),
        initially=True,
    )
    in_browser("lasso", Input(GRAPH, "selectedData"), State(DRAWING, "data"))
    in_browser("pick", Input(GRAPH, "clickData"), Input(GRAPH, "clickAnnotationData"))
    zooms = (Input(control, "n_clicks") for control in (CLOSER, FARTHER, WHOLE))
    in_browser(
        "zoom",
        Input(GRAPH, "relayoutData"),
        *zooms,
        Input(PROJECTION, "value"),
        State(DRAWING, "data"),
        State(LENS, "data"),
    )
    # The dots follow the slider by themselves. The density needs the server, once the slider is let go.
    relay(dash, CUT, Input(COLOUR, "value"), list(BY_THRESHOLD))
    designing = Input(PROJECTION, "value"), Input(ADJUSTED, "data")
    UMAP.register(dash, _umap_work, *designing)

    @dash.callback(
        Output(DRAWING, "data"),
        Output(DRAWN, "data"),
        Output(KEY, "children"),
        Output(COVER, "children"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
        Input(RULE, "data"),
        *designing,
        Input(LENS, "data"),
        Input(COLOUR, "value"),
        Input(CUT, "data"),
        UMAP.advanced,
        State(EXACT, "data"),
    )
    def draw(
        shown: Shown | None,
        key: str | None,
        rule: ChosenRule | None,
        projection: Projection,
        adjustments: Adjustments,
        zoom: dict[str, float] | None,
        colour_by: str,
        cut: float | None,
        _advanced: object,
        exacts: Exacts,
    ) -> tuple[Any, ...]:
        study = shown_study(shown)
        cohort, conditions = study.cohort(key), rule_conditions(rule)
        lens = Lens(**{name: value for name, value in (zoom or {}).items() if name in Lens.model_fields})
        blank: Any = {"figure": blank_figure()}, None, []
        try:
            design = design_of(study, projection, adjustments)
            if not embedding.is_done(study, design):
                return *blank, state("diagram-3", "This map has to be worked out", html.P(WAITING))
            view = risk_map(study, cohort, design, conditions, lens=lens, colour_by=colour_by, threshold=cut)
        except UserError as error:
            return *blank, state("bullseye", "No map", html.P(str(error)))
        colours, stops = palette(view.colouring, study.schema), stops_with(study, exact_of(study, exacts))
        return (
            map_drawing(view, study.people, colours, stops, cohort.region),
            [projection, adjustments, lens.model_dump(), colour_by],
            as_data(map_key(view, colours, by_rule=bool(conditions))),
            None if view.lit else state("funnel", "Nobody matches", html.P("Remove a filter, or undo.")),
        )

    @dash.callback(
        Input(LASSO, "data"),
        State(DRAWN, "data"),
        State(SHOWN, "data"),
        State(COHORT, "data"),
        prevent_initial_call=True,
    )
    def lasso(corners: list[list[float]], drawn: list[Any], shown: Shown | None, key: str | None) -> None:
        study, (projection, adjustments, lens, colour_by) = shown_study(shown), drawn
        try:
            region = Region(
                **dict(design_of(study, projection, adjustments)),
                corners=corners,
                lens=lens,
                version=study.version.number,
                outcomes_shown=colouring(study, colour_by).shows_outcomes,
            )
        except ValidationError:
            raise UserError("That lasso is too long. Draw one loop round the people.") from None
        move_to(study, study.cohort(key).model_copy(update={"region": region}))


def _umap_work(study: Study, projection: Projection, adjustments: Adjustments) -> Work | None:
    if projection != "umap":
        return None
    design = design_of(study, projection, adjustments)
    return Work(
        embedding.EMBED,
        design.model_dump_json(),
        lambda: int(not embedding.is_done(study, design)),
        attempt=lambda: None,
    )
