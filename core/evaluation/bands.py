"""People in bands of risk, with what was expected of each band and what was seen."""

import numpy as np

from core.base import Floats, Frozen, Mask
from core.evaluation.rates import Rate

TENTHS = 10


class Band(Frozen):
    low: float
    high: float | None
    """The band is from `low` to under this; None for the last."""
    people: int
    observed: Rate
    """The cases among its labelled people."""
    expected: float | None
    """Their mean risk."""


def bands(risk: Floats, labelled: Mask, case: Mask, edges: Floats) -> tuple[Band, ...]:
    """`edges` are ascending, and the first is no higher than any risk."""
    band = np.searchsorted(edges, risk, side="right") - 1
    people, known, cases, risks = (
        np.bincount(band, weights, len(edges)).tolist() for weights in (None, labelled, case, risk * labelled)
    )
    return tuple(
        Band(
            low=edges[k],
            high=edges[k + 1] if k + 1 < len(edges) else None,
            people=people[k],
            observed=Rate(count=cases[k], total=known[k]),
            expected=risks[k] / known[k] if known[k] else None,
        )
        for k in range(len(edges))
    )


def tenths(risk: Floats, labelled: Mask, case: Mask) -> tuple[Band, ...]:
    """Ten bands of equal size, as far as ties allow: people with one risk are in one band."""
    edges = np.unique(np.sort(risk)[np.arange(TENTHS) * len(risk) // TENTHS]) if len(risk) else risk
    return bands(risk, labelled, case, edges)


def calibration(risk: Floats, case: Mask) -> tuple[Band, ...]:
    """The tenths of people whose outcomes are all known."""
    return tenths(risk, np.ones(len(risk), dtype=bool), case)
