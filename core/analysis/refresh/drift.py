"""How a version's columns and risks differ from those of the version before."""

import numpy as np
import pandas as pd

from core import phrasing
from core.analysis.risks import unconfirmed_risks
from core.base import Frozen
from core.data.columns import Column, Kind, Role, find_name
from core.data.table import Table
from core.workspace.study import Study

NOTABLE_SHIFT = 0.1
"""In standard deviations, the usual limit of balance between two groups."""
NOTABLE_MISSING = 0.05


class Drift(Frozen):
    label: str
    before: str
    now: str
    """A number's median, or the share of the value that changed most."""
    size: float
    """The standardised difference."""
    missing: tuple[float, float]

    @property
    def notable(self) -> bool:
        return self.size >= NOTABLE_SHIFT or abs(self.missing[1] - self.missing[0]) >= NOTABLE_MISSING


class Drifts(Frozen):
    version: int
    """That it is compared with."""
    people: tuple[int, int]
    returning: int | None
    """None with no ids."""
    mean_risk: tuple[float, float] | None
    columns: tuple[Drift, ...]
    """The most changed first."""

    @property
    def sentence(self) -> str:
        before, now = self.people
        told = f"{phrasing.people(now)}, against {before:,} in version {self.version}"
        if self.returning is not None:
            told += f"; {self.returning:,} are in both"
        if self.mean_risk:
            told += ". The average risk is {1}, and was {0}".format(*map(phrasing.percent, self.mean_risk))
        moved = sum(column.notable for column in self.columns)
        return (
            f"{told}. "
            f"{phrasing.counted(moved, 'column has', 'columns have') if moved else 'No column has'} shifted."
        )


def drifts(study: Study) -> Drifts:
    """There must be an earlier version. Both are scored by the active model."""
    earlier = study.before()
    assert earlier is not None
    now, before, mean_risk = study.people, earlier.people, None
    if study.model and not earlier.misfit(study.model) and len(now) and len(before):
        both = earlier.using(study.model), study
        mean_risk = tuple(unconfirmed_risks(one, one.people).mean() for one in both)
    identified = study.schema.having(Role.ID) and earlier.schema.having(Role.ID)
    pairs = [(c, find_name(c.name, list(before.frame.columns))) for c in study.relied_on]
    found = [
        _drift(column, now, before, name)
        for column, name in pairs
        if name and before.schema.column(name).kind is column.kind in (Kind.NUMBER, Kind.CATEGORY)
    ]
    return Drifts.model_validate(
        {
            "version": earlier.version.number,
            "people": (len(before), len(now)),
            "returning": int((now.place_in(before) >= 0).sum()) if identified else None,
            "mean_risk": mean_risk,
            "columns": sorted(found, key=lambda drift: (not drift.notable, -drift.size)),
        }
    )


def _drift(column: Column, now: Table, before: Table, name: str) -> Drift:
    cells = before.frame[name], now.frame[column.name]
    missing = tuple(float(own.isna().mean()) if len(own) else 0.0 for own in cells)
    old, new = (own.dropna() for own in cells)
    if old.empty or new.empty:
        shown, size = ["none" if own.empty else "some" for own in (old, new)], 0.0
    elif column.kind is Kind.NUMBER:
        shown = [str(column.show_coded(own.median())) for own in (old, new)]
        size = _standardised(new.mean() - old.mean(), np.nan_to_num(old.var() + new.var()))
    else:
        counts = (own.value_counts(normalize=True, sort=False).rename(index=str) for own in (old, new))
        a, b = (share for _, share in pd.concat(counts, axis=1, ignore_index=True).fillna(0).items())
        level = str((b - a).abs().idxmax())
        shown = [f"{phrasing.percent(share[level])} {level}" for share in (a, b)]
        size = _standardised(b[level] - a[level], a[level] * (1 - a[level]) + b[level] * (1 - b[level]))
    return Drift.model_validate(
        {"label": column.label, "before": shown[0], "now": shown[1], "size": size, "missing": missing}
    )


def _standardised(difference: float, variances: float) -> float:
    return float(abs(difference) / np.sqrt(variances / 2)) if variances > 0 else float(difference != 0)
