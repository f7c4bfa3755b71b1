"""What to train, as plain values: a learner, and perhaps a correction for rare classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from core.base import Frozen
from core.data import names
from core.data.columns import Column, Kind, Role, find_name
from core.data.schema import Schema
from core.errors import UserError, listing
from core.patterns.settings import Settings as PatternSettings

MAX_RATE = 2_000
MAX_COST = 1_000
VARIANT_ROWS = 20_000
"""The most rows that a fold of any variant learns from; one limit, so that the four can be compared."""

LearnerName = Literal[
    "default", "logistic", "lda", "pca", "bayes", "knn", "tree", "boosted", "patterns", "age", "score"
]


@dataclass(frozen=True)
class Learner:
    title: str
    white_box: bool
    """Whether a person could read the whole model and check its reasoning."""
    how: str
    most_rows: int | None = None
    """A limit on the rows that a fold learns from, where more would cost much and add little."""


LEARNERS: dict[LearnerName, Learner] = {
    "default": Learner(
        "Default model",
        False,
        "A curve for each predictor, plus small boosted trees. Too large to read whole, "
        "but each person's reasons are exact.",
    ),
    "logistic": Learner("Logistic regression", True, "Adds up a weight for each predictor."),
    "lda": Learner("Map: who is at risk", True, "Height on the map of PC1 × LD.", 50_000),
    "pca": Learner("Map: who is alike", True, "Distance past the separator on the map of PC1 × PC2.", 50_000),
    "bayes": Learner("Naive Bayes", True, "Weighs each predictor as if it were unrelated to the others."),
    "knn": Learner(
        "Nearest neighbours", False, "The share of cases among the most similar people (k-NN).", 5_000
    ),
    "tree": Learner("Decision tree", True, "A few questions in a row, pruned by cross-validation.", 30_000),
    "boosted": Learner("Boosted trees", False, "Many small trees, each mending the errors of the last."),
    "patterns": Learner(
        "Patterns", True, "Adds up the evidence of the patterns that a person matches (cPDD)."
    ),
    "age": Learner("Age alone", True, "Ranks people by age and nothing else."),
    "score": Learner("Existing score", True, "A score that came with the data, turned into a risk."),
}
CROSSABLE: tuple[LearnerName, ...] = ("tree", "logistic", "default", "boosted", "bayes", "knn", "lda", "pca")


class Naive(Frozen):
    name: Literal["naive"] = "naive"


class Selection(Frozen):
    name: Literal["selection"] = "selection"
    keep: Annotated[int, Field(ge=1)]


class Smote(Frozen):
    name: Literal["smote"] = "smote"
    rates: tuple[Annotated[float, Field(ge=0, le=MAX_RATE)], ...]
    """For each class, the made-up people to add, as a percentage of its real ones."""


class Costs(Frozen):
    name: Literal["costs"] = "costs"
    matrix: tuple[tuple[Annotated[float, Field(ge=0, le=MAX_COST)], ...], ...]
    """A row for each true class, and a column for each class that someone may be taken for."""


Variant = Annotated[Naive | Selection | Smote | Costs, Field(discriminator="name")]
VARIANT_TITLES = {
    "naive": "No correction",
    "selection": "Best predictors (information gain)",
    "smote": "Oversampling (SMOTE)",
    "costs": "Cost matrix",
}


class Recipe(Frozen):
    """With a variant it learns every class of the outcome; without one, only who is a case."""

    learner: LearnerName
    column: str | None = None
    """The one column of `age` or `score`."""
    variant: Variant | None = None
    patterns: PatternSettings = PatternSettings()

    @property
    def name(self) -> str:
        """As it is typed in a command."""
        return f"score:{self.column}" if self.learner == "score" else self.learner

    @property
    def white_box(self) -> bool | None:
        """None for an existing score, whose workings are not in the data."""
        return None if self.learner == "score" else LEARNERS[self.learner].white_box

    @property
    def most_rows(self) -> int | None:
        limits = (LEARNERS[self.learner].most_rows, VARIANT_ROWS if self.variant else None)
        return min(filter(None, limits), default=None)

    def title(self, schema: Schema) -> str:
        return self.columns(schema)[0].label if self.learner == "score" else LEARNERS[self.learner].title

    def columns(self, schema: Schema) -> tuple[Column, ...]:
        named = self.patterns.columns if self.column is None else (self.column,)
        return tuple(map(schema.column, named)) or schema.predictors


DEFAULT = Recipe(learner="default")
TREE = Recipe(learner="tree")


def line_up(schema: Schema) -> tuple[Recipe, ...]:
    """Every model that can be tried on a study, the quickest first."""
    age = age_column(schema)
    order: tuple[LearnerName, ...] = (
        "logistic",
        "lda",
        "pca",
        "bayes",
        "patterns",
        "tree",
        "knn",
        "boosted",
        "default",
    )
    return (
        *(Recipe(learner="score", column=column.name) for column in schema.having(Role.SCORE)),
        *([Recipe(learner="age", column=age.name)] if age else []),
        *(Recipe(learner=learner) for learner in order),
    )


def named(wanted: str, recipes: Sequence[Recipe]) -> Recipe:
    """By its name or, for a score, by its column's."""
    known = [recipe.name for recipe in recipes]
    if (name := find_name(wanted, known) or find_name(f"score:{wanted}", known)) is None:
        raise UserError(f"There is no model '{wanted}' here. The models are {listing(known)}.")
    return recipes[known.index(name)]


def age_column(schema: Schema) -> Column | None:
    def is_age(column: Column) -> bool:
        worked_out = column.formula is not None and column.formula.op == "age"
        return worked_out or any(names.says(text, names.AGE) for text in (column.name, column.label))

    return next((c for c in schema.filterable if (c.kind is Kind.NUMBER or c.ordered) and is_age(c)), None)
