"""Ways to work out a threshold from what a team needs."""

from dataclasses import dataclass
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx, html
from dash.development.base_component import Component

from app import confusion, slider
from app.components import aria, button, card, field, number_box, remembered, segments
from app.context import COHORT, EXACT, SHOWN, Shown, shown_study
from app.people_list import at_threshold
from core import phrasing
from core.analysis.selection import describe
from core.analysis.thresholds import Way, threshold_choice
from core.errors import UserError
from core.workspace.study import Study

WAY, FORM, BOX, APPLY, ERROR = (f"choose-{part}" for part in ("way", "form", "box", "apply", "error"))
MOST_CALLS = 10**9


@dataclass(frozen=True)
class Form:
    title: str
    boxes: dict[str, float]
    guidance: str


FORMS: dict[Way, Form] = {
    "capacity": Form(
        "Capacity",
        {"Calls a week": 40, "Weeks": 12},
        "Favour this when staff time or appointments set the limit. The highest risks are called first.",
    ),
    "sensitivity": Form(
        "Sensitivity",
        {"Find at least this % of cases": 90},
        "Favour this when the illness is serious, treatment helps, and the next test is cheap and safe.",
    ),
    "specificity": Form(
        "Specificity",
        {"Leave at least this % of non-cases alone": 90},
        "Favour this when the next step is risky, costly or worrying, and a missed case can wait.",
    ),
    "cost": Form(
        "Cost",
        {"One missed case is as bad as this many false alarms": 10},
        "Favour this when you can say how many needless tests one found case is worth. "
        "It gives the least total harm.",
    ),
    "at": Form(
        "Risk", {"Flag from this risk, in %": 10}, "Favour this when a guideline names the risk to act on."
    ),
}


def layout(study: Study) -> Component:
    ways = segments(
        WAY,
        [{"value": way, "label": form.title} for way, form in FORMS.items()],
        "capacity",
        **remembered(study),
    )
    forms = [
        html.Div(
            [
                html.Div(
                    [
                        field(
                            label, number_box({"type": BOX, "way": way, "k": k}, value, **remembered(study))
                        )
                        for k, (label, value) in enumerate(form.boxes.items())
                    ],
                    className="boxes",
                ),
                html.P(form.guidance, className="note"),
            ],
            id={"type": FORM, "way": way},
            hidden=way != "capacity",
        )
        for way, form in FORMS.items()
    ]
    body = [
        html.Div(ways, role="group", **aria(label="Choose by")),
        *forms,
        html.P(id=ERROR, className="error", role="alert"),
        button("Set the threshold", APPLY, look="primary"),
    ]
    return card(
        "Choose by",
        [html.Div(body, className="form"), confusion.workload(button("List", at_threshold("calls")))],
        name="choosing",
    )


def register(dash: Dash) -> None:
    dash.clientside_callback(
        ClientsideFunction("workbench", "showForm"),
        Output({"type": FORM, "way": ALL}, "hidden"),
        Input(WAY, "value"),
    )
    boxes = {"type": BOX, "way": ALL, "k": ALL}

    @dash.callback(
        Output(ERROR, "children"),
        Input(APPLY, "n_clicks"),
        Input(boxes, "n_submit"),
        Input(WAY, "value"),
        State(boxes, "id"),
        State(boxes, "value"),
        State(SHOWN, "data"),
        State(COHORT, "data"),
        State(EXACT, "data"),
        prevent_initial_call=True,
    )
    def choose(
        _clicks: int,
        _submits: list[int],
        way: Way,
        ids: list[dict[str, Any]],
        typed: list[float | None],
        shown: Shown | None,
        key: str | None,
        exacts: slider.Exacts,
    ) -> str:
        if ctx.triggered_id == WAY:
            return ""
        study = shown_study(shown)
        cohort = study.cohort(key)
        try:
            amount, why = _asked(
                way, [value for box, value in zip(ids, typed, strict=True) if box["way"] == way]
            )
            counts = threshold_choice(study, cohort, way, amount)
            if way == "capacity" and not counts.callable:
                raise UserError("Nobody here is waiting for a result, so a capacity sets no threshold.")
        except UserError as error:
            return str(error)
        among, spare = "" if way in ("at", "cost") else f" ({describe(study, cohort)})", ""
        if way == "capacity" and amount >= counts.callable:
            spare = " That is enough to call everyone."
        elif way == "capacity" and counts.to_call < amount:
            spare = " Equal risks are not split, so some are left over."
        slider.move_to_exact(study, exacts, counts.threshold, f"{why}{among}.{spare}")
        return ""


def _asked(way: Way, typed: list[float | None]) -> tuple[float, str]:
    """The amount that `threshold_choice` takes, and the reason in words."""
    values = [value for value in typed if isinstance(value, int | float) and value >= 0]
    if len(values) < len(typed):
        raise UserError("Type a number, 0 or more, in each box.")
    amount, text = values[0], phrasing.number(values[0])
    if way == "capacity":
        calls = int(round(min(amount * values[1], MOST_CALLS), 6))
        weeks = f"{phrasing.number(values[1])} week{'' if values[1] == 1 else 's'}"
        return calls, f"Set for {text} a week for {weeks}: {phrasing.counted(calls, 'call')} at most"
    if way == "cost":
        return amount, f"Set for a missed case being as bad as {text} false alarm{'' if amount == 1 else 's'}"
    if amount > 100:
        raise UserError("Give a percentage from 0 to 100.")
    reasons = {
        "sensitivity": f"Set to find at least {text}% of the cases",
        "specificity": f"Set to leave at least {text}% of the non-cases alone",
        "at": "Set by hand",
    }
    return phrasing.share_of(amount), reasons[way]
