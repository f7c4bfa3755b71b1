import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from core.analysis import risk_map as module
from core.analysis import trials
from core.analysis.colouring import colouring
from core.analysis.designs import designed
from core.analysis.map_quality import map_validation, rival_scores, rivals, sides
from core.analysis.plane import places, plane
from core.analysis.risk_map import risk_map
from core.analysis.risks import risks, train
from core.analysis.selection import census, members
from core.analysis.thresholds import threshold_sweep
from core.data.cohort import EVERYONE, Cohort, Design, Lens, Region
from core.data.conditions import Condition
from core.errors import UserError
from core.workspace.cohorts import save_cohort
from tests.support import quiet, table_of, winds_oddly

WOMEN = Cohort(conditions=(Condition(column="sex", op="=", value="F"),))
PCA, LDA = Design(), Design(projection="lda")
CORNERS = ((-1, -1), (3, -1), (0.5, 2))


def dots(view):
    return set(zip(view.people.rows, *view.people.points.T, view.people.risk, strict=True))


def test_filtering_moves_nobody(clinic, patients):
    everyone, women = (risk_map(clinic.study("clinic"), cohort, LDA) for cohort in (EVERYONE, WOMEN))
    assert dots(women) < dots(everyone)
    assert set(women.people.rows) == set(patients.index[patients["sex"] == "F"])
    assert women.frame == everyone.frame


def test_a_refitted_map_is_the_map_of_that_cohort_alone(clinic, scope, patients):
    study, women = clinic.study("clinic"), (patients["sex"] == "F").to_numpy()
    weights = {"age": 1, "bmi": 2, "waist": 1, "sex": 1}
    refitted = places(study, designed(study, "lda", weights, WOMEN))
    alone = scope.add_version(
        "s", table_of(patients.loc[women, ["id", "age", "bmi", "waist", "ill"]], outcome="ill"), source=""
    )
    expected = places(alone, designed(alone, "lda", {"age": 1, "bmi": 2, "waist": 1}))
    np.testing.assert_allclose(refitted.loc[women, ["x", "y"]], expected[["x", "y"]], atol=1e-5)
    assert len(refitted) == 1_500


def test_a_map_of_the_old_still_tells_the_young_apart_and_is_measured_on_them(clinic, patients):
    study = clinic.study("clinic")
    old, young = (Cohort(conditions=(Condition(column="age", op=op, value=70),)) for op in (">", "<="))
    design = designed(study, "lda", {"age": 1, "waist": 1}, old)
    fit = np.linalg.lstsq(patients[["age", "waist"]].assign(one=1), places(study, design)["y"])
    assert fit[1] == pytest.approx(0, abs=1e-6)
    assert map_validation(study, young, design).people == patients["ill"][patients["age"] <= 70].count()


def test_a_lasso_keeps_its_people_in_the_next_version_or_says_that_it_cannot(scope, patients):
    lasso = Cohort(region=Region(corners=CORNERS, version=1))
    for name, frame in (("ids", patients), ("none", patients.drop(columns=["id", "phone"]))):
        first = scope.add_version(name, table_of(frame[:900], outcome="ill"), source="")
        key, taken = save_cohort(first, lasso), first.people.ids[members(first, lasso)]
        second = scope.add_version(name, table_of(frame[::-1], outcome="ill"), source="")
        if name == "ids":
            assert set(second.people.ids[members(second, second.cohort(key))]) == set(taken)
        else:
            with pytest.raises(UserError, match="no ids"):
                second.cohort(key)


def test_equal_maps_have_one_design_and_a_bad_one_says_why(clinic):
    study = clinic.study("clinic")
    assert designed(study, "pca", {c.name.upper(): 1 for c in study.schema.predictors[::-1]}) == PCA
    for arguments, message in (
        (("lda2",), "three or more classes"),
        (("pca", {"age": 0, "bmi": 1}), "weight of 'age'"),
        (("pca", {"age": 1, "ill": 1}), "no predictor"),
    ):
        with pytest.raises(UserError, match=message):
            designed(study, *arguments)


def test_a_lasso_keeps_the_map_and_the_lens_that_it_was_drawn_through(clinic):
    study = clinic.study("clinic")
    design, lens = designed(study, "pca", {"age": 3, "bmi": 1, "waist": 1}, WOMEN), Lens(x=0.1, zoom=4)
    cohort = study.cohort(
        save_cohort(study, Cohort(region=Region(**dict(design), corners=CORNERS, lens=lens)))
    )
    view = risk_map(study, EVERYONE, design, lens=lens).people
    taken = view.rows[winds_oddly(*view.points.T, CORNERS)]
    assert np.flatnonzero(members(study, cohort)).tolist() == sorted(taken)
    assert 20 < len(taken) < winds_oddly(*plane(study, design).drawn.T, CORNERS).sum()


