"""The bundled studies: two of the adults examined in NHANES 2017-18, and three simulated ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from core.analysis.calls.working import record_all
from core.analysis.risks import train
from core.base import Progress
from core.data.cohort import EVERYONE
from core.data.columns import Role
from core.data.parsing import parse_criterion
from core.data.table import Table
from core.demo import simulated
from core.demo.derive_nhanes import TABLE
from core.demo.population import LABS
from core.errors import UserError
from core.importing.choices import Choices, ColumnChoices
from core.importing.drafting import Draft
from core.labs.catalogue import known
from core.reading.files import read_sheet
from core.reading.parquet import sheet_of_frame
from core.reading.sheet import Sheet
from core.screening.entries import Edit, Placement
from core.workspace.actor import Actor
from core.workspace.cohorts import name_cohort
from core.workspace.scope import Scope

NHANES = "NHANES 2017–18, CDC/NCHS"
SIMULATED = "Simulated by Riskmap"
CREDITS = {
    NHANES: "Adults aged 20 and over examined in the National Health and Nutrition Examination Survey "
    "2017–18, from the National Center for Health Statistics at the US Centers for Disease Control and "
    "Prevention (CDC/NCHS). Rows are unweighted, so rates describe these people, not the United States. "
    "Age 80 means 80 or over.",
    SIMULATED: "The data is simulated. Nobody in it is real, and it is evidence of nothing.",
}
BODY = {
    "age": ColumnChoices(label="Age", unit="years"),
    "bmi": ColumnChoices(label="BMI", unit="kg/m²"),
    "waist": ColumnChoices(label="Waist", unit="cm"),
    "systolic_bp": ColumnChoices(label="Systolic BP", unit="mmHg"),
    "diastolic_bp": ColumnChoices(label="Diastolic BP", unit="mmHg"),
}
SURVEY = BODY | {
    "id": ColumnChoices(label="Survey number"),
    "hdl": ColumnChoices(label="HDL cholesterol", unit="mg/dL"),
    "total_cholesterol": ColumnChoices(label="Total cholesterol", unit="mg/dL"),
    "diagnosed": ColumnChoices(label="Earlier diagnosis", role=Role.IGNORED),
}
CLINIC = BODY | {
    "hdl": ColumnChoices(label="HDL cholesterol", unit="mmol/L"),
    "ldl": ColumnChoices(label="LDL cholesterol", unit="mmol/L"),
}


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    definition: str
    source: str
    read: Callable[[], Sheet]
    choices: Choices
    cohorts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    diagnosed: str = ""
    """Who has a diagnosis although their outcome is blank, and so is kept off the call list."""

    def table(self) -> Table:
        return Draft(self.read(), self.choices).table()


BY_SEX = {"Women": ("sex = Female",), "Men": ("sex = Male",)}
EXAMPLES = (
    Example(
        "diabetes",
        "Diabetes (NHANES)",
        "A case has a diagnosis of diabetes or an HbA1c of 6.5% or more.",
        NHANES,
        lambda: read_sheet(TABLE),
        Choices(outcome="diabetes", columns=SURVEY),
        BY_SEX,
        "diagnosed = Yes",
    ),
    Example(
        "undiagnosed",
        "Undiagnosed diabetes (NHANES)",
        "A case has an HbA1c of 6.5% or more. People who already have a diagnosis are not eligible.",
        NHANES,
        lambda: read_sheet(TABLE),
        Choices(
            outcome="diabetes",
            columns=SURVEY | {"diabetes": ColumnChoices(label="Undiagnosed diabetes")},
            eligibility=("diagnosed != Yes",),
        ),
        BY_SEX,
    ),
    Example(
        "liver",
        "Liver fat (simulated)",
        "Liver fat on a scan is cut at 10% and 25% into three classes; the upper two are cases. "
        "Three people in four have had no scan.",
        SIMULATED,
        lambda: sheet_of_frame(simulated.liver_fat()),
        Choices(outcome="liver_fat", cuts=(10, 25), columns=CLINIC | {"liver_fat": ColumnChoices(unit="%")}),
        {
            "Men": ("sex = M",),
            "Women up to 52": ("sex = F", "age <= 52"),
            "Women over 52": ("sex = F", "age > 52"),
        },
    ),
    Example(
        "network",
        "Diabetes in 24 practices (simulated)",
        "A case has a diagnosis of diabetes; the rest have only not been diagnosed. "
        "Names, phone numbers and addresses are placeholders.",
        SIMULATED,
        lambda: sheet_of_frame(simulated.practice_network()),
        Choices(
            outcome="diabetes",
            columns=CLINIC
            | {
                "deprivation": ColumnChoices(label="Deprivation fifth", group=True),
                "last_seen": ColumnChoices(role=Role.INDEX_DATE),
                "points_score": ColumnChoices(role=Role.SCORE),
            },
        ),
        {"Practice P01": ("practice = P01",), "Most deprived fifth": ("deprivation = 5",)},
    ),
    Example(
        "kidney",
        "Kidney injury (simulated)",
        "A case had an acute kidney injury. Nine lab tests are ordered in panels, so most people lack some.",
        SIMULATED,
        lambda: sheet_of_frame(simulated.kidney_injury()),
        Choices(
            outcome="aki",
            columns={"age": BODY["age"], "aki": ColumnChoices(label="Acute kidney injury")}
            | {
                name: ColumnChoices(label=test.name, unit=next(iter(test.units)))
                for name in LABS
                if (test := known(name))
            },
        ),
        {"Aged 65 and over": ("age >= 65",)},
    ),
)


def add_examples(scope: Scope, progress: Progress) -> None:
    """Import whichever of the bundled studies the workspace lacks."""
    with scope.workspace.lock("examples"):
        for example in EXAMPLES:
            if scope.has(example.name) and scope.study(example.name).version.source != example.source:
                raise UserError(
                    f"This workspace has a study of its own called '{example.name}'. Rename that one first."
                )
        for example in (example for example in EXAMPLES if not scope.has(example.name)):
            progress(0, f"Preparing the study '{example.name}'")
            study = scope.add_version(
                example.name,
                example.table(),
                source=example.source,
                choices=example.choices,
                title=example.title,
                about=f"{example.definition} {CREDITS[example.source]}",
            )
            for name, conditions in example.cohorts.items():
                parsed = (parse_criterion(text, study.schema.columns) for text in conditions)
                name_cohort(study, name, EVERYONE.narrowed(parsed))
            if example.diagnosed:
                people = study.people
                known = parse_criterion(example.diagnosed, study.schema.columns).mask(people.frame)
                edit = Edit(placement=Placement.REMOVED, why="Already diagnosed")
                record_all(
                    replace(study, actor=Actor(name="Riskmap")), np.flatnonzero(known & people.callable), edit
                )


def train_examples(scope: Scope, progress: Progress) -> None:
    add_examples(scope, progress)
    for example in EXAMPLES:
        train(scope.study(example.name), progress)
