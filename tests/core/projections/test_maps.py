import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.projections.anchors import Anchor
from core.projections.geometry import chord, enclosing_radius, inside
from core.projections.linear import LinearMap
from tests.support import table_of, winds_oddly

FACTORS = "systolic_bp diastolic_bp ldl hdl family_history smoker regular_checkup activity age bmi".split()  # noqa: SIM905


def fit(frame, projection):
    table = table_of(frame, outcome="y")
    return LinearMap(table.schema.predictors, projection).fit(table.matrix(), table.case), table.matrix()


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 4)) @ rng.normal(size=(4, 4)) * [1, 10, 100, 1]
    return pd.DataFrame(X, columns=list("abcd")).assign(y=X[:, 0] + rng.normal(size=800) > 1)


@pytest.mark.parametrize(("projection", "error", "auroc"), [("pca", 0.207, 0.737), ("lda", 0.168, 0.825)])
def test_both_maps_reproduce_the_reference_figures(reference, riskmap, tmp_path, projection, error, auroc):
    survey = pd.read_csv(reference / "studies" / "nhanes_2017_2018.csv")
    survey[[*FACTORS, "diabetes"]].dropna().to_csv(tmp_path / "t.csv", index=False)
    riskmap("import", tmp_path / "t.csv", "--study", "s", "--outcome", "diabetes", "--workspace", tmp_path)
    found = riskmap("map", "s", "--projection", projection, "--workspace", tmp_path)
    assert (found["cv_people"], len(found["anchors"])) == (2_172, 10)
    assert (found["cv_error"], found["cv_auroc"]) == pytest.approx((error, auroc), abs=0.01)


def test_axes_are_the_eigenvectors_and_fishers_direction_with_risk_rising(frame):
    y = frame["y"].to_numpy()
    Z = frame[list("abcd")].pipe(lambda X: (X - X.mean()) / X.std(ddof=0)).to_numpy()
    gap = Z[y].mean(axis=0) - Z[~y].mean(axis=0)
    first, second = (v * np.sign(v @ gap) for v in np.linalg.eigh(Z.T @ Z)[1].T[:-3:-1])
    within = np.where(y[:, None], Z - Z[y].mean(axis=0), Z - Z[~y].mean(axis=0))
    fisher = np.linalg.solve(within.T @ within, gap)

    for projection, vertical in (("pca", second), ("lda", fisher / np.linalg.norm(fisher))):
        fitted, X = fit(frame, projection)
        np.testing.assert_allclose(fitted.weights_, np.column_stack([first, vertical]), atol=1e-3)
        np.testing.assert_allclose(fitted.transform(X), Z @ fitted.weights_, atol=1e-4)


@pytest.mark.parametrize("projection", ["pca", "lda"])
def test_the_separator_is_where_the_classifier_changes_its_mind(frame, projection):
    fitted, X = fit(frame, projection)
    (x0, y0), (x1, y1) = chord(fitted.normal_, fitted.intercept_, 9)
    x, y = fitted.transform(X).T
    assert ((x1 - x0) * (y - y0) > (y1 - y0) * (x - x0)).tolist() == (
        fitted.decision_function(X) > 0
    ).tolist()
    assert (math.hypot(x0, y0), math.hypot(x1, y1)) == pytest.approx((9, 9))
    assert (y0 == pytest.approx(y1)) == (projection == "lda")


def test_one_wild_value_does_not_squash_the_picture(frame):
    wild = frame.copy()
    wild.loc[0, "b"] = 16_020
    (before, X), (after, X_wild) = fit(frame, "pca"), fit(wild, "pca")
    np.testing.assert_allclose(after.weights_, before.weights_, atol=0.06)
    assert enclosing_radius(after.transform(X_wild)) < 1.2 * enclosing_radius(before.transform(X))


@pytest.mark.parametrize(
    ("weights", "degrees"), [((0.435, -0.301), -35), ((-0.371, -0.171), -155), ((0.134, 0.443), 73)]
)
def test_anchors_lie_where_the_paper_puts_bmi_hdl_and_smoker(weights, degrees):
    x, y = Anchor(column="", label="", weights=weights).on_circle(3)
    assert (round(math.degrees(math.atan2(y, x))), math.hypot(x, y)) == (degrees, pytest.approx(3))


@given(st.integers(0, 10_000), st.integers(3, 30))
def test_a_lasso_holds_the_points_that_it_winds_round(seed, count):
    rng = np.random.default_rng(seed)
    points, corners = rng.normal(size=(300, 2)), rng.normal(size=(count, 2))
    assert inside(points, corners).tolist() == winds_oddly(*points.T, corners).tolist()
