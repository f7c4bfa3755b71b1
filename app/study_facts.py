"""A study's design in words, the same at review and afterwards."""

from dash.development.base_component import Component

from app.components import facts
from core.data.columns import Column, Role
from core.data.headcount import Headcount
from core.data.schema import Schema

BOTH = "predictor and group"
USES: dict[str, str] = {
    Role.PREDICTOR: "Predictor",
    BOTH: "Predictor and group",
    Role.GROUP: "Group only (for fairness)",
    Role.ID: "Id of the person",
    Role.PRACTICE: "Practice",
    Role.INDEX_DATE: "Index date",
    Role.CONTACT: "Contact detail",
    Role.SCORE: "Existing risk score",
    Role.EXCLUSION: "Reason not to call",
    Role.IGNORED: "Left out",
    Role.OUTCOME: "Outcome",
}


def use_of(column: Column) -> str:
    return BOTH if column.role is Role.PREDICTOR and column.group else column.role


def headcount(schema: Schema, count: Headcount) -> Component:
    counts = [("Rows in the file", count.rows)]
    if count.other_rows:
        counts.append((f"{schema.other_rows.capitalize()} rows of the same people", count.other_rows))
    if schema.eligibility:
        counts.append(("Not eligible", count.ineligible))
    counts += [
        ("People in the study", count.people),
        ("Cases", count.cases),
        ("Non-cases", count.labelled - count.cases),
        ("Outcome not known", count.people - count.labelled),
        *([(f"Cases only in {schema.other_rows} rows", count.other_cases)] if count.other_cases else []),
        ("Can be called for screening", count.callable),
    ]
    return facts([(label, f"{number:,}") for label, number in counts])
