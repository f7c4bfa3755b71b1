import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from core.models.voting import voters


def test_the_votes_are_scikit_learns():
    rng = np.random.default_rng(0)
    known, asked = rng.normal(size=(2, 300, 5)).astype(np.float32)
    y = rng.integers(3, size=300)
    theirs = KNeighborsClassifier(17).fit(known, y).predict_proba(asked)
    assert voters(known, y, 17)(asked) == pytest.approx(theirs)


def test_all_who_tie_have_a_vote():
    known, y = np.float32([[0], [0], [0], [0], [9]]), np.array([0, 0, 0, 1, 1])
    assert voters(known, y, 2)(np.float32([[1]])).tolist() == [[0.75, 0.25]]
