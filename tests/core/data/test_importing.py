import numpy as np
import pandas as pd
import pytest

from core.data.columns import Kind, Role
from core.errors import UserError
from tests.support import table_of


def with_outcome(**columns):
    frame = pd.DataFrame(columns)
    return frame.assign(x=np.arange(len(frame)) % 3, ill=np.arange(len(frame)) % 2)


def test_roles_are_inferred_so_that_nothing_personal_predicts(patients):
    frame = patients.assign(
        note=[f"seen on visit {i}" for i in range(len(patients))],
        visit_id=np.random.default_rng(0).permutation(len(patients)),
        row=range(len(patients)),
        seen="2026-01-31",
        country="UK",
        empty=None,
    )
    schema = table_of(frame, outcome="ill").schema
    assert [c.name for c in schema.predictors] == [
        "practice",
        "age",
        "sex",
        "bmi",
        "waist",
        "smoker",
        "region",
    ]
    assert (schema.name_of(Role.ID), schema.name_of(Role.CONTACT)) == ("id", "phone")
    assert all(column.note for column in schema.having(Role.IGNORED))


def test_ids_that_differ_only_in_leading_zeros_are_different_people():
    table = table_of(with_outcome(id=["00123", "123", "123456789012345678"]), outcome="ill")
    assert table.people().ids.tolist() == ["00123", "123", "123456789012345678"]


def test_na_is_a_category_among_words_and_missing_among_numbers():
    frame = table_of(
        with_outcome(region=["NA", "EU", "None", "?"], k=["NA", "4.1", ".", "3"]), outcome="ill"
    ).frame
    assert frame["region"].cat.codes.tolist() == [1, 0, 2, -1]
    assert frame["k"].fillna(-1).tolist() == [-1, 4.1, -1, 3]


def test_bounded_and_stray_values_are_counted_not_dropped_in_silence():
    table = table_of(
        with_outcome(egfr=["<5", ">90", "haemolysed", *map(str, range(30, 60, 2))]), outcome="ill"
    )
    assert table.frame["egfr"].fillna(-1).tolist()[:4] == [5, 90, -1, 30]
    assert "1 cell read as missing: 'haemolysed'. 2 bounded values" in table.schema.column("egfr").note


def test_activity_keeps_its_order_and_any_other_order_can_be_given():
    frame = with_outcome(
        activity=["Light", "vigorous", "sedentary", "moderate"], stage=["X", "II", "IV", "II"]
    )
    table = table_of(frame, outcome="ill", orders=(("stage", ("ii", "iv", "x")),))
    assert table.matrix()[:, :2].tolist() == [[2, 2], [0, 0], [3, 1], [1, 0]]
    assert table.schema.column("activity").ordered


@pytest.mark.parametrize(
    ("values", "positive", "cases", "labelled"),
    [
        (["0", "1", "", "1"], (), [0, 1, 0, 1], [1, 1, 0, 1]),
        (["Yes", "no ", "NA", "YES"], (), [1, 0, 0, 1], [1, 1, 0, 1]),
        (["Yes", "Refused", "Don't know", "No"], (), [1, 0, 0, 0], [1, 0, 0, 1]),
        (["1", "2", "2", "1"], ("2",), [0, 1, 1, 0], [1, 1, 1, 1]),
        (["<30", ">30", "NO", "<30"], ("<30",), [1, 0, 0, 1], [1, 1, 1, 1]),
        (["A", "B", "C", ""], ("b", "C"), [0, 1, 1, 0], [1, 1, 1, 0]),
    ],
)
def test_outcomes_are_class_coded_and_blank_is_never_negative(values, positive, cases, labelled):
    table = table_of(pd.DataFrame({"x": [1, 5, 2, 7], "y": values}), outcome="y", positive=positive)
    assert (table.case.tolist(), table.labelled.tolist()) == (cases, labelled)
    assert len(table.schema.outcome_column.levels) == len(
        {v.strip().lower() for v, known in zip(values, labelled, strict=True) if known}
    )


@pytest.mark.parametrize(
    ("values", "choices", "message"),
    [
        ([1, 2, 1], {}, "which value of 'y' is a case: '1', '2'"),
        (["sick", "well", "sick"], {"positive": ("ill",)}, "no value 'ill'"),
        ([1, 1, None], {}, "holds only '1'"),
        ([0, 1, 0], {"positive": ("0", "1")}, "Every value"),
        ([0, 1, 0], {"roles": (("x", Role.IGNORED),)}, "No column is left"),
        ([0, 1, 0], {"roles": (("y", Role.ID),)}, "two roles"),
        ([0, 1, 0], {"eligibility": ("x > 99",)}, "Nobody is eligible"),
    ],
)
def test_choices_that_make_no_study_are_refused(values, choices, message):
    with pytest.raises(UserError, match=message):
        table_of(pd.DataFrame({"x": [1, 5, 2], "y": values}), outcome="y", **choices)


