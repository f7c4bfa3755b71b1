import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression

from core.projections.anchors import Anchor
from core.projections.geometry import Circle, chord, enclosing_radius, inside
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
    (x0, y0), (x1, y1) = chord(fitted.normal_, fitted.intercept_, Circle(1, -2, 9))
    x, y = fitted.transform(X).T
    assert ((x1 - x0) * (y - y0) > (y1 - y0) * (x - x0)).tolist() == (
        fitted.decision_function(X) > 0
    ).tolist()
    assert (math.hypot(x0 - 1, y0 + 2), math.hypot(x1 - 1, y1 + 2)) == pytest.approx((9, 9))
    assert (y0 == pytest.approx(y1)) == (projection == "lda")


def test_two_discriminants_are_scikit_learns_even_with_a_category_whose_levels_add_up(frame):
    rng = np.random.default_rng(1)
    frame["e"] = rng.choice(list("pqr"), len(frame))
    standard = frame[list("abcd")].pipe(lambda X: (X - X.mean()) / X.std())
    classes = (standard[["a", "b", "c"]] + rng.normal(size=(len(frame), 3))).to_numpy().argmax(axis=1)
    table = table_of(frame, outcome="y")
    fitted = LinearMap(table.schema.predictors, "lda2").fit(table.matrix(), classes > 0, classes)
    theirs = LinearDiscriminantAnalysis().fit_transform(
        pd.get_dummies(frame.drop(columns="y"), drop_first=True), classes
    )
    for ours, other in zip(fitted.transform(table.matrix()).T, theirs.T, strict=True):
        assert abs(np.corrcoef(ours, other)[0, 1]) > 0.999
        assert ours.std() > 0.2
        assert ours[classes > 0].mean() > ours[classes == 0].mean()


def test_the_variance_explained_is_that_of_the_components_or_of_a_regression_on_the_axes(frame):
    Z = frame[list("abcd")].pipe(lambda X: (X - X.mean()) / X.std(ddof=0))
    fitted, X = fit(frame, "pca")
    assert fitted.explained(X) == pytest.approx(PCA(2).fit(Z).explained_variance_ratio_, abs=1e-4)
    fitted, X = fit(frame, "lda")
    points = fitted.transform(X)
    assert sum(fitted.explained(X)) == pytest.approx(
        LinearRegression().fit(points, Z).score(points, Z), abs=1e-4
    )


@pytest.mark.parametrize("projection", ["pca", "lda"])
def test_a_weight_multiplies_one_factors_pull(frame, projection):
    (plain, X), y = fit(frame, projection), frame["y"].to_numpy()
    heavy = LinearMap(plain.columns, projection, (1, 3, 1, 1)).fit(X, y)
    ratio = heavy.weights_ / plain.weights_
    np.testing.assert_allclose(ratio / ratio[0], [[1, 1], [3, 3], [1, 1], [1, 1]])
    line = LinearDiscriminantAnalysis().fit(heavy.transform(X), y)
    assert np.mean(line.predict(heavy.transform(X)) == (heavy.decision_function(X) > 0)) > 0.995


@pytest.mark.parametrize(("filled", "leeway"), [(1, 0.06), (0.04, 0.12)])
def test_one_wild_value_does_not_squash_the_picture(frame, filled, leeway):
    frame["b"] *= frame.index >= (1 - filled) * len(frame)
    wild = frame.copy()
    wild.loc[0, "b"] = 16_020
    (before, X), (after, X_wild) = fit(frame, "pca"), fit(wild, "pca")
    np.testing.assert_allclose(after.weights_, before.weights_, atol=leeway)
    assert enclosing_radius(after.transform(X_wild)) < 1.2 * enclosing_radius(before.transform(X))


@pytest.mark.parametrize(
    ("weights", "degrees"), [((0.435, -0.301), -35), ((-0.371, -0.171), -155), ((0.134, 0.443), 73)]
)
def test_anchors_lie_where_the_paper_puts_bmi_hdl_and_smoker(weights, degrees):
    x, y = Anchor(column="", label="", weights=weights).on(Circle(0, 0, 3))
    assert (round(math.degrees(math.atan2(y, x))), math.hypot(x, y)) == (degrees, pytest.approx(3))


@given(st.integers(0, 10_000), st.integers(3, 30))
def test_a_lasso_holds_the_points_that_it_winds_round(seed, count):
    rng = np.random.default_rng(seed)
    points, corners = rng.normal(size=(300, 2)), rng.normal(size=(count, 2))
    assert inside(points, corners).tolist() == winds_oddly(*points.T, corners).tolist()
