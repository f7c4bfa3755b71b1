"""A proposed policy, whom it would move, and adopting it."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from app import slider
from app.components import Child, button, card, field, loading, number_box
from app.context import EXACT as WORKED_OUT
from app.context import SHOWN, Shown, shown_study
from app.presses import Presses
from app.shell.address import reopen
from core import phrasing
from core.analysis import policy
from core.analysis.calls.line import Line, line_of, scores
from core.errors import UserError
from core.screening.entries import MAX_NOTE, MAX_RECALL_MONTHS
from core.workspace.actor import Right
from core.workspace.calls import recall_months
from core.workspace.study import Study
from pages.policy.preview import preview_body

BY, AT, UNIT, LOWER, MONTHS, REASON, ACCEPT, ADOPT, ERROR, PREVIEW, EXACT, SEEN = (
    f"adopt-{part}"
    for part in "by at unit lower months reason accept button error preview exact seen".split()  # noqa: SIM905
)
RESTORE = Presses("policy-restore", ("number",))
PROPOSE = Presses("policy-propose", ("model",))
SCORE = "score:"
_FORM = {
    "by": (BY, "value"),
    "at": (AT, "value"),
    "lower": (LOWER, "value"),
    "months": (MONTHS, "value"),
    "exact": (EXACT, "data"),
}


def layout(study: Study) -> Component:
    options = [
        {"value": str(m.number), "label": policy.model_words(study, m)}
        for m in study.models()
        if not study.misfit(m)
    ]
    options += [
        {"value": SCORE + column.name, "label": f"Existing score: {column.label}"} for column in scores(study)
    ]
    line = study.policy and line_of(study, study.policy)
    by_score = line if line and line.score else None
    start = (
        SCORE + str(by_score.score)
        if by_score
        else str(study.model.number)
        if study.model
        else next((o["value"] for o in options), None)
    )
    boxes = [
        html.Label(
            [
                html.Span("From this risk, in %", id=UNIT),
                number_box(AT, by_score.threshold if by_score else None, debounce=400),
            ],
            className="field",
        ),
        field("Recall after, in months", number_box(MONTHS, recall_months(study), debounce=400)),
    ]
    form = [
        field("Go by", dbc.Select(options, start, id=BY, placeholder="Train or import a model first")),
        html.Div(boxes, className="boxes"),
        dbc.Checkbox(
            id=LOWER,
            label="Lower scores are riskier",
            value=bool(by_score and by_score.lower_is_riskier),
            class_name="d-none",
        ),
        html.P(
            "Those who declined or tested negative return to the list after the recall.", className="hint"
        ),
    ]
    deciding = [
        field(
            "Reason",
            dbc.Textarea(
                id=REASON,
                rows=3,
                maxlength=MAX_NOTE,
                placeholder="It goes in the report, so name no patient.",
            ),
        ),
        dbc.Checkbox(
            id=ACCEPT,
            label="I have checked these differences, and the model suits our data",
            value=False,
            class_name="d-none",
        ),
        html.P(id=ERROR, className="error", role="alert"),
        button("Adopt this policy", ADOPT, look="primary"),
    ]
    may = study.actor.can(Right.ADOPT)
    ending = [
        html.Div(deciding, className="form", hidden=not may),
        html.P("A quality officer adopts policies.", className="note", hidden=may),
    ]
    stores = [
        dcc.Store(id=EXACT),
        dcc.Store(id=SEEN, data=study.policy_number),
        RESTORE.store(),
        PROPOSE.store(),
        *([slider.unseen(study)] if study.model and not by_score else []),
    ]
    both = [
        html.Div(form, className="form"),
        loading([html.Div(id=PREVIEW)], {PREVIEW: "children"}),
        html.Div(ending),
    ]
    whole = html.P("For the whole study; filters do not apply here.", className="hint")
    return card("Propose a policy", [*stores, html.Div(both, className="proposal")], tools=[whole])


def register(dash: Dash) -> None:
    @dash.callback(
        Output(AT, "value"),
        Output(EXACT, "data"),
        Input(slider.SETTLED, "data"),
        State(WORKED_OUT, "data"),
        State(SHOWN, "data"),
        prevent_initial_call=True,
    )
    def from_slider(at: float, exacts: slider.Exacts, shown: Shown | None) -> tuple[float, float]:
        if why := slider.why_at(shown_study(shown), exacts, at):
            set_props(REASON, {"value": why})
        return _typed(at), at

    @RESTORE.on(dash, State(SHOWN, "data"))
    def restore(pressed: dict[str, Any], shown: Shown | None) -> None:
        line = policy.earlier(shown_study(shown), pressed["number"])
        values = {
            BY: SCORE + line.score if line.score else str(line.model),
            AT: line.threshold if line.score else _typed(line.threshold),
            LOWER: line.lower_is_riskier,
            MONTHS: line.recall_months,
            REASON: f"Restores policy {pressed['number']}. ",
        }
        for box, value in values.items():
            set_props(box, {"value": value})
        set_props(EXACT, {"data": line.threshold})

    @PROPOSE.on(dash)
    def propose(pressed: dict[str, Any]) -> None:
        set_props(BY, {"value": str(pressed["model"])})

    # Focus brings the form into view.
    dash.clientside_callback(
        f"(...pressed) => void (pressed.some(Boolean) && document.getElementById('{REASON}').focus())",
        Input(RESTORE.name, "data"),
        Input(PROPOSE.name, "data"),
        prevent_initial_call=True,
    )

    @dash.callback(
        Output(PREVIEW, "children"),
        inputs={"form": {name: Input(*prop) for name, prop in _FORM.items()}, "shown": State(SHOWN, "data")},
    )
    def show(form: dict[str, Any], shown: Shown | None) -> list[Child]:
        study, by_score = shown_study(shown), str(form["by"]).startswith(SCORE)
        set_props(UNIT, {"children": "From this score" if by_score else "From this risk, in %"})
        set_props(LOWER, {"class_name": "" if by_score else "d-none"})
        set_props(ERROR, {"children": ""})
        try:
            found = policy.preview(study, _line(form))
        except UserError as error:
            return [html.P(str(error), className="note")]
        set_props(ACCEPT, {"class_name": "" if found.doubts else "d-none", "value": False})
        return preview_body(study, found)

    @dash.callback(
        inputs={
            "_clicks": Input(ADOPT, "n_clicks"),
            "form": {name: State(*prop) for name, prop in _FORM.items()},
            "reason": State(REASON, "value"),
            "accept": State(ACCEPT, "value"),
            "seen": State(SEEN, "data"),
            "shown": State(SHOWN, "data"),
        },
        running=[(Output(ADOPT, "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def adopt(
        _clicks: int,
        form: dict[str, Any],
        reason: str | None,
        accept: bool,
        seen: int | None,
        shown: Shown | None,
    ) -> None:
        try:
            policy.adopt(shown_study(shown), _line(form), reason or "", seen=seen, accept_shift=accept)
        except UserError as error:
            set_props(ERROR, {"children": str(error)})
        else:
            reopen()


def _typed(risk: float) -> float:
    return float(phrasing.threshold(risk).removesuffix("%"))


def _line(form: dict[str, Any]) -> Line:
    by, at, months, exact = (form[name] for name in ("by", "at", "months", "exact"))
    if not by or at is None:
        raise UserError("Choose what to go by, and type the threshold, to see whom it would list.")
    if not months or months != int(months) or not 1 <= months <= MAX_RECALL_MONTHS:
        raise UserError(f"The recall is a whole number of months, from 1 to {MAX_RECALL_MONTHS}.")
    if by.startswith(SCORE):
        return Line(
            score=by.removeprefix(SCORE),
            lower_is_riskier=bool(form["lower"]),
            threshold=at,
            recall_months=months,
        )
    # A threshold that was set by capacity has more digits than its box shows.
    risk = exact if exact is not None and _typed(exact) == at else phrasing.share_of(at)
    return Line(model=int(by), threshold=risk, recall_months=months)
