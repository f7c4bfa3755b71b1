"""A table of visits in which only each person's first counts."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from core.data.columns import Role
from tests.support import read_csv, simulated_patients, table_of


@pytest.fixture(scope="module")
def visits():
    """Simulated, and in no order. A case comes back once more, and is then well."""
    first = simulated_patients(900).assign(seen="2026-01-05", opted_out="no")
    again = first[first["ill"] == 1].assign(seen="2026-02-01", ill=0, bmi=21.0, practice="South")
    return pd.concat([first, again]).sample(frac=1, random_state=0), first.set_index("id")


def test_the_model_the_matrix_and_every_score_use_the_same_rows(riskmap, visits, tmp_path, monkeypatch):
    rows, first = visits
    monkeypatch.setenv("RISKMAP_WORKSPACE", str(tmp_path / "w"))
    monkeypatch.chdir(tmp_path)
    rows.assign(ill=rows["ill"].mask(rows["age"].gt(80) & rows["ill"].eq(0), 1)).to_csv("v.csv", index=False)
    importing = ("import", "v.csv", "--study", "s", "--outcome", "ill")
    assert "--first-rows" in riskmap(*importing, "--dry-run", as_json=False)

    rows.to_csv("v.csv", index=False)
    known = first["ill"].dropna().astype(bool)
    stored = riskmap(*importing, "--first-rows")
    assert (stored["labelled"], stored["positives"]) == (len(known), known.sum())
    trained = riskmap("train", "s")
    first.drop(columns="ill").to_csv("first.csv")
    scores = []
    for given in ((), ("v.csv",), ("first.csv",)):
        riskmap("score", "s", *given, "--out", "risks.csv")
        scores.append(read_csv("risks.csv").drop_duplicates().set_index("id")["risk"].sort_index())
    for other in scores[1:]:
        np.testing.assert_allclose(other, scores[0], atol=1e-6)
    risk = scores[0][known.index]
    assert trained["auroc"] == pytest.approx(roc_auc_score(known, risk), abs=1e-4)
    counts = riskmap("threshold", "s", "--at", "0.2")
    assert (counts["tp"], counts["fn"]) == ((risk[known] >= 0.2).sum(), (risk[known] < 0.2).sum())

    assert riskmap(*importing)["positives"] == known.sum()
    assert riskmap(*importing, "--all-rows", "--dry-run")["labelled"] == rows["ill"].count()


def test_a_later_reason_not_to_call_still_holds(visits):
    first = visits[1].reset_index()
    later = first[first["ill"] == 0].head(5).assign(seen="2026-03-01", opted_out="yes")
    roles = (("opted_out", Role.EXCLUSION),)
    people = table_of(
        pd.concat([later, first]), outcome="ill", roles=roles, first_rows=True, negatives_callable=True
    ).people()
    wanted = set(first["id"][first["ill"].fillna(0) == 0]) - set(later["id"])
    assert set(people.ids[people.callable]) == wanted
