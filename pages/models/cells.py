"""Measures as cells of a table."""

from dash import html
from dash.development.base_component import Component

from app.components import figure_with
from core import phrasing
from core.evaluation.performance import Estimate
from core.evaluation.rates import Rate


def heading(plain: str, technical: str, meaning: str) -> Component:
    return html.Span([plain, html.Small(technical)], title=meaning)


RANKING = heading("Ranking", "AUROC", "How often a case gets a higher risk than a non-case. Chance is 0.5.")
PRECISION = heading(
    "Precision", "average", "The share of the flagged who are cases, averaged over thresholds."
)
SLOPE = heading("Calibration", "slope", "1 is ideal. Under 1, risks are too extreme; over 1, too timid.")


def estimate(found: Estimate | None, places: int) -> Component:
    if found is None:
        return figure_with(phrasing.UNDEFINED, "")
    return figure_with(phrasing.decimal(found.value, places), phrasing.decimal_range(found.interval, places))


def rate(found: Rate) -> Component:
    return figure_with(phrasing.percent(found.value), phrasing.percent_range(found.interval))
