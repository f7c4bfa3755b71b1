"""For one person: the largest group that they have results for, and what a missing test could add."""

import numpy as np

from core.analysis.labs.groups import Query, holdings
from core.analysis.labs.probing import probe
from core.analysis.patient.subject import Subject
from core.base import Frozen
from core.data.bitsets import count, unpack
from core.labs.eclat import Group
from core.labs.training import TEST

MOST_MISSING = 8
ALIKE = 200
PLAUSIBLE = (0.05, 0.95)


class Gap(Frozen):
    """A test that they lack."""

    test: str
    without: tuple[str, ...] = ()
    """Those of their group that no model has together with it."""
    values: tuple[float, float] | None = None
    estimates: tuple[float, float] | None = None
    """Both over the middle 90% of people like them. None where the test is in no group with a model."""
    middle: float | None = None
    """The median of those estimates. They come from another model, which may be higher or lower all round."""


def own_results(subject: Subject, query: Query) -> dict[str, float]:
    row = subject.row.frame
    return {name: float(value) for name in query.tests if not np.isnan(value := row[name].iloc[0])}


def own_group(subject: Subject, query: Query) -> Group:
    held = holdings(subject.study, query)
    return held.largest(held.group(own_results(subject, query)))


def in_cohort(subject: Subject, query: Query) -> bool:
    held = holdings(subject.study, query)
    return bool(unpack(held.everyone, len(held.case))[subject.index])


def was_trained_on(subject: Subject, query: Query, group: Group) -> bool:
    """Tuning and calibrating count as training."""
    held, index = holdings(subject.study, query), subject.index
    return bool(unpack(held.having(group), len(held.case))[index] and held.part[index] > TEST)


def gaps(subject: Subject, query: Query) -> tuple[list[Gap], int]:
    """Of the commonest tests that they lack, widest first; and how many more they lack."""
    study = subject.study
    held, own, group = holdings(study, query), own_results(subject, query), own_group(subject, query)
    lacking = [test for test, name in enumerate(query.tests) if name not in own]
    lacking.sort(key=lambda test: -count(held.holders[test]))

    def gap(test: int) -> Gap:
        if not (wider := held.largest(group, (test,))):
            return Gap(test=query.tests[test])
        rows, slot = held.rows(held.having(wider)), wider.index(test)
        X = held.matrix(wider, rows[:: 1 + len(rows) // 50_000])
        theirs = np.array([own.get(name, np.nan) for name in held.names(wider)])
        apart = np.nansum(((X - theirs) / (X.std(axis=0) + 1e-12)) ** 2, axis=1)
        tried = np.tile(theirs.astype(np.float32), (min(ALIKE, len(X)), 1))
        shuffled = np.random.default_rng(0).permutation(len(X))
        tried[:, slot] = X[shuffled[np.argsort(apart[shuffled], kind="stable")[:ALIKE]], slot]
        model = probe(study, query, wider).model
        assert model is not None
        return Gap(
            test=query.tests[test],
            without=held.names(tuple(sorted(set(group) - set(wider)))),
            values=np.quantile(tried[:, slot], PLAUSIBLE, method="nearest").tolist(),
            estimates=np.quantile(estimates := model.estimates(tried), PLAUSIBLE).tolist(),
            middle=float(np.median(estimates)),
        )

    found = sorted(map(gap, lacking[:MOST_MISSING]), key=lambda g: -np.ptp(g.estimates) if g.estimates else 1)
    return found, len(lacking[MOST_MISSING:])
