"""The groups that can be compared, by the value of their entry in a list."""

from contextlib import suppress
from dataclasses import dataclass

from core.analysis.selection import describe
from core.data.cohort import EVERYONE, Cohort
from core.data.conditions import Condition
from core.errors import UserError
from core.workspace.cohorts import named_cohorts
from core.workspace.study import Study

HERE, REST, CASES, OTHERS = "here", "rest", "cases", "others"


@dataclass(frozen=True)
class Group:
    name: str
    cohort: Cohort | None
    """None for everyone who is not in the other group."""


def groups(study: Study, key: str | None) -> dict[str, Group]:
    outcome = study.schema.outcome

    def whose_outcome(name: str, op: str, value: tuple[str, ...] | None) -> Group:
        return Group(
            name,
            EVERYONE.narrowed(
                [Condition.model_validate({"column": outcome.column, "op": op, "value": value})]
            ),
        )

    found = {}
    named = named_cohorts(study)
    if key:
        here = study.cohort(key)
        found[HERE] = Group(next((name for name in named if named[name] == key), describe(study, here)), here)
    for name, stored in named.items():
        if stored != key:
            with suppress(UserError):  # it tests a column that this version lacks
                found[stored] = Group(name, study.cohort(stored))
    return found | {
        CASES: whose_outcome("All cases", "in", outcome.positive),
        OTHERS: whose_outcome("All non-cases", "not in", outcome.positive),
        "unknown": whose_outcome("All with no outcome", "missing", None),
        "all": Group("Everyone", EVERYONE),
        REST: Group("Everyone else", None),
    }
