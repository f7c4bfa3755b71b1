import math
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from app.figures.anchor_labels import LABEL_RADIUS, place_labels
from core.projections.anchors import Anchor

LINE = 0.09
weight = st.floats(-1, 1)


@given(st.lists(st.tuples(weight, weight), min_size=1, max_size=80))
def test_labels_never_meet_and_stay_outside_the_circle(weights):
    anchors = [Anchor(column=str(i), label="", weights=pair) for i, pair in enumerate(weights)]
    labels = place_labels(anchors, LINE)
    assert len(labels) >= min(len(anchors), 25)
    assert max(anchor.strength for anchor in anchors) == max(label.anchor.strength for label in labels)
    assert all(math.hypot(label.x, label.y) > 1.05 and abs(label.y) < LABEL_RADIUS + 1e-9 for label in labels)
    assert all(a.x * b.x < 0 or abs(a.y - b.y) > LINE - 1e-9 for a, b in combinations(labels, 2))