def test_the_callable_are_the_unlabelled_or_else_the_undiagnosed():
    some_unknown = pd.DataFrame({"x": [1, 5, 2], "y": ["1", "0", ""]})
    assert table_of(some_unknown, outcome="y").callable.tolist() == [False, False, True]
    assert table_of(some_unknown, outcome="y", negatives_callable=True).callable.tolist() == [
        False,
        True,
        True,
    ]
    assert table_of(some_unknown[:2], outcome="y").callable.tolist() == [False, True]


@pytest.mark.parametrize(
    "dates",
    [
        ["2026-03-14", "2026-01-02", "", "2026-02-01"],
        ["14/03/2026", "02/01/2026", "", "01/02/2026"],
        ["3/14/2026", "1/2/2026", "NA", "2/1/2026"],
        ["2026-03-14T08:00+11:00", "2026-01-02T08:00:00Z", "", "2026-02-01 00:00:00+11"],
        ["14 Mar 2026", "2 Jan 2026", "", "1 Feb 2026"],
    ],
)
def test_the_latest_row_by_index_date_speaks_for_a_person(dates):
    frame = with_outcome(id=["a", "a", "a", "b"], seen=dates)
    table = table_of(frame, outcome="ill", roles=(("seen", Role.INDEX_DATE),))
    assert table.people().positions.tolist() == [0, 3]
    assert table.frame["seen"][3] == pd.Timestamp("2026-02-01")
    assert table_of(frame.drop(columns="seen"), outcome="ill").people().positions.tolist() == [2, 3]


def test_a_date_that_reads_two_ways_is_never_guessed():
    frame = with_outcome(seen=["03/04/2026", "05/06/2026"])
    with pytest.raises(UserError, match="03/04/2026 has the day or the month first"):
        table_of(frame, outcome="ill", roles=(("seen", Role.INDEX_DATE),))
    assert table_of(frame, outcome="ill").schema.column("seen").kind is Kind.TEXT


def test_only_a_near_certain_giveaway_is_left_out_and_it_can_be_put_back():
    rng = np.random.default_rng(0)
    hba1c = rng.normal(5.8, 0.7, 3_000).round(1)
    strong = rng.normal(size=3_000)
    ill = (hba1c >= 6.5) | (rng.random(3_000) < 0.06)
    frame = pd.DataFrame(
        {
            "hba1c": hba1c,
            "cause": np.where(ill & (rng.random(3_000) < 0.5), rng.choice(["a", "b"], 3_000), ""),
            "copy": np.where(ill, "sick", "well"),
            "strong": strong + 3.5 * ill,
            "often": np.where(rng.random(3_000) < np.where(ill, 0.8, 0.1), strong, np.nan),
            "ill": ill,
        }
    )
    assert [c.name for c in table_of(frame, outcome="ill").schema.predictors] == ["strong", "often"]
    kept = table_of(frame, outcome="ill", roles=(("hba1c", Role.PREDICTOR),))
    assert kept.schema.column("hba1c").role is Role.PREDICTOR


def test_the_one_date_that_differs_between_a_persons_rows_orders_them():
    frame = with_outcome(
        PatientKey=[7, 7, 8], born="1960-05-20", seen=["2026-03-01", "2024-03-01", "2025-03-01"]
    )
    assert table_of(frame, outcome="ill").people().positions.tolist() == [0, 2]
    assert table_of(frame.assign(left=frame["seen"]), outcome="ill").schema.name_of(Role.INDEX_DATE) == "seen"
    with pytest.raises(UserError, match="which orders them: 'seen', 'left'"):
        table_of(frame.assign(left=frame["seen"].sort_values().array), outcome="ill")


@pytest.mark.parametrize("negatives_callable", [True, False])
def test_someone_who_was_a_case_at_an_earlier_visit_is_never_callable(negatives_callable):
    frame = pd.DataFrame({"id": list("aabb"), "x": [1, 5, 2, 7], "y": ["1", "", "0", ""]})
    people = table_of(frame, outcome="y", negatives_callable=negatives_callable).people()
    assert people.callable.tolist() == [False, True]
