"""Tests rules on people that the search did not see."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import binom, hypergeom

from core.base import Floats, Mask
from core.rules.measures import Cover

ALPHA = 0.05
KEYS_AT_ONCE = 200_000
"""Each is a Python string while it is hashed."""


def held_out(keys: pd.Series) -> Mask:
    """Half of the people, by a hash of who they are: the same half in every cohort and every version."""
    held = np.empty(len(keys), dtype=bool)
    for start in range(0, len(keys), KEYS_AT_ONCE):
        some = slice(start, start + KEYS_AT_ONCE)
        held[some] = pd.util.hash_pandas_object(keys.iloc[some], index=False, categorize=False) % 2 == 1
    return held


def against_the_rest(cover: Cover) -> float:
    """The p-value of Fisher's one-sided test."""
    return (
        float(hypergeom.sf(cover.hits - 1, cover.people, cover.cases, cover.covered)) if cover.hits else 1.0
    )


def against_the_model(cover: Cover, *, fewer: bool) -> float:
    """A binomial tail at the mean predicted risk. Unequal risks vary less, so it errs on the safe side."""
    if cover.predicted is None:
        return 1.0
    hits = (cover.hits - (not fewer), cover.covered, min(cover.predicted, 1))
    return float(binom.cdf(*hits) if fewer else binom.sf(*hits))


def holm(p_values: Sequence[float]) -> Floats:
    p = np.array(p_values, dtype=float)
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted
