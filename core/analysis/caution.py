"""What a reader should know before trusting the figures of a page about the active model."""

from contextlib import suppress

from core.analysis.refresh.external import (
    UNCHECKED,
    cannot_recognise,
    is_external,
    is_selective,
    may_have_seen,
)
from core.analysis.validation import model_performance
from core.base import Live
from core.data.cohort import EVERYONE
from core.errors import UserError
from core.phrasing import counted
from core.workspace.study import Study


class Caution(Live):
    text: str


def caution(study: Study) -> Caution:
    return Caution(text=" ".join(filter(None, [_on_policy(study), _on_figures(study)])))


def _on_policy(study: Study) -> str:
    if (policy := study.policy) is None or policy.model_id == study.model_key:
        return ""
    if policy.score:
        return f"The call list goes by {policy.score}, and not by these risks."
    return (
        "The adopted model cannot score this version, "
        "so these risks are another model's. See the Policy page."
    )


def _on_figures(study: Study) -> str:
    if is_external(study):
        if not study.whole.people.enough_to_learn:
            cases = counted(int(study.people.case.sum()), "known case")
            return f"This version has {cases}, too few to measure the model by. Its risks still stand."
        if cannot_recognise(study):
            return (
                "With no ids, the model may have learned from some of these people, which would flatter it."
            )
        if is_selective(study):
            return (
                "The new outcomes are mostly of people who were called. "
                "The share of cases found is too high, "
                "and a model that is trained on them would be biased."
            )
        if may_have_seen(study):
            return UNCHECKED
    with suppress(UserError):  # a practice may have no case
        return model_performance(study, EVERYONE).caution
    return ""
