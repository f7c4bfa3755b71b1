"""How much the map tells: its variance, its error beside other classifiers', and its weights."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app.cache import cached
from app.components import Child, loading, table
from app.context import COHORT, SHOWN, Shown, shown_study
from app.map_choice import ADJUSTED, Adjustments, design_of
from app.slider import relay
from app.watch import Watch, Work
from core import phrasing
from core.analysis import map_quality
from core.analysis.plane import plane
from core.data.cohort import MAP_NAMES, Cohort, Design, Projection
from core.errors import UserError
from core.projections.anchors import anchors_of
from core.workspace.study import Study
from pages.risk_map.links import FACTOR_DRAWER, PROJECTION, UMAP

SUMMARY, SCORES, SIDES, WEIGHTS = (f"quality-{part}" for part in ("summary", "scores", "sides", "weights"))
CUT = "quality-cut"
RIVALS = Watch("map-rivals")
MOST_WEIGHTS = 60
VIEWING = (
    Input(FACTOR_DRAWER, "is_open"),
    Input(COHORT, "data"),
    Input(PROJECTION, "value"),
    Input(ADJUSTED, "data"),
    UMAP.advanced,
    State(SHOWN, "data"),
)


def summary() -> Component:
    return html.P(id=SUMMARY, className="lead-in")


def layout() -> list[Component]:
    return [
        html.H3("The map as a classifier"),
        RIVALS.layout(),
        loading([html.Div(id=SCORES)], {SCORES: "children"}),
        dcc.Store(id=CUT),
        html.Div(id=SIDES),
        html.Div(id=WEIGHTS),
    ]


def register(dash: Dash) -> None:
    relay(dash, CUT, Input(FACTOR_DRAWER, "is_open"), [True])
    RIVALS.register(
        dash,
        lambda study, is_open: Work.of(study, map_quality.rivals(study)) if is_open else None,
        Input(FACTOR_DRAWER, "is_open"),
    )

    @dash.callback(
        Output(SUMMARY, "children"),
        Output(SIDES, "children"),
        Output(WEIGHTS, "children"),
        Input(CUT, "data"),
        *VIEWING,
    )
    def axes(at: float | None, *viewing: Any) -> tuple[str, list[Child], list[Child]]:
        study, cohort, design = _view(*viewing)
        if design.projection == "umap":
            return "UMAP is not linear, so it has no axes, anchors or separator.", [], []
        try:
            told = cached(map_quality.explained, study, design)
        except UserError as error:
            return str(error), [], []
        sides = [] if at is None else _sides(study, cohort, design, at)
        return told.sentence, sides, _weights(study, design)

    @dash.callback(Output(SCORES, "children"), RIVALS.advanced, *VIEWING)
    def scores(_advanced: object, *viewing: Any) -> list[Child]:
        study, cohort, design = _view(*viewing)
        try:
            own = cached(map_quality.map_validation, study, cohort, design)
        except UserError as error:
            return [html.P(str(error), className="too-few")]
        name = "This map, by a vote of neighbours" if design.projection == "umap" else "This map’s separator"
        every = {name: own, **map_quality.rival_scores(study, cohort)}
        rows: list[list[Any]] = [
            [title, phrasing.percent(score.error), f"{score.auroc:.3f}"] for title, score in every.items()
        ]
        rows.append(["Giving everyone the commoner answer", phrasing.percent(own.baseline_error), ""])
        note = (
            f"Cross-validated at even odds on {phrasing.people(own.people)}. "
            "The other classifiers use all the predictors."
        )
        return [
            table(("Classifier", "Error", "AUROC"), rows, "figures scores"),
            html.P(note, className="hint"),
        ]


def _view(
    is_open: bool,
    key: str | None,
    projection: Projection,
    adjustments: Adjustments,
    _umap: object,
    shown: Shown | None,
) -> tuple[Study, Cohort, Design]:
    if not is_open:
        raise PreventUpdate
    study = shown_study(shown)
    return study, study.cohort(key), design_of(study, projection, adjustments)


def _sides(study: Study, cohort: Cohort, design: Design, at: float) -> list[Child]:
    found = map_quality.sides(study, cohort, design, at)
    return [
        html.H3("The separator is not the flag"),
        html.P(
            f"The separator sees two axes and asks for even odds: {phrasing.people(found.past)} "
            f"{'is' if found.past == 1 else 'are'} past it. The threshold sees the full model and asks for "
            f"{phrasing.threshold(at)}: it flags {found.flagged:,}, and {found.both:,} of those are past the "
            "separator. Both counts include people whose outcome is not known."
        ),
    ]


def _weights(study: Study, design: Design) -> list[Child]:
    anchors = sorted(anchors_of(plane(study, design).fitted), key=lambda anchor: -anchor.strength)
    rows = [[a.label, *(f"{weight:+z.3f}" for weight in a.weights)] for a in anchors[:MOST_WEIGHTS]]
    across, up = MAP_NAMES[design.projection].split(" × ")
    rest = f"{len(anchors) - len(rows):,} weaker ones are not listed."
    return [
        html.H3("Weights on the axes"),
        table(("Anchor", f"Across ({across})", f"Up ({up})"), rows, "figures"),
        html.P(rest, className="hint", hidden=len(anchors) == len(rows)),
    ]
