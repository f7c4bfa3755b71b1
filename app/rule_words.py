"""How the measures and verdicts of a rule are worded, on every page."""

from collections.abc import Callable
from dataclasses import dataclass

from core import phrasing
from core.rules.measures import Cover

VERDICTS = {"confirmed": "✓ Confirmed", "unconfirmed": "Not confirmed", "exploratory": "Exploratory"}
UNSEEN = (
    "The rule's rate among people whom the search did not see. Confirmed means that it stands out there too, "
    "allowing for the number of rules listed."
)


@dataclass(frozen=True)
class Measure:
    name: str
    plain: str
    meaning: str
    of: Callable[[Cover], str]


MEASURES = {
    "coverage": Measure(
        "Coverage",
        "Size",
        "The share of the cohort that meets the rule, among those with a known outcome.",
        lambda cover: phrasing.percent(cover.coverage),
    ),
    "confidence": Measure(
        "Confidence",
        "Rate",
        "Of those who meet the rule, the share who are in the class.",
        lambda cover: phrasing.percent(cover.confidence),
    ),
    "sensitivity": Measure(
        "Sensitivity",
        "Finds",
        "Of those who are in the class, the share who meet the rule.",
        lambda cover: phrasing.percent(cover.sensitivity),
    ),
    "lift": Measure(
        "Lift",
        "Times",
        "How many times the cohort's rate the rule's rate is.",
        lambda cover: phrasing.decimal(cover.lift, 1) + ("" if cover.lift is None else "×"),
    ),
    "support": Measure(
        "Support",
        "Both",
        "The share of the cohort that meets the rule and is in the class.",
        lambda cover: phrasing.percent(cover.support),
    ),
    "wracc": Measure(
        "WRAcc",
        "Gain",
        "Weighted relative accuracy: the coverage, times how far the rate is above the cohort's.",
        lambda cover: phrasing.decimal(cover.wracc, 3),
    ),
    "odds_ratio": Measure(
        "Odds ratio",
        "Odds",
        "The odds of being in the class inside the rule, over the odds outside it.",
        lambda cover: phrasing.decimal(cover.odds_ratio, 1),
    ),
    "predicted": Measure(
        "Predicted",
        "Model",
        "The mean risk that the model gives these people.",
        lambda cover: phrasing.percent(cover.predicted),
    ),
    "excess": Measure(
        "Extra cases",
        "Error",
        "How many more cases there are than the model predicts; or fewer, if negative.",
        lambda cover: f"{cover.excess or 0:+z,.0f}",
    ),
}
