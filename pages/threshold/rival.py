"""The threshold beside another threshold, or beside another model that calls as many people."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, html
from dash.development.base_component import Component

from app.cache import cached
from app.components import Child, button, card, field, loading, number_box, remembered, table
from app.context import COHORT, SHOWN, Shown, shown_study
from app.people_list import opener
from app.slider import SETTLED
from app.watch import Watch, Work
from core import phrasing
from core.analysis import contest, trials
from core.analysis.lists import Among, Flagging, Pick
from core.analysis.side_by_side import SideBySide, side_by_side
from core.analysis.thresholds import ladder
from core.errors import UserError
from core.models.recipes import line_up
from core.workspace.study import Study

WITH, AT, AT_FIELD, BODY = (f"rival-{part}" for part in ("with", "at", "at-field", "body"))
JOB = Watch("rival")
THRESHOLD = "threshold"


def layout(study: Study) -> Component:
    steps = ladder(study)
    stricter = float(f"{100 * min(2 * steps.stops[steps.start], 0.75):.2g}")
    choice = [
        field("Compare with", dbc.Select(id=WITH, value=THRESHOLD, **remembered(study))),
        html.Div(
            field("Its risk, in %", number_box(AT, stricter, debounce=400, **remembered(study))), id=AT_FIELD
        ),
    ]
    body = [
        html.Div(choice, className="boxes"),
        JOB.layout(),
        loading([html.Div(id=BODY)], {BODY: "children"}),
    ]
    return card("Side by side", body, name="rival")


def register(dash: Dash) -> None:
    @dash.callback(
        Output(WITH, "options"),
        Output(WITH, "value"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
        State(WITH, "value"),
    )
    def offer(shown: Shown | None, key: str | None, chosen: str | None) -> tuple[list[dict[str, str]], str]:
        schema = shown_study(shown).schema
        models = {
            recipe.name: recipe.title(schema) for recipe in line_up(schema) if recipe.name != contest.OWN
        }
        retrained = {contest.RETRAINED: "The default model, retrained on this cohort"} if key else {}
        options = {THRESHOLD: "Another threshold"} | models | retrained
        # A change of cohort must not start a training by itself.
        return [
            {"value": v, "label": label} for v, label in options.items()
        ], chosen if chosen in models else THRESHOLD

    def training(study: Study, model: str | None, key: str | None) -> Work | None:
        if model is None or model == THRESHOLD:
            return None
        return Work.of(study, trials.Order.of(study, contest.rival(study, study.cohort(key), model)))

    JOB.register(dash, training, Input(WITH, "value"), State(COHORT, "data"))

    @dash.callback(
        Output(BODY, "children"),
        Output(AT_FIELD, "hidden"),
        Input(SETTLED, "data"),
        Input(WITH, "value"),
        Input(AT, "value"),
        JOB.advanced,
        State(SHOWN, "data"),
        State(COHORT, "data"),
    )
    def compare(
        at: float, model: str, typed: float | None, _advanced: object, shown: Shown | None, key: str | None
    ) -> tuple[list[Child], bool]:
        study = shown_study(shown)
        try:
            return _compared(study, key, at, model, typed), model != THRESHOLD
        except UserError as error:
            return [html.P(str(error), className="note")], model != THRESHOLD


def _compared(study: Study, key: str | None, at: float, model: str, typed: float | None) -> list[Child]:
    cohort = study.cohort(key)
    if model == THRESHOLD:
        if not isinstance(typed, int | float) or not 0 <= typed <= 100:
            raise UserError("Type a risk from 0 to 100.")
        other = phrasing.share_of(typed)
        return _body(cached(side_by_side, study, cohort, at, other), f"At {phrasing.threshold(other)}")
    trial = contest.rival(study, cohort, model)
    if not trials.is_done(study, trial):
        return []
    return _body(cached(side_by_side, study, cohort, at, model), contest.title(study, trial))


def _body(found: SideBySide, name: str) -> list[Child]:
    now, other = found.now, found.other
    mine = Flagging(at=now.threshold)

    def moves(what: str, among: Among, theirs: Flagging, enter: int, leave: int) -> list[Any]:
        picks = (
            ("enter", enter, Pick(among=among, flagged_by=theirs, not_flagged_by=mine)),
            ("leave", leave, Pick(among=among, flagged_by=mine, not_flagged_by=theirs)),
        )
        return [
            button(
                f"{'+' if way == 'enter' else '−'}{n:,}", opener(f"{what} who would {way}", pick), look="link"
            )
            if n
            else "0"
            for way, n, pick in picks
        ]

    enter, leave = found.enter, found.leave
    alarms = enter.flagged - enter.cases, leave.flagged - leave.cases
    rows = [
        [
            "To call",
            f"{now.to_call:,}",
            f"{other.to_call:,}",
            *moves("People to call", "callable", found.calling, enter.to_call, leave.to_call),
        ],
        [
            "Cases found",
            f"{now.tp:,}",
            f"{other.tp:,}",
            *moves("Cases", "cases", found.flagging, enter.cases, leave.cases),
        ],
        [
            "False alarms",
            f"{now.fp:,}",
            f"{other.fp:,}",
            *moves("Non-cases", "others", found.flagging, *alarms),
        ]
        if found.level is None
        else ["Flagged", *(f"{counts.tp + counts.fp:,}" for counts in (now, other)), "", ""],
        ["Cases missed", f"{now.fn:,}", f"{other.fn:,}", "", ""],
        *(
            [label, *(phrasing.percent(counts.rates[rate].value) for counts in (now, other)), "", ""]
            for label, rate in (("Sensitivity", "sensitivity"), ("PPV", "ppv"))
        ),
    ]
    header = ["", f"At {phrasing.threshold(now.threshold)}", name, "Enter", "Leave"]
    note = "Choose a number that enters or leaves to list its people."
    if found.level is not None:
        note += " The other calls as many people, and flags as many known ones, as its ties allow."
        note += found.cut and f" It calls those with {found.cut}."
    return [
        html.P(found.sentence, className="lead-in", role="status"),
        table(header, rows, "numbers"),
        html.P(note, className="hint"),
    ]
