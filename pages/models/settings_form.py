"""The settings of the corrections for rare classes."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from app.components import aria, button, field, number_box, remembered, table
from app.context import SHOWN, Shown, shown_study
from core.analysis import variants
from core.analysis.partitions import MAX_PARTS
from core.data.cohort import EVERYONE
from core.data.columns import Role
from core.errors import UserError
from core.models.recipes import CROSSABLE, LEARNERS, LearnerName
from core.workspace.cohorts import named_cohorts, save_cohort
from core.workspace.study import Study
from pages.models.links import BASIS, EVERYBODY, EXPERIMENT, Experiment, trained_on

LEARNER, PARTS, KEEP, RATE, COST, RUN, ERROR = (
    f"settings-{part}" for part in ("learner", "parts", "keep", "rate", "cost", "run", "error")
)
TOGETHER, NAMED, BY = "together", "named", "by:"


def layout(study: Study) -> Component:
    schema, settings = study.schema, variants.suggested_settings(study, EVERYONE)
    names, kept = schema.class_names, remembered(study)
    learners = [{"value": name, "label": LEARNERS[name].title} for name in CROSSABLE]
    parts = {TOGETHER: "Everyone together"} | ({NAMED: "Each named cohort"} if named_cohorts(study) else {})
    parts |= {
        BY + c.name: f"Each part by {c.label}"
        for c in schema.having(Role.PREDICTOR, Role.GROUP, Role.PRACTICE)
    }

    def box(box_id: dict[str, Any], value: float, label: str, **more: Any) -> Component:
        return field(label, number_box(box_id, value, size="sm", **kept, **more), hidden_label=True)

    rows = [
        [
            name,
            box({"type": RATE, "k": k}, settings.rates[k], f"Oversample {name} by, in %"),
            *(
                box(
                    {"type": COST, "k": k, "as": j},
                    cost,
                    f"Cost of taking {name} for {names[j]}",
                    disabled=j == k,
                )
                for j, cost in enumerate(settings.costs[k])
            ),
        ]
        for k, name in enumerate(names)
    ]
    header = ["True class", "Oversample by, %", *(f"Cost if taken for {name}" for name in names)]
    first = [
        field("Model", dbc.Select(id=LEARNER, options=learners, value=CROSSABLE[0], **kept)),
        field(
            "Train for",
            dbc.Select(
                id=PARTS, options=[{"value": v, "label": t} for v, t in parts.items()], value=TOGETHER, **kept
            ),
        ),
        field(
            f"Best predictors to keep, of {len(schema.predictors)}", number_box(KEEP, settings.keep, **kept)
        ),
        button("Train the four variants", RUN, look="primary"),
    ]
    body = [
        dcc.Store(id=EXPERIMENT, data=Experiment(learner=CROSSABLE[0], settings=settings).model_dump()),
        html.Div(first, className="boxes"),
        html.Details(
            [
                html.Summary("Rates of oversampling, and the cost matrix"),
                html.Div(table(header, rows, "settings"), className="scrolls"),
            ]
        ),
        html.P(id=ERROR, className="error", role="alert"),
    ]
    return html.Div(body, className="form", role="group", **aria(label="Settings"))


def register(dash: Dash) -> None:
    @dash.callback(
        Output(ERROR, "children"),
        Input(RUN, "n_clicks"),
        State(LEARNER, "value"),
        State(PARTS, "value"),
        State(KEEP, "value"),
        State({"type": RATE, "k": ALL}, "value"),
        State({"type": COST, "k": ALL, "as": ALL}, "value"),
        State(BASIS, "value"),
        State(SHOWN, "data"),
    )
    def run(
        _clicks: int,
        learner: LearnerName,
        parting: str,
        keep: Any,
        rates: list[Any],
        costs: list[Any],
        basis: str | None,
        shown: Shown | None,
    ) -> str:
        """Also as the page opens, since the form may hold what was last asked for."""
        study = shown_study(shown)
        if not all(isinstance(value, int | float) for value in (keep, *rates, *costs)):
            return "Type a number in every box."
        matrix = [costs[start : start + len(rates)] for start in range(0, len(costs), len(rates))]
        settings = variants.Settings.model_validate({"keep": keep, "rates": rates, "costs": matrix})
        try:
            variants.four_variants(study, settings)
            parts = {}
            if parting == NAMED:
                parts = variants.named_parts(study, list(named_cohorts(study))[:MAX_PARTS])
            elif parting != TOGETHER:
                parts = variants.parts_by(
                    study, trained_on(study, basis or EVERYBODY), parting.removeprefix(BY)
                )
        except UserError as error:
            return str(error)
        keys = {name: save_cohort(study, cohort) for name, cohort in parts.items()}
        set_props(
            EXPERIMENT, {"data": Experiment(learner=learner, settings=settings, parts=keys).model_dump()}
        )
        return ""
