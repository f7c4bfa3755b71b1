"""What the study holds, where it came from and how well its model does."""

from dash import Dash, Input, State, dcc, html
from dash.development.base_component import Component

from app.cache import cached
from app.components import Child, button, card, facts, table
from app.context import SHOWN, Shown, services, shown_study
from app.page import Page
from app.shell.address import go_to, link, query
from app.study_facts import USES, headcount, use_of
from core import phrasing
from core.analysis.calls.ledger import callable_now
from core.analysis.overview import ColumnSummary, Overview, overview
from core.analysis.policy import model_words
from core.analysis.refresh.external import is_external
from core.analysis.revision import revise
from core.analysis.validation import model_performance
from core.data.cohort import EVERYONE
from core.data.columns import Role
from core.data.conditions import describe_all
from core.importing.advice import size_advice
from core.workspace.study import Study

LEVELS_SHOWN = 6
REVISE = "data-revise"


def layout(study: Study) -> Component:
    held = cached(overview, study)
    columns = table(
        ("Column", "Use", "Values", "Missing", "Note"), [_column(entry, held.rows) for entry in held.columns]
    )
    change = button("Change the outcome, roles or labels", REVISE, sign="pencil")
    whole = [html.P(f"{study.viewer.everyone}; filters do not apply here.", className="hint")]
    return html.Div(
        [
            card("People", _people(study, held), tools=whole),
            card("Model", _model(study, held)),
            card("Source", _source(study)),
            card("Columns", [columns], name="wide", tools=[change] if services().scope.manages else []),
        ],
        className="data-page",
    )


def register(dash: Dash) -> None:
    @dash.callback(Input(REVISE, "n_clicks"), State(SHOWN, "data"), prevent_initial_call=True)
    def review_again(_clicks: int, shown: Shown | None) -> None:
        go_to("/import", f"?upload={revise(services().scope, shown_study(shown)).token}")


def _people(study: Study, held: Overview) -> list[Child]:
    schema = study.schema
    case = f"A case is someone whose {schema.outcome_column.label} is {' or '.join(schema.outcome.positive)}."
    eligible = (
        f" People must meet: {describe_all(schema.eligibility, schema.columns)}."
        if schema.eligibility
        else ""
    )
    learned_from_these = study.viewer.practices is None and not is_external(study)
    advice = size_advice(schema, held) if learned_from_these else ""
    held = held.model_copy(update={"callable": int(callable_now(study).sum())})
    return [
        html.P(case + eligible, className="prose"),
        headcount(schema, held),
        html.P(advice, className="note note-caution", hidden=not advice),
    ]


def _model(study: Study, held: Overview) -> list[Child]:
    if (model := study.model) is None:
        return [html.P("There is no model yet. Opening the risk map trains one.", className="prose")]
    if is_external(study) or study.version.held:
        to_refresh = dcc.Link("The Refresh page", href=link("/refresh", query(study.record.name)))
        return [
            html.P(
                [f"{model_words(study, model)}. ", to_refresh, " says how it does here."], className="prose"
            )
        ]
    found = cached(model_performance, study, EVERYONE)
    slope = found.calibration_slope
    sampled = f" Each part learned from a sample of {model.rows_limit:,} rows." if model.rows_limit else ""
    if held.labelled_rows > held.labelled:
        sampled += " These figures count every row with a known outcome, not only each person's latest."
    return [
        html.P(
            f"Given a case and a non-case, the model gives the case the higher risk "
            f"{found.wins}. "
            f"Everyone is scored by a part of the model that never saw them.{sampled}",
            className="prose",
        ),
        facts(
            [
                ("Ranking (AUROC)", f"{found.auroc.value:.3f}"),
                ("Average risk given", phrasing.percent(found.mean_risk)),
                ("Share who are cases", phrasing.percent(found.cases / found.rows)),
                ("Calibration slope (1 is ideal)", phrasing.decimal(slope.value if slope else None, 2)),
            ]
        ),
    ]


def _source(study: Study) -> list[Child]:
    rows = [(str(v.number), phrasing.day(v.day), v.source) for v in study.versions()]
    about = [html.P(study.record.about, className="prose")] if study.record.about else []
    notes = [html.P(note, className="note") for note in study.notes]
    return [*about, table(("Version", "Extract of", "From"), rows), *notes]


def _column(entry: ColumnSummary, rows: int) -> tuple[str, ...]:
    column = entry.column
    if entry.span:
        values = f"{phrasing.number(entry.span[0])} to {column.show(entry.span[1])}"
    elif column.levels:
        more = len(column.levels) - LEVELS_SHOWN
        values = (" < " if column.ordered else ", ").join(column.levels[:LEVELS_SHOWN])
        values += f" and {more:,} more" if more > 0 else ""
    else:
        values = column.kind.capitalize()
    missing = f"{entry.missing:,} ({phrasing.percent(entry.missing / rows)})" if entry.missing else "None"
    use = USES[use_of(column)] + (
        ", can change" if column.role is Role.PREDICTOR and column.can_change else ""
    )
    return column.label, use, values, missing, column.note


PAGE = Page(
    path="/data",
    title="Data",
    group="Set up",
    icon="table",
    layout=layout,
    register=register,
    needs_model=False,
    while_held=True,
)
