from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.analysis.labs import panels
from core.analysis.labs.groups import Query, holdings
from core.analysis.labs.patient import gaps, own_group, was_trained_on
from core.analysis.labs.probing import probe
from core.analysis.labs.tests import describe, lab_tests
from core.analysis.patient.subject import Subject
from core.demo.population import LABS
from core.demo.simulated import kidney_injury
from core.errors import UserError
from core.workspace.actor import Actor, Right
from tests.support import quiet, table_of


@pytest.fixture(scope="module")
def kidney(demo):
    return demo.study("kidney"), kidney_injury()


def test_training_goes_on_from_where_it_stopped_and_a_picked_group_does_not_wait(kidney, monkeypatch):
    (study, frame), fitted = kidney, []
    query = Query.of(study, ["SCr", "SK", "SBC", "HGB"])
    picked = probe(study, query, (0, 1)).panel
    assert panels.measured(study, query) == {}

    def stop(share, _message):
        if share > 0.3:
            raise InterruptedError

    monkeypatch.setattr(panels, "SAVE_SECONDS", -1)
    with pytest.raises(InterruptedError):
        panels.measure(study, query, stop)
    left, train = panels.remaining(study, query), panels.fit_panel
    monkeypatch.setattr(panels, "fit_panel", lambda *given: fitted.append(given) or train(*given))
    found = panels.measure(study, query, quiet)
    assert 0 < len(fitted) == left < len(found) == 11
    assert picked in found
    for panel in found:
        own = frame.dropna(subset=list(panel.tests))
        assert (panel.patients, panel.cases.count, bool(panel.auroc)) == (len(own), own["aki"].sum(), True)


def test_a_group_with_too_few_cases_gets_no_model_and_says_so(scope, kidney):
    frame = kidney[1][:3_000]
    study = scope.add_version("s", table_of(frame, outcome="aki"), source="")
    found = {panel.tests: panel for panel in panels.measure(study, Query.of(study, ["SCr", "SBC"]), quiet)}
    cases = frame["aki"][frame["SBC"].notna()].sum()
    assert (found["SBC",].auroc, found["SBC",].remark) == (
        None,
        f"Too few for a model: {cases} cases, and it needs 50.",
    )
    assert found["SCr",].auroc.value > 0.6


def test_usual_values_in_an_unusual_combination_are_noticed(scope):
    rng = np.random.default_rng(0)
    a = rng.normal(size=3_000)
    frame = {"a": a, "b": a + rng.normal(0, 0.2, 3_000), "y": rng.random(3_000) < 0.3}
    study = scope.add_version("s", table_of(pd.DataFrame(frame), outcome="y"), source="")
    found = probe(study, Query.of(study, "ab"), (0, 1))
    assert [found.is_unusual(np.array(pair)) for pair in ((1.5, 1.5), (-1.5, -1.4), (1.5, -1.5))] == [
        False,
        False,
        True,
    ]


def test_a_patient_gets_their_largest_group_and_the_reach_of_each_missing_test(kidney):
    study, frame = kidney
    query, has = Query.of(study, LABS), frame[LABS].notna()
    held = holdings(study, query)
    everything, blood = (
        Subject(study, int(np.argmax(rows))) for rows in (has.all(axis=1), has["HGB"] & ~has["SCr"])
    )
    # Too few have bicarbonate with the rest.
    assert set(held.names(own_group(everything, query))) == set(LABS) - {"SBC"}
    assert held.names(own_group(blood, query)) == ("HGB", "WBC", "Pl")
    found, more = gaps(blood, query)
    by_test = {gap.test: gap for gap in found}
    assert (set(by_test), more, by_test["SBC"].without) == (
        set(LABS) - {"HGB", "WBC", "Pl"},
        0,
        ("HGB", "WBC", "Pl"),
    )
    assert np.ptp(by_test["SCr"].estimates) > 2 * np.ptp(by_test["SCl"].estimates)
    assert by_test["SCr"].values == pytest.approx(frame["SCr"].quantile([0.05, 0.95]), rel=0.25)
    group = held.group(["SCr"])
    trained = [was_trained_on(Subject(study, index), query, group) for index in range(2_000)]
    assert pd.Series(trained).groupby(has["SCr"]).mean().tolist() == [0, pytest.approx(0.9, abs=0.03)]


def test_what_is_said_of_a_test_outlives_a_version_and_only_an_administrator_may_say_it(scope, kidney):
    frame = kidney[1][["patient_id", "age", "SCr", "SK", "aki"]][:500].assign(
        SCr=lambda f: (f["SCr"] / 88.4).round(2)
    )
    study = scope.add_version("s", table_of(frame, outcome="aki"), source="")
    potassium, creatinine = lab_tests(study)
    assert (potassium.category, creatinine.name, creatinine.unit) == ("Electrolytes", "Creatinine", "mg/dL")
    renamed = creatinine.model_copy(update={"name": "Kreatinin", "category": "Niere"})
    describe(study, [renamed, potassium.model_copy(update={"used": False})])
    assert lab_tests(scope.add_version("s", table_of(frame[:400], outcome="aki"), source="")) == [renamed]
    with pytest.raises(UserError, match="Desk cannot"):
        describe(replace(study, actor=Actor(name="Desk", rights=frozenset([Right.CALL]))), [creatinine])