@pytest.mark.parametrize("lens", [Lens(), Lens(x=0.1, y=-0.05, zoom=2)])
def test_a_large_cohort_is_a_steady_sample_on_a_density_of_everyone(clinic, patients, monkeypatch, lens):
    monkeypatch.setattr(module, "MAX_DRAWN", 200)
    monkeypatch.setattr(module, "SAMPLED", 100)
    study, women = clinic.study("clinic"), (patients["sex"] == "F").to_numpy()
    everyone, view = (
        risk_map(study, c, PCA, lens=lens, colour_by="flagged", threshold=0.2) for c in (EVERYONE, WOMEN)
    )
    (x, y, radius), (across, up) = view.frame.rim, plane(study, PCA).drawn.T
    seen = np.hypot(across - x, up - y) <= 0.93001 * radius
    assert (len(view.people.rows), view.lit, view.in_view) == (100, women.sum(), (women & seen).sum())
    assert {row for row in everyone.people.rows if women[row]} < set(view.people.rows)
    flagged, side = risks(study) >= 0.2, view.density.shape[1]
    for layer, who in ((0, women & ~flagged), (2, women & flagged), (4, ~women)):
        counts = np.histogram2d(
            (y - up)[who & seen], (across - x)[who & seen], side, [(-radius, radius)] * 2
        )[0]
        assert (view.density[layer] == counts).all()


def test_colours_follow_values_and_a_wild_one_does_not_flatten_them(scope, patients):
    frame = patients.assign(
        waist=patients["waist"].mask(patients.index == 0, 16_020),
        seen=pd.date_range("2020-01-01", periods=1_500),
    )
    study = scope.add_version("s", table_of(frame, outcome="ill"), source="")
    for name in ("waist", "bmi", "seen"):
        found, known = colouring(study, f"column:{name}"), frame[name].notna().to_numpy()
        assert (np.diff(found.shade[known][np.argsort(frame[name][known])].astype(int)) >= 0).all()
        assert (set(found.shade[known]), set(found.shade[~known]) - {12}) == (set(range(12)), set())
    by_region = colouring(study, "column:region")
    assert [by_region.labels[shade] for shade in by_region.shade] == frame["region"].tolist()
    assert colouring(study, "verdict").shade.tolist() == frame["ill"].fillna(2).tolist()
    assert [colouring(study, by).shows_outcomes for by in ("outcome", "verdict", "column:bmi")] == [
        True,
        True,
        False,
    ]


def test_the_map_is_measured_on_the_same_people_as_its_rivals(clinic, patients):
    study, known = clinic.study("clinic"), (patients["ill"].notna() & (patients["sex"] == "F")).to_numpy()
    trials.run(study, rivals(study), quiet)
    scores, own = rival_scores(study, WOMEN), map_validation(study, WOMEN, LDA)
    risk, ill = risks(study)[known], patients["ill"][known].astype(bool)
    assert (own.people, len(scores)) == (known.sum(), 5)
    model = scores["The study’s model"]
    assert (model.error, model.auroc) == pytest.approx(
        (np.mean((risk > 0.5) != ill), roc_auc_score(ill, risk))
    )
    assert own.auroc == pytest.approx(scores["Logistic regression"].auroc, abs=0.02)

    (_, height), _ = risk_map(study, EVERYONE, LDA).frame.separator
    past, flagged = places(study, LDA)["y"] > height, risks(study) >= 0.2
    assert list(dict(sides(study, EVERYONE, LDA, 0.2)).values()) == [
        past.sum(),
        flagged.sum(),
        (past & flagged).sum(),
    ]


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
        risk_map(study, EVERYONE, PCA)


def test_people_with_equal_values_each_get_a_dot_near_their_place(scope, patients):
    study = scope.add_version("s", table_of(patients[["sex", "smoker", "ill"]], outcome="ill"), source="")
    flat = plane(study, PCA)
    assert (len(np.unique(flat.points, axis=0)), len(np.unique(flat.drawn, axis=0))) == (4, 1_500)
    assert np.hypot(*(flat.drawn - flat.points).T).max() < 0.125 * flat.radius
