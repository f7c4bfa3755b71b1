"""One model under the four corrections for rare classes, for each part of the cohort."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, html
from dash.development.base_component import Component

from app.cache import cached
from app.components import Child, card, figure_with, graph, icon_button, loading
from app.context import COHORT, SHOWN, Shown, shown_study
from app.figures import curves
from app.figures.theme import BRAND, CLEAR_COLOURS, RISK_COLOURS
from app.presses import Presses
from app.watch import Work
from core import phrasing
from core.analysis import trials, variants
from core.analysis.trials import Trial
from core.analysis.variants import Result, Verdict
from core.data.schema import Schema
from core.models.recipes import LEARNERS, VARIANT_ROWS, VARIANT_TITLES
from core.workspace.study import Study
from pages.models import cells
from pages.models.links import BASIS, CONTEST_JOB, EXPERIMENT, VARIANT_JOB, Experiment, variant_value

BODY = "variants-body"
DRAW = Presses("variants-draw", ("trial",))
LOOKS = {
    "naive": (BRAND, "circle", "●"),
    "selection": (CLEAR_COLOURS[0], "square", "■"),
    "smote": (RISK_COLOURS[1], "diamond", "◆"),
    "costs": (RISK_COLOURS[3], "triangle-up", "▲"),
}
HEADER = (
    "Variant",
    cells.heading("Cases found", "sensitivity", "By the model's own choice of class, with no threshold set."),
    cells.heading("Left alone", "specificity", "The share of non-cases that the model takes for non-cases."),
    cells.heading(
        "Left alone by",
        "a moved threshold",
        "Of the uncorrected model, with its threshold moved to find as many cases.",
    ),
    cells.heading(
        "Balance", "F-measure", "The harmonic mean of sensitivity and the share of the flagged who are cases."
    ),
    cells.RANKING,
    cells.PRECISION,
    cells.SLOPE,
    cells.heading("Average risk", "as trained → recalibrated", "It should match the share who are cases."),
)


def layout(form: Component) -> Component:
    hint = html.P(
        "Do the usual corrections help, or would moving the threshold do as well?", className="hint"
    )
    body = [form, DRAW.store(), VARIANT_JOB.layout(), loading([html.Div(id=BODY)], {BODY: "children"})]
    return card("When cases are rare", body, tools=[hint], name="variants")


def register(dash: Dash) -> None:
    DRAW.in_browser(dash, ClientsideFunction("workbench", "showTree"))
    asked = Input(BASIS, "value"), Input(EXPERIMENT, "data")

    def work(study: Study, basis: str | None, tried: Any, contest: object) -> Work | None:
        """It is asked for after the models at the top of the page, so that those are trained first."""
        return Work.of(study, Experiment.model_validate(tried).order(study, basis)) if contest else None

    VARIANT_JOB.register(dash, work, *asked, CONTEST_JOB.advanced)

    @dash.callback(
        Output(BODY, "children"), *asked, VARIANT_JOB.advanced, State(SHOWN, "data"), State(COHORT, "data")
    )
    def show(
        basis: str | None, experiment: Any, _advanced: object, shown: Shown | None, key: str | None
    ) -> list[Child]:
        study, tried = shown_study(shown), Experiment.model_validate(experiment)
        cohort, recipes = study.cohort(key), tried.order(study, basis).recipes
        sections: list[Child] = []
        for part, (name, trained_on) in enumerate(tried.cohorts(study, basis).items()):
            four = {
                v: Trial(recipe=r, trained_on=trained_on)
                for v, r in zip(VARIANT_TITLES, recipes, strict=True)
            }
            found = {
                variant: cached(variants.verdict, study, cohort, trial)
                if trials.is_done(study, trial) and trials.is_done(study, four["naive"])
                else Verdict(problem="Not trained yet")
                for variant, trial in four.items()
            }
            measured = ", measured within the cohort" if key and cohort != trained_on else ""
            title = f"{LEARNERS[tried.learner].title}: {name}{measured}"
            sections.append(_section(study.schema, title, found, part, trees=tried.learner == "tree"))
        note = (
            f"These learn each of the outcome’s {len(study.schema.class_names)} classes, from at most "
            f"{VARIANT_ROWS:,} rows a fold, so “No correction” can differ from the same model above."
        )
        differs = len(study.schema.class_names) > 2 or study.rows.trainable.sum() > VARIANT_ROWS
        return [*sections, html.P(note, className="hint", hidden=not differs)]


def _section(schema: Schema, title: str, found: dict[str, Verdict], part: int, *, trees: bool) -> Component:
    results = {variant: verdict.result for variant, verdict in found.items() if verdict.result}
    if not results:
        return html.Section(
            [html.H3(title), html.P(found["naive"].problem, className="too-few")], className="partition"
        )
    by_class = len(schema.class_names) > 2
    header: list[Any] = [
        *HEADER,
        *(
            [
                cells.heading(
                    "Right class", "of each", "The share of each class that is given that very class."
                )
            ]
            * by_class
        ),
        "",
    ]
    rows = []
    for variant, verdict in found.items():
        colour, _, glyph = LOOKS[variant]
        name = html.Th(
            [html.Span(glyph, className="glyph", style={"color": colour}), VARIANT_TITLES[variant]],
            scope="row",
        )
        if verdict.result is None:
            rows.append(
                html.Tr([name, html.Td(verdict.problem, colSpan=len(header) - 1, className="too-few")])
            )
            continue
        draw = icon_button(
            "diagram-3", f"Draw the tree: {VARIANT_TITLES[variant]}", DRAW.id(variant_value(part, variant))
        )
        figures = [
            *_figures(verdict.result),
            *([_recalls(schema, verdict.result)] * by_class),
            draw if trees else "",
        ]
        rows.append(html.Tr([name, *map(html.Td, figures)]))
    own = next(iter(results.values())).performance
    size = html.Span(
        f"{phrasing.counted(own.cases, 'case')} among {own.rows:,} known outcomes", className="hint"
    )
    head = html.Thead(html.Tr([html.Th(text, scope="col") for text in header]))
    body = [
        html.H3([title, size]),
        html.P(variants.summary(results)),
        html.Div(html.Table([head, html.Tbody(rows)], className="plain-table measures"), className="scrolls"),
        html.Details(
            [html.Summary("What the corrections did to the risks"), _charts(results)], open=not part
        ),
    ]
    return html.Section(body, className="partition")


def _figures(found: Result) -> list[Any]:
    p = found.performance
    return [
        cells.rate(found.sensitivity),
        cells.rate(found.specificity),
        cells.rate(found.moved_threshold) if found.moved_threshold else "",
        cells.estimate(found.f_measure, 2),
        cells.estimate(p.auroc, 3),
        cells.estimate(p.average_precision, 2),
        cells.estimate(p.calibration_slope, 2),
        figure_with(
            f"{phrasing.percent(found.raw_mean_risk)} → {phrasing.percent(p.mean_risk)}",
            f"{phrasing.percent(p.cases / p.rows)} are cases",
        ),
    ]


def _recalls(schema: Schema, found: Result) -> Component:
    pairs = zip(schema.outcome_column.levels, found.recalls, strict=True)
    return html.Small(
        [html.Div(f"{level.partition(' (')[0]}: {phrasing.percent(rate.value)}") for level, rate in pairs]
    )


def _charts(results: dict[str, Result]) -> Component:
    stages = {
        "As trained: points under the dotted line overstate the risk": {
            v: r.raw_calibration for v, r in results.items()
        },
        "Recalibrated to the true share of cases": {v: r.calibration for v, r in results.items()},
    }
    top = curves.calibration_top([bands for lines in stages.values() for bands in lines.values()])
    figures = []
    for caption, lines in stages.items():
        chart = curves.calibration(
            {VARIANT_TITLES[v]: (bands, *LOOKS[v][:2]) for v, bands in lines.items()}, top
        )
        figures.append(html.Figure([html.Figcaption(caption), graph(figure=chart.figure)]))
    return html.Div(figures, className="pair")
