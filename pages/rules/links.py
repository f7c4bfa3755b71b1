"""What the panels of the Rules page tell each other."""

from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from dash import State, dcc, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from app.context import COHORT, SHOWN, Shown, shown_study
from app.watch import Watch
from core.analysis.rules.inspecting import Conditions
from core.analysis.rules.listing import Rule
from core.analysis.rules.query import Query
from core.data.conditions import Condition, describe_all
from core.workspace.study import Study

ASKED = "rules-asked"
"""A store that holds a `Query` without its cohort."""
OPENED = "rules-opened"
"""A store that holds the search's key as `work` and, as `rule`, the listed `Rule` that was opened."""
DRAFT = "rules-draft"
"""A store that holds the conditions that the editor is to start from."""
EDITED = "rules-edited"
"""A store that holds the conditions as they stand in the editor."""
MEMORY = "rules-memory"
"""The tab's store of what was open in the last few searches, with how it was `edited`, for coming back."""
CHOSEN = "rules-chosen"
"""The tab's store of the ticked rules."""
JOB = Watch("rules-search", again="Search again")
MAX_CHOSEN = 12

VIEWING = State(ASKED, "data"), State(SHOWN, "data"), State(COHORT, "data")
"""The arguments of `View.of`."""


@dataclass(frozen=True)
class View:
    study: Study
    key: str | None
    query: Query

    @classmethod
    def of(cls, asked: dict[str, Any] | None, shown: Shown | None, key: str | None) -> "View":
        study = shown_study(shown)
        if asked is None:
            raise PreventUpdate
        return cls(study, key, Query.model_validate(asked | {"cohort": study.cohort(key)}))

    @property
    def noun(self) -> str:
        return self.query.target.noun(self.study.schema)

    def conditions(self, dumped: list[Any] | None) -> Conditions:
        return tuple(Condition.model_validate(c).checked(self.study.schema.columns) for c in dumped or ())

    def words(self, conditions: Conditions) -> str:
        return describe_all(conditions, self.study.schema.columns) or "The whole cohort"

    def chosen(self, stored: dict[str, Any] | None) -> list[Conditions]:
        ours = stored is not None and stored["of"] == self.study.version.id
        return [self.conditions(rule) for rule in stored["rules"]] if stored and ours else []

    def choose(self, rules: list[Conditions]) -> None:
        set_props(CHOSEN, {"data": {"of": self.study.version.id, "rules": list(map(dump, rules))}})


def stores() -> list[Component]:
    return [
        *(dcc.Store(id=name) for name in (ASKED, OPENED, DRAFT, EDITED)),
        *(dcc.Store(id=name, storage_type="session") for name in (MEMORY, CHOSEN)),
    ]


def dump(conditions: Conditions) -> list[dict[str, Any]]:
    return [condition.model_dump() for condition in conditions]


def open_rule(work: str | None, rule: Rule | None, edited: Conditions | None = None) -> None:
    """From within any callback."""
    set_props(OPENED, {"data": {"work": work, "rule": rule and rule.model_dump()}})
    edit(edited if edited is not None else rule.conditions if rule else ())


def edit(conditions: Conditions) -> None:
    """Draw the editor afresh, from within any callback."""
    draft = {"conditions": dump(conditions), "at": uuid4().hex}
    for store in (DRAFT, EDITED):  # so that the figures need not wait for the editor
        set_props(store, {"data": draft})
