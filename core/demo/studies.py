"""Two studies of the adults examined in NHANES 2017-18."""

from dataclasses import dataclass

from core.analysis.risks import train
from core.base import Progress
from core.data.choices import Choices
from core.data.columns import Role
from core.data.importing import build_table
from core.data.reading import read_sheet
from core.data.table import Table
from core.demo.derive_nhanes import TABLE
from core.errors import UserError
from core.workspace.scope import Scope

SOURCE = "NHANES 2017–18, CDC/NCHS"
CREDIT = (
    "Adults aged 20 and over examined in the National Health and Nutrition Examination Survey 2017–18, "
    "from the National Center for Health Statistics at the US Centers for Disease Control and Prevention "
    "(CDC/NCHS). Rows are unweighted, so rates describe these people, not the United States. "
    "Age 80 means 80 or over."
)
LABELS = {
    "id": ("Survey number", ""),
    "age": ("Age", "years"),
    "bmi": ("BMI", "kg/m²"),
    "waist": ("Waist", "cm"),
    "systolic_bp": ("Systolic BP", "mmHg"),
    "diastolic_bp": ("Diastolic BP", "mmHg"),
    "hdl": ("HDL cholesterol", "mg/dL"),
    "total_cholesterol": ("Total cholesterol", "mg/dL"),
    "diagnosed": ("Earlier diagnosis", ""),
}


@dataclass(frozen=True)
class Example:
    name: str
    outcome_label: str
    definition: str
    eligibility: tuple[str, ...] = ()

    def table(self) -> Table:
        choices = Choices(
            outcome="diabetes", roles=(("diagnosed", Role.IGNORED),), eligibility=self.eligibility
        )
        table = build_table(read_sheet(TABLE), choices)
        labels = LABELS | {"diabetes": (self.outcome_label, "")}
        columns = []
        for column in table.schema.columns:
            label, unit = labels.get(column.name, (column.label, ""))
            note = "It is part of the outcome's definition." if column.name == "diagnosed" else column.note
            columns.append(column.model_copy(update={"label": label, "unit": unit, "note": note}))
        return Table.of(table.schema.model_copy(update={"columns": tuple(columns)}), table.frame)


EXAMPLES = (
    Example("diabetes", "Diabetes", "A case has a diagnosis of diabetes or an HbA1c of 6.5% or more."),
    Example(
        "undiagnosed",
        "Undiagnosed diabetes",
        "A case has an HbA1c of 6.5% or more. People who already have a diagnosis are not eligible.",
        eligibility=("diagnosed != Yes",),
    ),
)


def add_examples(scope: Scope, progress: Progress) -> None:
    """Import and train whichever of the bundled studies the workspace lacks."""
    with scope.workspace.lock("examples"):
        present = {record.name for record in scope.studies()}
        for example in EXAMPLES:
            if example.name in present and scope.study(example.name).version.source != SOURCE:
                raise UserError(
                    f"This workspace has a study of its own called '{example.name}'. Use another workspace."
                )
        for example in EXAMPLES:
            if example.name not in present:
                progress(0, f"Preparing the study '{example.name}'")
                scope.add_version(
                    example.name,
                    example.table(),
                    source=SOURCE,
                    title=f"{example.outcome_label} (NHANES)",
                    about=f"{example.definition} {CREDIT}",
                )
            train(scope.study(example.name), progress)
