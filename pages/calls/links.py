"""What the parts of the call list share: who is being looked at, and word that an entry has changed."""

from dataclasses import dataclass
from typing import Any

from dash import Dash, Input, Output, State, dcc, no_update, set_props
from dash.development.base_component import Component

from app.context import COHORT, SHOWN, Shown, shown_study
from app.presses import Presses
from app.shell.address import reopen
from core.analysis.calls.listing import CallList, Narrowing, call_list
from core.data.cohort import Cohort
from core.workspace.study import Study

VIEW, PRACTICE, ASSIGNEE, DUE, SEARCH, CHANGED, POLL, DRAWER = (
    f"calls-{part}" for part in ("view", "practice", "assignee", "due", "search", "changed", "poll", "drawer")
)
OPEN = Presses("calls-open", ("position",))
ANY = "*"
"""Among a filter's options, which are otherwise `=` and a name."""
POLL_MS = 15_000
_CHOICES = {
    "shown": (SHOWN, "data"),
    "key": (COHORT, "data"),
    **{
        part: (part_id, "value")
        for part, part_id in zip(
            ("view", "practice", "assignee", "due", "search"),
            (VIEW, PRACTICE, ASSIGNEE, DUE, SEARCH),
            strict=True,
        )
    },
}
WATCHED = {name: Input(*prop) for name, prop in _CHOICES.items()}
READ = {name: State(*prop) for name, prop in _CHOICES.items()}


@dataclass(frozen=True)
class Looking:
    study: Study
    key: str | None
    narrowing: Narrowing
    search: str

    @classmethod
    def at(cls, given: dict[str, Any]) -> "Looking":
        """From the values of WATCHED or READ."""
        practice, assignee = (
            None if given[part] in (ANY, None) else given[part][1:] for part in ("practice", "assignee")
        )
        narrowing = Narrowing(
            view=given["view"], practice=practice, assignee=assignee, due=bool(given["due"])
        )
        return cls(shown_study(given["shown"]), given["key"], narrowing, given["search"] or "")

    @property
    def cohort(self) -> Cohort:
        return self.study.cohort(self.key)

    def listed(self) -> CallList:
        return call_list(self.study, self.cohort, self.narrowing, self.search)


def layout(study: Study) -> list[Component]:
    return [dcc.Store(id=CHANGED, data=_stamp(study)), dcc.Interval(id=POLL, interval=POLL_MS), OPEN.store()]


def changed(study: Study) -> None:
    """From within any callback."""
    set_props(CHANGED, {"data": _stamp(study.again())})


def register(dash: Dash) -> None:
    @dash.callback(
        Output(CHANGED, "data"),
        Input(POLL, "n_intervals"),
        State(CHANGED, "data"),
        State(DRAWER, "is_open"),
        State(SHOWN, "data"),
        prevent_initial_call=True,
    )
    def follow_colleagues(_polls: int, before: str, editing: bool, shown: Shown | None) -> Any:
        study = shown_study(shown)
        if study.versions()[0].number != study.version.number and not editing:
            reopen()
        return no_update if _stamp(study) == before else _stamp(study)


def _stamp(study: Study) -> str:
    return study.key(study.calls_key)
