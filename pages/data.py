"""What the study holds, where it came from and how well its model does."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from app.cache import cached
from app.components import Child, card, facts
from app.page import Page
from core import phrasing
from core.analysis.overview import ColumnSummary, Overview, overview
from core.analysis.validation import model_performance
from core.data.cohort import EVERYONE
from core.data.columns import Role
from core.data.conditions import describe_all
from core.workspace.study import Study

LEVELS_SHOWN = 6
ROLES = {
    Role.ID: "Identifies the person",
    Role.OUTCOME: "Outcome",
    Role.PREDICTOR: "Predictor",
    Role.PRACTICE: "Practice",
    Role.INDEX_DATE: "Orders a person's rows",
    Role.CONTACT: "Contact detail",
    Role.IGNORED: "Left out",
}


def layout(study: Study) -> Component:
    held = cached(overview, study)
    columns = _table(
        ("Column", "Use", "Values", "Missing", "Note"), [_column(entry, held.rows) for entry in held.columns]
    )
    whole = [html.P("The whole study; filters do not apply here.", className="hint")]
    return html.Div(
        [
            card("People", _people(study, held), tools=whole),
            card("Model", _model(study, held)),
            card("Source", _source(study)),
            card("Columns", [columns], name="wide"),
        ],
        className="data-page",
    )


def _people(study: Study, held: Overview) -> list[Child]:
    schema = study.schema
    counts = [("Rows in the file", held.rows)]
    if held.earlier_rows:
        counts.append(("Earlier rows of the same people", held.earlier_rows))
    if schema.eligibility:
        counts.append(
            (f"Not eligible (must meet: {describe_all(schema.eligibility, schema.columns)})", held.ineligible)
        )
    counts += [
        ("People in the study", held.people),
        (f"Cases ({schema.outcome_column.label} is {' or '.join(schema.outcome.positive)})", held.cases),
        ("Non-cases", held.labelled - held.cases),
        ("Outcome not known", held.people - held.labelled),
        ("Can be called for screening", held.callable),
    ]
    return [facts([(label, f"{count:,}") for label, count in counts])]


def _model(study: Study, held: Overview) -> list[Child]:
    if (model := study.model) is None:
        return [html.P("There is no model yet. Opening the risk map trains one.", className="prose")]
    found = cached(model_performance, study, EVERYONE)
    sampled = f" Each part learned from a sample of {model.rows_limit:,} rows." if model.rows_limit else ""
    if held.earlier_rows:
        sampled += " These figures count every row with a known outcome, not only each person's latest."
    return [
        html.P(
            f"Given a case and a non-case, the model gives the case the higher risk "
            f"{found.auroc * 100:.0f} times in 100. "
            f"Everyone is scored by a part of the model that never saw them.{sampled}",
            className="prose",
        ),
        facts(
            [
                ("Ranking (AUROC)", f"{found.auroc:.3f}"),
                ("Average risk given", phrasing.percent(found.mean_risk)),
                ("Share who are cases", phrasing.percent(found.cases / found.rows)),
                ("Calibration slope (1 is ideal)", f"{found.calibration_slope:.2f}"),
            ]
        ),
    ]


def _source(study: Study) -> list[Child]:
    rows = [
        (str(v.number), f"{v.created.day} {v.created:%b %Y}".replace(" ", "\u00a0"), v.source)
        for v in study.versions()
    ]
    about = [html.P(study.record.about, className="prose")] if study.record.about else []
    return [*about, _table(("Version", "Imported", "From"), rows)]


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
    return column.label, ROLES[column.role], values, missing, column.note


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Component:
    return html.Table(
        [
            html.Thead(html.Tr([html.Th(title, scope="col") for title in header])),
            html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows]),
        ],
        className="plain-table",
    )


PAGE = Page(path="/data", title="Data", group="Set up", icon="table", layout=layout, needs_model=False)
