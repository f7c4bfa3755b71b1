"""What the panels of the Models page tell each other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dash import Dash, Input, Output, State
from dash.exceptions import PreventUpdate

from app.context import SHOWN, Shown, shown_study
from app.watch import Watch
from core.analysis import contest, variants
from core.analysis.trials import Order, Trial
from core.base import Frozen
from core.data.cohort import Cohort
from core.models.recipes import VARIANT_TITLES, LearnerName
from core.workspace.study import Study

BASIS = "models-basis"
"""Its value is the key of the cohort that the models are trained on, or EVERYBODY."""
EVERYBODY = "all"
EXPERIMENT = "models-experiment"
"""A store that holds an `Experiment`."""
CONTEST_JOB, VARIANT_JOB = Watch("contest"), Watch("variants")


class Experiment(Frozen):
    learner: LearnerName
    settings: variants.Settings
    parts: dict[str, str | None] = {}  # noqa: RUF012 - pydantic copies it
    """From each part's name to its cohort's key. With none, it is whoever the other models are trained on."""

    def cohorts(self, study: Study, basis: str | None) -> dict[str, Cohort]:
        parts = {name: study.cohort(key) for name, key in self.parts.items()}
        return parts or variants.whole(study, trained_on(study, basis))

    def order(self, study: Study, basis: str | None) -> Order:
        return variants.experiment(study, self.learner, self.settings, self.cohorts(study, basis))


@dataclass(frozen=True)
class Offered:
    label: str
    trial: Trial


def trained_on(study: Study, basis: str | None) -> Cohort:
    if basis is None:
        raise PreventUpdate
    return study.cohort(None if basis == EVERYBODY else basis)


def variant_value(part: int, variant: str) -> str:
    return f"{part}-{variant}"


def offered(study: Study, basis: str | None, experiment: Any) -> dict[str, Offered]:
    """Every model on the page, by the value of its entry in a list."""
    entrants = contest.entrants(contest.contest(study, trained_on(study, basis)))
    found = {
        "own" if trial.is_active_model else trial.recipe.name: Offered(contest.title(study, trial), trial)
        for trial in entrants
    }
    tried = Experiment.model_validate(experiment)
    recipes = tried.order(study, basis).recipes
    for part, (name, cohort) in enumerate(tried.cohorts(study, basis).items()):
        for recipe, variant in zip(recipes, VARIANT_TITLES, strict=True):
            label = " · ".join(
                [recipe.title(study.schema), VARIANT_TITLES[variant], *([name] if tried.parts else [])]
            )
            found[variant_value(part, variant)] = Offered(label, Trial(recipe=recipe, trained_on=cohort))
    return found


def offer_in(dash: Dash, select: str, wanted: Callable[[Trial], bool]) -> None:
    """Keeps a list filled with some of the page's models."""

    @dash.callback(
        Output(select, "options"),
        Output(select, "value"),
        Input(BASIS, "value"),
        Input(EXPERIMENT, "data"),
        State(select, "value"),
        State(SHOWN, "data"),
    )
    def offer(basis: str | None, experiment: Any, chosen: str | None, shown: Shown | None) -> tuple[Any, Any]:
        found = {
            v: entry
            for v, entry in offered(shown_study(shown), basis, experiment).items()
            if wanted(entry.trial)
        }
        options = [{"value": value, "label": entry.label} for value, entry in found.items()]
        return options, chosen if chosen in found else next(iter(found))
