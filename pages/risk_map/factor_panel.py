"""A drawer beside the map, for its factors, their weights and whom it is fitted on."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, set_props
from dash.development.base_component import Component

from app.components import Child, button, field
from app.context import COHORT, SHOWN, Shown, shown_study
from app.map_choice import ADJUSTED, UNADJUSTED, Adjustments, adjust, adjusted, adjustment_of, design_of
from core.analysis.designs import weighted_columns
from core.analysis.plane import plane
from core.analysis.selection import describe
from core.analysis.variables import variables
from core.data.cohort import MAX_WEIGHT, Design, Projection
from core.data.columns import Column
from core.errors import UserError
from core.projections.anchors import anchors_of
from core.workspace.study import Study
from pages.risk_map import quality_panel
from pages.risk_map.links import FACTOR_DRAWER, FACTORS, PROJECTION

CHOSEN, SLIDERS, FITTED, REFIT, UNFIT, RESET, ERROR = (
    f"factors-{part}" for part in ("chosen", "sliders", "fitted", "refit", "unfit", "reset", "error")
)
WEIGHT, TIMES = "factor-weight", "factor-times"
MOST_SLIDERS = 40
STEP = 0.25
DRAGGING_MS = 150


def layout(study: Study) -> Component:
    offered = [{"value": column.name, "label": column.label} for column in variables(study.schema)]
    choice = dcc.Dropdown(offered, id=CHOSEN, multi=True, clearable=False, maxHeight=360)
    refit = [
        button("Refit on this cohort", REFIT, sign="arrow-repeat"),
        button("Fit on everyone", UNFIT, sign="arrow-counterclockwise"),
        button("Defaults", RESET, sign="magic"),
    ]
    body = [
        quality_panel.summary(),
        html.P(id=FITTED, className="hint"),
        html.Div(refit, className="tools"),
        html.P(id=ERROR, className="error", role="alert"),
        html.Div([html.Label("On the map", htmlFor=CHOSEN), choice], className="field variables"),
        html.H3("How hard each one pulls"),
        html.Div(id=SLIDERS, className="weights"),
        html.P("This changes the picture only. Risks stay as they are.", className="hint"),
        *quality_panel.layout(),
    ]
    drawer = dbc.Offcanvas(
        body,
        id=FACTOR_DRAWER,
        title="Factors of the map",
        placement="end",
        backdrop=False,
        scrollable=True,
        class_name="person factors",
    )
    return html.Div(drawer, className="apart")


def register(dash: Dash) -> None:
    kept = State(SHOWN, "data"), State(ADJUSTED, "data")
    dash.clientside_callback(
        "(_clicks, open) => !open",
        Output(FACTOR_DRAWER, "is_open"),
        Input(FACTORS, "n_clicks"),
        State(FACTOR_DRAWER, "is_open"),
        prevent_initial_call=True,
    )

    @dash.callback(
        Output(CHOSEN, "value"),
        Output(SLIDERS, "children"),
        Input(FACTOR_DRAWER, "is_open"),
        Input(CHOSEN, "value"),
        Input(RESET, "n_clicks"),
        *kept,
        prevent_initial_call=True,
    )
    def choose(
        _open: bool, names: list[str] | None, _resets: int, shown: Shown | None, adjustments: Adjustments
    ) -> tuple[list[str], list[Child]]:
        study, changes = shown_study(shown), {}
        set_props(ERROR, {"children": ""})
        if ctx.triggered_id == RESET:
            changes = dict(UNADJUSTED)
        elif ctx.triggered_id == CHOSEN:
            if len(names or ()) < 2:
                set_props(
                    ERROR, {"children": "Choose at least two factors. The map stays as it was until then."}
                )
                return names or [], []
            before = adjustment_of(study, adjustments)["weights"]
            changes = {"weights": {name: before.get(name, 1) for name in names or ()}}
        adjust(study, adjustments, **changes)
        design = design_of(study, "pca", adjusted(study, adjustments, **changes))
        weights = dict(zip(*weighted_columns(study.schema, design), strict=True))
        return [column.name for column in weights], _sliders(study, weights)

    @dash.callback(
        Output({"type": TIMES, "slot": ALL}, "children"),
        Input({"type": WEIGHT, "slot": ALL}, "value"),
        *kept,
    )
    def weigh(values: list[Any], shown: Shown | None, adjustments: Adjustments) -> list[str]:
        study = shown_study(shown)
        columns, before = weighted_columns(study.schema, design_of(study, "pca", adjustments))
        weights = {column.name: weight for column, weight in zip(columns, before, strict=True)}
        for slider in ctx.inputs_list[0]:
            if (name := study.schema.columns[slider["id"]["slot"]].name) in weights:
                weights[name] = float(slider["value"])
        adjust(study, adjustments, weights=weights)
        return [f"×{float(value):g}" for value in values]

    @dash.callback(
        Input(REFIT, "n_clicks"),
        Input(UNFIT, "n_clicks"),
        State(COHORT, "data"),
        State(PROJECTION, "value"),
        *kept,
        prevent_initial_call=True,
    )
    def refit(
        _refits: int,
        _unfits: int,
        key: str | None,
        projection: Projection,
        shown: Shown | None,
        adjustments: Adjustments,
    ) -> None:
        study, key = shown_study(shown), key if ctx.triggered_id == REFIT else None
        try:
            if key and projection != "umap":
                plane(study, design_of(study, projection, adjusted(study, adjustments, fitted_on=key)))
        except UserError as error:
            set_props(ERROR, {"children": f"The map cannot be refitted on this cohort. {error}"})
        else:
            set_props(ERROR, {"children": ""})
            adjust(study, adjustments, fitted_on=key)

    @dash.callback(
        Output(FITTED, "children"),
        Output(REFIT, "disabled"),
        Output(UNFIT, "hidden"),
        Output(FACTORS, "className"),
        Input(ADJUSTED, "data"),
        Input(COHORT, "data"),
        State(SHOWN, "data"),
    )
    def tell(adjustments: Adjustments, key: str | None, shown: Shown | None) -> tuple[str, bool, bool, str]:
        study = shown_study(shown)
        fitted = adjustment_of(study, adjustments)["fitted_on"]
        whom = describe(study, study.cohort(fitted)) if fitted else "everyone"
        changed = design_of(study, "pca", adjustments) != Design()
        return (
            f"Fitted on: {whom}. Filtering moves nobody; refitting does.",
            key in (None, fitted),
            not fitted,
            "btn btn-quiet" + " adjusted" * changed,
        )


def _sliders(study: Study, weights: dict[Column, float]) -> list[Child]:
    shown, note = list(weights), []
    if len(shown) > MOST_SLIDERS:
        pulls = {anchor.column: anchor.strength for anchor in anchors_of(plane(study, Design()).fitted)}
        shown = sorted(shown, key=lambda c: (weights[c] == 1, -pulls.get(c.name, 1)))[:MOST_SLIDERS]
        note = [html.P(f"These are the {MOST_SLIDERS} strongest of {len(weights):,}.", className="hint")]

    def row(column: Column) -> Component:
        slot = study.schema.columns.index(column)
        slider = dbc.Input(
            id={"type": WEIGHT, "slot": slot},
            type="range",
            min=STEP,
            max=MAX_WEIGHT,
            step=STEP,
            value=weights[column],
            debounce=DRAGGING_MS,
        )
        return html.Div(
            [field(column.label, slider), html.Span(id={"type": TIMES, "slot": slot})], key=str(slot)
        )

    return [*map(row, shown), *note]
