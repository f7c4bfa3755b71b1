"""Cohorts, partitions and comparisons, against plain pandas."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from core.analysis.comparison import compare, distribution
from core.analysis.extracts import study_of_cohort
from core.analysis.id_lists import read_id_list
from core.analysis.partitions import partitions, swsd_cut
from core.analysis.selection import flow, members
from core.analysis.table_one import table_one
from core.data.bins import bins
from core.data.cohort import EVERYONE
from core.data.columns import Column
from core.data.parsing import parse_criterion
from core.errors import UserError
from core.workspace.cohorts import save_cohort
from tests.support import table_of


@pytest.fixture
def study(clinic):
    return clinic.study("clinic")


def where(study, *texts):
    return EVERYONE.narrowed(parse_criterion(text, study.schema.columns) for text in texts)


def test_the_flow_counts_what_each_step_removes(study, patients):
    ids = patients["id"]
    cohort = where(study, "age between 40 and 70", "smoker = yes or bmi > 30", "region not in EU")
    cohort = (
        cohort.with_ids("only", ids[:1_000])
        .with_ids("included", ids[990:1_100])
        .with_ids("excluded", ids[::2])
    )
    masks = [patients["age"].between(40, 70)]
    masks.append(masks[-1] & ((patients["smoker"] == "yes") | (patients["bmi"] > 30)))
    masks.append(masks[-1] & (patients["region"] != "EU"))
    masks.append(masks[-1] & ids.isin(ids[:1_000]))
    masks.append(masks[-1] | ids.isin(ids[990:1_100]))
    masks.append(masks[-1] & ~ids.isin(ids[::2]))

    found = flow(study, study.cohort(save_cohort(study, cohort)))
    assert [stage.removed for stage in found.stages] == (-np.diff([1_500, *map(sum, masks)])).tolist()
    assert [stage.left.cases for stage in found.stages] == [patients["ill"][mask].sum() for mask in masks]
    assert members(study, cohort).tolist() == masks[-1].tolist()


@pytest.mark.parametrize(
    "text", ["id\n00007\n\n00012\n12\nzz", '"00007", 00012; 12\tzz', "00007 00012\r\n12 zz 00007"]
)
def test_an_opt_out_list_is_applied_and_its_unknown_ids_reported(study, text):
    listed = read_id_list(study, text)
    assert np.flatnonzero(~members(study, EVERYONE.with_ids("excluded", listed.ids))).tolist() == [7, 12]
    assert "2 ids: '12', 'zz'. Check leading zeros and letter case: without them, 1 would" in listed.warning


def swsd(values, target, cut):
    return sum(len(side) * side.std() for side in (target[values <= cut], target[values > cut])) / len(values)


@given(arrays(float, (30, 2), elements=st.integers(-20, 20).map(lambda k: k / 8)), st.integers(1, 12))
def test_the_swsd_cut_is_the_best_of_every_cut(pairs, least):
    values, target = pairs.T
    allowed = [cut for cut in set(values) if least <= (values <= cut).sum() <= 30 - least]
    cut = swsd_cut(values, target, least)
    if allowed:
        assert swsd(values, target, cut) == pytest.approx(
            min(swsd(values, target, c) for c in allowed), abs=1e-6
        )
    else:
        assert cut is None


def test_women_over_52_are_found_and_can_be_studied_on_their_own(demo, scope):
    study = demo.study("liver")
    frame, women = study.people.frame, where(study, "sex = F")
    by_sex = next(p for p in partitions(study, EVERYONE).ranked if p.column.name == "sex")
    assert [list(part.classes) for part in by_sex.parts] == pd.crosstab(
        frame["sex"], frame["liver_fat class"]
    ).to_numpy().tolist()

    by_age = next(p for p in partitions(study, women).ranked[:3] if p.column.name == "age")
    scanned = frame[frame["sex"] == "F"].dropna(subset="liver_fat")
    assert by_age.parts[1].condition.value == 52
    assert by_age.swsd == pytest.approx(swsd(scanned["age"].to_numpy(), scanned["liver_fat"].to_numpy(), 52))

    cohort = women.narrowed([by_age.parts[1].condition], suggested=True)
    assert cohort.saw_outcome
    assert not cohort.without(by_age.parts[1].condition).saw_outcome
    own = study_of_cohort(scope, study, cohort, "older women")
    assert own.people.ids.tolist() == frame.query("sex == 'F' and age > 52")["patient_id"].tolist()
    assert "sex" not in [column.name for column in own.schema.predictors]
    assert "simulated" in own.record.about


def test_an_empty_cohort_has_no_parts_and_no_differences(study, scope):
    nobody = where(study, "age > 200")
    assert partitions(study, nobody).ranked == ()
    assert {row.smd for row in compare(study, nobody, None).rows} == {None}
    with pytest.raises(UserError, match="empty"):
        study_of_cohort(scope, study, nobody, "none")


def test_table_one_has_the_textbook_standardised_differences(study, patients):
    found = compare(study, where(study, "waist > 100"), where(study, "age < 60"))
    a, b = patients[patients["waist"] > 100], patients[patients["age"] < 60]
    rows = {row.column.name: row for row in found.rows}
    assert found.shared == len(a.index.intersection(b.index))
    assert rows["bmi"].smd == pytest.approx(
        (a["bmi"].mean() - b["bmi"].mean()) / np.sqrt((a["bmi"].var() + b["bmi"].var()) / 2)
    )
    assert rows["bmi"].sides[0].spread.quartiles == pytest.approx(
        a["bmi"].quantile([0.25, 0.5, 0.75]).tolist()
    )
    p, q = ((side["smoker"] == "yes").mean() for side in (a, b))
    assert rows["smoker"].smd == pytest.approx((p - q) / np.sqrt((p * (1 - p) + q * (1 - q)) / 2))
    first, second = (pd.get_dummies(side["region"], drop_first=True) for side in (a, b))
    gap = (first.mean() - second.mean()).to_numpy()
    covariance = (np.cov(first.T, ddof=0) + np.cov(second.T, ddof=0)) / 2
    assert rows["region"].smd == pytest.approx(np.sqrt(gap @ np.linalg.solve(covariance, gap)))
    assert "phone" not in rows


def test_a_share_names_its_denominator_and_the_blanks(scope):
    frame = pd.DataFrame(
        {"g": [*"aaaaaa", "b"], "smoker": ["yes", "yes", "no", "no", "", "", "no"], "ill": [0, 1] * 3 + [0]}
    )
    study = scope.add_version("s", table_of(frame, outcome="ill"), source="")
    table = table_one(compare(study, where(study, "g = a"), None), ("a", "b"))
    assert table.iloc[-3:, 1:3].to_numpy().tolist() == [
        ["no", "2 (50.0%)"],
        ["yes", "2 (50.0%)"],
        ["Missing", "2"],
    ]
    assert "no overlap" in table["Standardised difference"].tolist()


def test_a_distribution_holds_everyone_and_shows_the_unlabelled(study, patients):
    found = distribution(study, where(study, "sex = F"), None, "bmi")
    width = found.centres[1] - found.centres[0]
    edges = [-np.inf, *(np.array(found.centres[1:]) - width / 2), np.inf]
    for sex, counts, missing in zip("FM", found.counts, found.missing, strict=True):
        side = patients[patients["sex"] == sex]
        outcome = side["ill"].fillna(2)
        assert np.array(counts).tolist() == [
            np.histogram(side["bmi"][outcome == k].dropna(), edges)[0].tolist() for k in range(3)
        ]
        assert missing == side["bmi"].isna().sum()


@given(arrays(float, st.integers(1, 60), elements=st.floats(-1e9, 1e9, width=32) | st.just(np.nan)))
def test_every_known_value_gets_one_of_a_few_bins(values):
    binned = bins(Column(name="v", kind="number", role="predictor", label="v"), pd.Series(values))
    assert (binned.of_row >= 0).tolist() == (~np.isnan(values)).tolist()
    assert len(binned.counts()) == len(binned.labels) <= 42
