import numpy as np
import pandas as pd
import pytest
from core.analysis.person import person

from core.analysis import risk_map as module
from core.analysis.plane import plane
from core.analysis.risk_map import risk_map
from core.analysis.risks import risks, train
from core.analysis.selection import census
from core.analysis.thresholds import threshold_sweep
from core.data.cohort import EVERYONE, Cohort
from core.data.conditions import Condition
from core.errors import UserError
from tests.support import quiet, table_of

WOMEN = Cohort(conditions=(Condition(column="sex", op="=", value="F"),))


def places(view):
    return set(zip(view.people.ids, view.people.x, view.people.y, view.people.risk, strict=True))


def test_filtering_moves_nobody(clinic, patients):
    everyone, women = (risk_map(clinic.study("clinic"), cohort, "lda", ()) for cohort in (EVERYONE, WOMEN))
    assert places(women) < places(everyone)
    assert set(women.people.ids) == set(patients["id"][patients["sex"] == "F"])
    assert (women.radius, women.anchors, women.top_risk) == (
        everyone.radius,
        everyone.anchors,
        everyone.top_risk,
    )


def test_the_map_the_matrix_and_the_person_flag_the_same_people(clinic):
    study = clinic.study("clinic")
    drawn = risk_map(study, EVERYONE, "pca", ()).people
    for counts, unflagged in zip(threshold_sweep(study, EVERYONE).at_stops, drawn.unflagged, strict=True):
        assert (
            len(drawn.ids) - unflagged
            == counts.tp + counts.fp + counts.to_call
            == (risks(study) >= counts.threshold).sum()
        )
    found = person(study, drawn.positions[700])
    assert (found.id, found.risk) == (drawn.ids[700], drawn.risk[700])


def test_a_large_cohort_is_drawn_as_a_steady_sample_and_counted_whole(clinic, patients, monkeypatch):
    monkeypatch.setattr(module, "MAX_DRAWN", 200)
    everyone, women = (risk_map(clinic.study("clinic"), cohort, "pca", ()) for cohort in (EVERYONE, WOMEN))
    assert (len(everyone.people.ids), everyone.lit, women.lit) == (200, 1_500, (patients["sex"] == "F").sum())
    assert set(everyone.people.ids) & set(patients["id"][patients["sex"] == "F"]) < set(women.people.ids)


def test_ids_join_and_leave_a_cohort(clinic, patients):
    man, woman = (patients["id"][patients["sex"] == sex].iloc[:count] for sex, count in (("M", 3), ("F", 1)))
    cohort = WOMEN.model_copy(update={"included": tuple(man), "excluded": tuple(woman)})
    assert census(clinic.study("clinic"), cohort).people == (patients["sex"] == "F").sum() + 2


def test_one_predictor_gives_a_threshold_but_no_map(scope):
    x = np.random.default_rng(0).normal(size=200)
    study = scope.add_version(
        "s", table_of(pd.DataFrame({"x": x, "y": x + np.sin(np.arange(200)) > 0.8}), outcome="y"), source=""
    )
    train(study, quiet)
    assert threshold_sweep(study, EVERYONE).at_stops[0].labelled == 200
    with pytest.raises(UserError, match="two predictors"):
        risk_map(study, EVERYONE, "pca", ())


def test_people_with_equal_values_each_get_a_dot_near_their_place(scope, patients):
    study = scope.add_version("s", table_of(patients[["sex", "smoker", "ill"]], outcome="ill"), source="")
    flat = plane(study, "pca")
    assert (len(np.unique(flat.points, axis=0)), len(np.unique(flat.drawn, axis=0))) == (4, 1_500)
    assert np.hypot(*(flat.drawn - flat.points).T).max() < 0.125 * flat.radius
