"""What the panels of the lab page tell each other."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypedDict
from uuid import uuid4

from dash import Input, State, set_props
from pydantic import ValidationError

from app.components import tab_key
from app.context import COHORT, SHOWN, Shown, shown_study
from app.watch import Watch
from core.analysis.labs.groups import Holdings, Query, holdings
from core.analysis.labs.tests import LabTest, lab_tests
from core.errors import UserError
from core.labs.catalogue import known
from core.labs.eclat import Group
from core.workspace.study import Study

JOB = Watch("panels", again="Go on")
SUPPORT, DEPTH = "labs-support", "labs-depth"
PICKED = "labs-picked"
"""A store, kept for the tab, that holds a `Picked`."""
VALUE = "labs-value"
ASKING = (Input(COHORT, "data"), Input(SUPPORT, "value"), Input(DEPTH, "value"))
VIEWING = (Input(PICKED, "data"), *ASKING, State(SHOWN, "data"))
HELD = tuple(State(given.component_id, given.component_property) for given in VIEWING)


class Picked(TypedDict):
    study: str
    values: dict[str, float | None]
    """For each chosen test, where its slider starts; None for the median."""
    person: int | None
    """The position of whoever's results were loaded."""
    asked: str
    """Differs each time, so that loading somebody again puts their results back."""


def query_of(study: Study, key: str | None, support: str, depth: str) -> Query:
    try:
        return Query.of(
            study,
            (test.column for test in lab_tests(study)),
            cohort=study.cohort(key),
            min_support=support,
            depth=int(depth) or None,
        )
    except ValidationError:
        raise UserError("Those settings cannot be used. Reload the page.") from None


@dataclass(frozen=True)
class View:
    study: Study
    query: Query
    values: dict[str, float | None]
    person: int | None

    @classmethod
    def of(
        cls, picked: Picked | None, key: str | None, support: str, depth: str, shown: Shown | None
    ) -> Self:
        study = shown_study(shown)
        query = query_of(study, key, support, depth)
        if picked is None or picked["study"] != tab_key(study):
            return cls(study, query, dict.fromkeys(_start(holdings(study, query))), None)
        values = {name: value for name, value in picked["values"].items() if name in query.tests}
        return cls(study, query, values, picked["person"])

    @cached_property
    def held(self) -> Holdings:
        return holdings(self.study, self.query)

    @cached_property
    def tests(self) -> dict[str, LabTest]:
        return {test.column: test for test in lab_tests(self.study)}

    @property
    def group(self) -> Group:
        return self.held.group(self.values)

    @property
    def chosen(self) -> list[LabTest]:
        """In the order of the model's columns."""
        return [self.tests[name] for name in self.held.names(self.group)]

    def names(self, columns: Any) -> str:
        return ", ".join(self.tests[column].name for column in columns)

    def pick(self, values: dict[str, float | None], person: int | None) -> None:
        """From within any callback."""
        set_props(
            PICKED,
            {"data": Picked(study=tab_key(self.study), values=values, person=person, asked=uuid4().hex)},
        )


def typed_values(view: View, boxes: list[dict[str, Any]]) -> dict[str, float | None]:
    """What the boxes hold now. `boxes` are as Dash describes them to a callback."""
    columns = view.study.schema.columns
    return {columns[box["id"]["slot"]].name: box.get("value") for box in boxes}


def _start(held: Holdings) -> tuple[str, ...]:
    """So that the page opens on an answer: the commonest test that has a model, of the known if any."""
    usable = [test for test, people in enumerate(held.holders) if not held.lack(people)]
    usable = [test for test in usable if known(held.query.tests[test])] or usable
    return held.names(tuple(sorted(usable, key=lambda test: -len(held.rows(held.holders[test])))[:1]))
