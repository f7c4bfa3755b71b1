"""UMAP for any number of people: it is fitted to some, and the rest are placed among those."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.base import Floats, Ints, Progress
from core.data.columns import Column
from core.errors import UserError
from core.projections.districts import District, districts
from core.projections.factors import for_distances, standardise
from core.projections.linear import map_factors
from core.projections.placing import nearest, place

LANDMARKS = (4_000, 15_000)
MAX_PAIRS = 1_000_000_000
"""Of people and landmarks. So a larger study gets fewer landmarks, within those limits."""
NAMED_FROM = 5_000
EPOCHS = 200
MAX_SCALED = 20_000
NEIGHBOURS = 15
SEED = 0


def embed(
    X: Floats, columns: Sequence[Column], emphasis: Sequence[float], fitted: Ints, progress: Progress
) -> tuple[Floats, tuple[District, ...]]:
    """A point for each row, from a layout of the rows `fitted`. No outcome is used."""
    some = X[np.random.default_rng(SEED).permutation(fitted)[:MAX_SCALED]]
    factors = for_distances(map_factors(some, columns))
    weights = np.array([emphasis[factor.slot] for factor in factors], dtype=np.float32)
    # People with equal values would be each other's only neighbours, and so be scattered at random.
    distinct = pd.DataFrame(standardise(factors, some, np.float32)).drop_duplicates()
    landmarks = np.ascontiguousarray(
        distinct.to_numpy()[: np.clip(MAX_PAIRS // len(X), *LANDMARKS)] * weights
    )
    if len(landmarks) <= NEIGHBOURS:
        raise UserError(
            f"UMAP needs more than {NEIGHBOURS} people who differ in their factors, and there are "
            f"{len(landmarks)}. The other maps still work."
        )
    progress(0.1, "Laying out neighbourhoods")
    layout = _layout(landmarks)
    Z = standardise(factors, X, np.float32)
    points = place(Z * weights, landmarks, layout, lambda share, text: progress(0.5 + share / 2, text))
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    named = np.random.default_rng(SEED).choice(len(X), min(len(X), NAMED_FROM), replace=False)
    return points, districts(points[named], Z[named], factors)


def _layout(landmarks: Floats) -> Floats:
    # Never at start-up or in a web process: even once it is compiled, it takes seconds to import.
    from umap import UMAP

    fit = UMAP(
        NEIGHBOURS,
        precomputed_knn=nearest(landmarks, NEIGHBOURS),
        n_epochs=EPOCHS,
        init="pca",  # as faithful as the default here, and a minute quicker to compile
        compatibility_layout=False,
        random_state=SEED,
    )
    with warnings.catch_warnings(action="ignore"):  # of what it cannot do with given neighbours, or a seed
        return np.asarray(fit.fit_transform(landmarks), dtype=np.float32)
