import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

from core.analysis import embedding
from core.analysis.plane import plane
from core.data.cohort import Design
from core.errors import UserError
from core.projections import umap
from core.projections.placing import nearest
from tests.support import quiet, table_of

UMAP = Design(projection="umap")


@pytest.fixture
def kinds():
    """Six kinds of people, each high in a measure of its own."""
    rng = np.random.default_rng(0)
    kind = np.arange(2_400) % 6
    frame = pd.DataFrame(rng.normal(size=(2_400, 6)) + 7 * np.eye(6)[kind], columns=list("abcdef")).round(2)
    return frame.assign(id=[f"p{k}" for k in range(2_400)], y=rng.random(2_400) < 0.1 + 0.1 * kind), kind


def test_nearest_landmarks_are_scikit_learns():
    Z = np.random.default_rng(0).normal(size=(700, 9)).astype(np.float32)
    (which, apart), (distances, theirs) = (
        nearest(Z, 15),
        NearestNeighbors(n_neighbors=15).fit(Z).kneighbors(Z),
    )
    assert np.mean(which == theirs) > 0.999
    np.testing.assert_allclose(apart, distances, atol=1e-4)


def test_people_placed_among_landmarks_land_with_their_kind_under_its_name(scope, kinds, monkeypatch):
    monkeypatch.setattr(umap, "LANDMARKS", (500, 500))
    frame, kind = kinds
    study = scope.add_version("s", table_of(frame, outcome="y"), source="")
    with pytest.raises(UserError, match="not been worked out"):
        plane(study, UMAP)
    embedding.make(study, UMAP, quiet)
    flat, values = plane(study, UMAP), frame[list("abcdef")]
    near = NearestNeighbors(n_neighbors=5).fit(flat.points)
    assert np.mean(kind[near.kneighbors()[1]] == kind[:, None]) > 0.995
    assert trustworthiness(values, flat.points) > max(
        0.95, trustworthiness(values, PCA(2).fit_transform(values))
    )
    for district in flat.districts:
        there = kind[near.kneighbors([[district.x, district.y]])[1][0, 0]]
        assert district.marks[0] == f"{'ABCDEF'[there]}: high"
    assert len({district.marks[0] for district in flat.districts}) == 6


def test_too_few_kinds_of_people_get_a_message(scope, patients):
    study = scope.add_version("s", table_of(patients[["sex", "smoker", "ill"]], outcome="ill"), source="")
    with pytest.raises(UserError, match="there are 4"):
        embedding.make(study, UMAP, quiet)
