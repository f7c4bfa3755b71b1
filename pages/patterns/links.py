"""What the panels of the Patterns page tell each other."""

from dataclasses import dataclass
from typing import Any

from dash import State
from dash.exceptions import PreventUpdate

from app.context import COHORT, SHOWN, Shown, shown_study
from app.watch import Watch
from core.analysis.patterns import PATTERNS, Patterns, Query
from core.data.conditions import describe_all
from core.patterns.discovery import Members
from core.workspace.study import Study

ASKED = "patterns-asked"
"""A store that holds a `Query` without its cohort."""
SPACE = "patterns-space"
"""Its value is the number of the space that is drawn, from 0."""
JOB, CLASSIFIER_JOB = Watch("patterns-search", again="Search again"), Watch("patterns-classifier")

VIEWING = State(ASKED, "data"), State(SHOWN, "data"), State(COHORT, "data")
"""The arguments of `View.of`."""


def query_of(study: Study, asked: dict[str, Any], key: str | None) -> Query:
    return Query.model_validate(asked | {"cohort": study.cohort(key)})


@dataclass(frozen=True)
class View:
    study: Study
    key: str | None
    query: Query
    found: Patterns
    """Empty until the search is done."""

    @classmethod
    def of(cls, asked: dict[str, Any] | None, shown: Shown | None, key: str | None) -> "View":
        study = shown_study(shown)
        if asked is None:
            raise PreventUpdate
        query = query_of(study, asked, key)
        return cls(study, key, query, PATTERNS.read(study, query) or Patterns())

    def words(self, members: Members) -> str:
        return describe_all(self.found.conditions(members), self.study.schema.columns)
