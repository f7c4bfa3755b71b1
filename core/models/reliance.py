"""What a model relies on: how far risks move when one predictor's values are swapped between people."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.special import expit

from core.base import Floats, Ints, Mask
from core.data.columns import Column
from core.data.table import Table
from core.models.findings import Reliance
from core.parallel import on_cores

ROWS_A_FOLD = (40, 300)
SWAPS_A_FOLD = 20_000
"""So a wide table is tried on fewer rows, within those limits."""
CELLS_AT_ONCE = 4_000_000
ONE_WAY = 0.85
"""The share of the movement that must go one way for it to be called a direction."""
SEED = 0


def reliance(
    log_odds: Callable[[int, Floats], Floats], fold: Ints, rows: Table, among: Mask, columns: Sequence[Column]
) -> tuple[Reliance, ...]:
    """Each fold is tried on a sample of the rows that it left out. Strongest first."""
    rng, most = np.random.default_rng(SEED), np.clip(SWAPS_A_FOLD // len(columns), *ROWS_A_FOLD)
    held = {
        k: rng.permutation(np.flatnonzero(among & (fold == k)))[:most]
        for k in np.unique(fold[among]).tolist()
    }
    tried = [(k, rows.matrix(columns, rows=some)) for k, some in held.items()]
    changes = np.hstack(list(on_cores(partial(_changes, partial(log_odds, k), X) for k, X in tried)))
    before, after = (np.vstack([np.roll(X, shift, axis=0) for _, X in tried]).T for shift in (0, 1))
    found = (
        Reliance(
            label=column.label, shift=np.abs(change).mean(), direction=_direction(column, old, new, change)
        )
        for column, old, new, change in zip(columns, before, after, changes, strict=True)
    )
    return tuple(sorted(found, key=lambda entry: -entry.shift))


def _changes(log_odds: Callable[[Floats], Floats], X: Floats) -> Floats:
    """In risk, when each row takes one value from the row before; shape (predictors, rows)."""
    slots, step, moved = np.arange(X.shape[1]), 1 + CELLS_AT_ONCE // X.size, []
    for start in slots[::step]:
        swapped = np.where(slots == slots[start : start + step, None, None], np.roll(X, 1, axis=0), X)
        moved.append(log_odds(swapped.reshape(-1, len(slots))))
    return np.asarray(expit(np.concatenate(moved).reshape(-1, len(X))) - expit(log_odds(X)))


def _direction(column: Column, old: Floats, new: Floats, change: Floats) -> str:
    known = ~np.isnan(old) & ~np.isnan(new)
    if np.abs(change[~known]).sum() > ONE_WAY * np.abs(change).sum():
        return "whether it is missing"
    old, new, change = old[known], new[known], change[known]
    if not change.any():
        return ""
    if column.nominal:
        levels = np.concatenate([new, old]).astype(int)
        # Dividing by a few more than were seen keeps a rare level from winning by chance.
        effect = np.bincount(levels, np.concatenate([change, -change])) / (np.bincount(levels) + 10)
        return f"riskiest: {column.levels[effect.argmax()]}"
    rising = np.abs(change[change * np.sign(new - old) > 0]).sum() / np.abs(change).sum()
    if 1 - ONE_WAY < rising < ONE_WAY:
        return "acts both ways"
    if column.ordered:
        return f"riskiest: {column.levels[-1 if rising > 0.5 else 0]}"
    return "more is riskier" if rising > 0.5 else "less is riskier"
