"""Every model beside the study's own, measured on the cohort."""

from typing import Any

from dash import Dash, Input, Output, State, html
from dash.development.base_component import Component

from app.cache import cached
from app.components import Child, aria, card, figure_with, loading, segments, state
from app.context import COHORT, SHOWN, Shown, shown_study
from app.watch import Work
from core import phrasing
from core.analysis import contest, trials
from core.analysis.contest import Standing
from core.analysis.refresh.external import may_have_seen
from core.analysis.selection import describe
from core.analysis.trials import Trial
from core.evaluation.performance import Performance
from core.models.recipes import LEARNERS
from core.workspace.study import Study
from pages.models import cells
from pages.models.links import BASIS, CONTEST_JOB, EVERYBODY, trained_on

BODY = "contest-body"
BOXES = {True: "white box", False: "black box", None: "workings not known"}
HEADER = (
    "Model",
    cells.RANKING,
    "",
    cells.heading("Beside the study’s", "AUROC difference", "Measured on the same people, pair by pair."),
    cells.heading(
        "Share of cases", "in the top tenth", "The share of all cases among the tenth with the highest risks."
    ),
    cells.PRECISION,
    cells.heading("Error", "log loss", "How far the risks are from what happened. Lower is better."),
    cells.SLOPE,
)


def layout() -> Component:
    basis = html.Div(
        [html.Span("Trained on", className="hint"), segments(BASIS, [], None)],
        className="tools",
        role="group",
        **aria(label="Trained on"),
    )
    body = [CONTEST_JOB.layout(), loading([html.Div(id=BODY, className="awaited")], {BODY: "children"})]
    return card("Models compared", body, tools=[basis], name="leaderboard")


def register(dash: Dash) -> None:
    @dash.callback(
        Output(BASIS, "options"),
        Output(BASIS, "value"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
        State(BASIS, "value"),
    )
    def offer(shown: Shown | None, key: str | None, basis: str | None) -> tuple[list[dict[str, Any]], str]:
        """Narrowing the cohort keeps the models, so that it never starts a training by itself."""
        study = shown_study(shown)
        cohort, options = study.cohort(key), {EVERYBODY: "Everyone"}
        if (
            basis is None
            and key
            and all(trials.is_done(study, t) for t in contest.contest(study, cohort).trials)
        ):
            basis = key
        elif basis is None or not contest.covers(study, trained_on(study, basis), cohort):
            basis = EVERYBODY
        elif basis != EVERYBODY:
            options[basis] = describe(study, trained_on(study, basis))
        options[key or ""] = "This cohort"
        return [{"value": v, "label": label, "disabled": not v} for v, label in options.items()], basis

    CONTEST_JOB.register(
        dash,
        lambda study, basis: Work.of(study, contest.contest(study, trained_on(study, basis))),
        Input(BASIS, "value"),
    )

    @dash.callback(
        Output(BODY, "children"),
        Input(BASIS, "value"),
        CONTEST_JOB.advanced,
        State(SHOWN, "data"),
        State(COHORT, "data"),
    )
    def show(basis: str | None, _advanced: object, shown: Shown | None, key: str | None) -> list[Child]:
        study = shown_study(shown)
        cohort, entrants = (
            study.cohort(key),
            contest.entrants(contest.contest(study, trained_on(study, basis))),
        )
        found = {t: cached(contest.standing, study, cohort, t) for t in entrants if trials.is_done(study, t)}
        if (own := found[trials.ACTIVE].performance) is None:
            return [state("people", "Too few to compare", html.P(f"{contest.TOO_FEW} Widen the cohort."))]
        rows = [_row(study, trial, found.get(trial)) for trial in contest.ranked(entrants, found)]
        head = html.Thead(html.Tr([html.Th(title, scope="col") for title in HEADER]))
        repeated = ", one for each row of a person," if study.rows.learns_from_more_rows else ""
        unseen = "each model but the study’s" if may_have_seen(study) else "each model"
        return [
            html.P(contest.summary(study, found), className="lead-in"),
            html.Div(
                html.Table([head, html.Tbody(rows)], className="plain-table measures"), className="scrolls"
            ),
            html.P(
                f"Measured on {own.rows:,} known outcomes{repeated} that {unseen} did not see, with 95% "
                "intervals. A white box can be read and checked by a clinician; a black box cannot. "
                "Other pages always use the study’s model: the default model, trained on everyone.",
                className="hint",
            ),
        ]


def _row(study: Study, trial: Trial, found: Standing | None) -> Component:
    recipe = trial.recipe
    box = html.Small([html.I(className=f"box box-{recipe.white_box}".lower()), BOXES[recipe.white_box]])
    name = html.Span(
        [html.Strong(contest.title(study, trial)), box],
        className="estimate",
        title=LEARNERS[recipe.learner].how,
    )
    if found is None or found.performance is None:
        waiting = html.Td(
            found.remark if found else "Not trained yet", colSpan=len(HEADER) - 1, className="too-few"
        )
        return html.Tr([html.Th(name, scope="row"), waiting])
    p = found.performance
    gain = p.auroc_gain
    beside = figure_with(found.verdict, phrasing.decimal_range(gain.interval, 3)) if gain else ""
    figures: list[Any] = [
        cells.estimate(p.auroc, 3),
        _bar(p),
        beside,
        cells.rate(p.top_tenth),
        cells.estimate(p.average_precision, 2),
        cells.estimate(p.log_loss, 3),
        cells.estimate(p.calibration_slope, 2),
    ]
    remark = html.Small(found.remark, className="remark") if found.remark else None
    return html.Tr(
        [html.Th([name, remark], scope="row"), *map(html.Td, figures)],
        className="own" if trial.is_active_model else "",
    )


def _bar(found: Performance) -> Component:
    """From chance to perfect."""
    ends = zip(
        ("at", "low", "high"),
        (found.auroc.value, *(found.auroc.interval or [found.auroc.value] * 2)),
        strict=True,
    )
    style = {f"--{name}": f"{max(0, 200 * value - 100):.1f}%" for name, value in ends}
    return html.Span(html.I(), className="gauge", style=style, title="From chance (0.5) to perfect (1)")
