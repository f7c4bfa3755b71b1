"""Tests rules on people that the search did not see."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from core.base import Floats, Mask
from core.rules.measures import Cover

ALPHA = 0.05


def held_out(keys: pd.Series) -> Mask:
    """Half of the people, by a hash of who they are: the same half in every cohort and every version."""
    return np.asarray(pd.util.hash_pandas_object(keys, index=False, categorize=False).to_numpy() % 2 == 1)


def adjusted_p_values(covers: Sequence[Cover]) -> Floats:
    """Fisher's one-sided test of each rule against the rest of its cohort, with Holm's correction."""
    p = np.array([hypergeom.sf(c.hits - 1, c.people, c.cases, c.covered) if c.hits else 1.0 for c in covers])
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted
