"""The model on people whom it never saw, and the offer to recalibrate it."""

from dash import Dash, Input, Output, State, html
from dash.development.base_component import Component

from app.cache import cached
from app.components import Child, button, card, facts, graph, loading
from app.context import COHORT, SHOWN, Shown, shown_study
from app.figures import curves
from app.figures.theme import BRAND
from app.shell.address import go_to, query
from core import phrasing
from core.analysis.calls.progress import yield_of
from core.analysis.refresh.external import Validation, recalibrate, validation
from core.data.table import LEAST_IN_CLASS
from core.workspace.actor import Right
from core.workspace.study import Study

BODY, RECALIBRATE = "validation-body", "validation-recalibrate"


def layout() -> Component:
    offer = button("Recalibrate to this extract", RECALIBRATE, sign="rulers", hidden=True)
    return card("Validation", [loading([html.Div(id=BODY)], {BODY: "children"})], tools=[offer])


def register(dash: Dash) -> None:
    @dash.callback(
        Output(BODY, "children"), Output(RECALIBRATE, "hidden"), Input(SHOWN, "data"), Input(COHORT, "data")
    )
    def draw(shown: Shown | None, key: str | None) -> tuple[list[Child], bool]:
        study = shown_study(shown)
        found = cached(validation, study, study.cohort(key))
        done = study.model is not None and study.model.base_id and study.model.version_id == study.version.id
        offered = found.performance and study.actor.can(Right.ADOPT) and not (done or key)
        return _body(study, key, found), not offered

    @dash.callback(
        Input(RECALIBRATE, "n_clicks"),
        State(SHOWN, "data"),
        running=[(Output(RECALIBRATE, "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def offer(_clicks: int, shown: Shown | None) -> None:
        study = shown_study(shown)
        recalibrate(study)
        go_to("/policy", query(study.record.name))


def _body(study: Study, key: str | None, found: Validation) -> list[Child]:
    kept = f"Kept out, since the model learned from them: {phrasing.counted(found.kept_out, 'row')}."
    done = yield_of(study, study.cohort(key))
    body: list[Child] = [
        html.P(found.sentence, id="validation-sentence", className="lead-in"),
        html.P(kept, className="hint", hidden=not found.kept_out),
        html.P(found.withheld, className="note note-caution", hidden=found.withheld in ("", found.sentence)),
        *(html.P(remark, className="hint") for remark in found.remarks),
        html.P(f"From the call list: {done.sentence}", className="note", hidden=not done.tested),
    ]
    parts: list[Child] = []
    if (measured := found.performance) and (at := found.at_threshold):
        threshold, simplest = phrasing.threshold(at.threshold), max(0, at.net_benefit_of_all or 0)
        figures = [
            ("Ranking (AUROC)", phrasing.estimate(measured.auroc, 3)),
            ("Calibration slope (1 is ideal)", phrasing.estimate(measured.calibration_slope, 2)),
            (f"Cases found at {threshold}", f"{at.tp:,} of {at.tp + at.fn:,}"),
            (f"Flagged at {threshold}", f"{at.tp + at.fp:,} of {at.labelled:,}"),
            ("Net benefit per 1,000", phrasing.decimal(1_000 * (at.net_benefit or 0), 1)),
            ("Flagging everyone or nobody", phrasing.decimal(1_000 * simplest, 1)),
        ]
        parts.append(facts(figures))
    if found.observed.count >= LEAST_IN_CLASS:
        parts.append(
            _chart(
                "Calibration",
                curves.calibration({"A tenth of the people": (found.calibration, BRAND, "circle")}),
            )
        )
    if found.at_stops:
        parts.append(_chart("Decision curve", curves.decision_curve(found.at_stops)))
    return [*body, html.Div(parts, className="thirds")]


def _chart(title: str, chart: curves.Chart) -> Component:
    return html.Div([html.H3(title), graph(figure=chart.figure)], className="marked")
