"""The slider and what it costs, for the cohort or for a rule's people."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from app import confusion, people_list, slider
from app.cache import cached
from app.components import Child, card, loading
from app.context import COHORT, EXACT, SHOWN, Shown, shown_study
from app.presses import Presses
from core.analysis.refresh.external import may_have_seen
from core.analysis.thresholds import threshold_sweep
from core.data.conditions import describe_all
from core.workspace.study import Study
from pages.risk_map.links import RULE, ChosenRule, rule_conditions

STOPS, AMONG = slider.frames_id("stops"), "threshold-among"
CELL = Presses("landing-cell", ("cell",))


def layout(study: Study) -> Component:
    figures = [
        dcc.Store(id=STOPS),
        CELL.store(),
        confusion.sentence(),
        slider.layout(study, most_marks=6, followed=True),
        confusion.matrix(AMONG, CELL.id),
        confusion.rates(confusion.RATES),
        confusion.workload(),
    ]
    body = loading(figures, {AMONG: "children"})
    return card("Threshold", [body], tools=[slider.reset_button(study)], name="threshold-panel")


def register(dash: Dash) -> None:
    @CELL.on(
        dash, State(slider.SETTLED, "data"), State(RULE, "data"), State(SHOWN, "data"), State(COHORT, "data")
    )
    def list_cell(
        pressed: dict[str, Any], at: float, rule: ChosenRule | None, shown: Shown | None, key: str | None
    ) -> None:
        people_list.show_cell(shown_study(shown), key, pressed["cell"], at, rule_conditions(rule))

    @dash.callback(
        Output(STOPS, "data"),
        Output(AMONG, "children"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
        Input(RULE, "data"),
        State(EXACT, "data"),
    )
    def count(
        shown: Shown | None, key: str | None, rule: ChosenRule | None, exacts: slider.Exacts
    ) -> tuple[dict[str, Any], list[Child]]:
        study = shown_study(shown)
        conditions, exact = rule_conditions(rule), slider.exact_of(study, exacts)
        at_stops = cached(threshold_sweep, study, study.cohort(key), conditions, exact).at_stops
        words = [confusion.words(counts, study.schema.outcome.negatives_callable) for counts in at_stops]
        known = confusion.among(at_stops[0])
        if not conditions:
            return slider.frames(words, exact), [
                known if may_have_seen(study) else f"{known}, unseen by the model"
            ]
        for frame in words:
            frame["sentence"] = f"In this group: {frame['sentence'][0].lower()}{frame['sentence'][1:]}"
        rule_text = html.Mark(describe_all(conditions, study.schema.columns))
        return slider.frames(words, exact), [f"{known} and this rule: ", rule_text]
