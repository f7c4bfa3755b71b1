import numpy as np
import pandas as pd
import pytest

from core.data.columns import Cleaning, Kind, Role
from core.errors import Question, UserError
from core.importing.advice import size_advice
from core.importing.drafting import Draft
from tests.support import draft_of, simulated_patients, table_of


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
        "age",
        "sex",
        "bmi",
        "waist",
        "smoker",
        "region",
    ]
    assert [schema.name_of(role) for role in (Role.ID, Role.CONTACT, Role.PRACTICE)] == [
        "id",
        "phone",
        "practice",
    ]
    assert [column.name for column in schema.columns if column.group] == ["sex"]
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


def test_each_mark_for_missing_is_missing_and_each_spelling_of_yes_is_one_value():
    table = table_of(
        with_outcome(
            k=["NA", "?", "NULL", ".", "", "4.1", "3"], smoker=["Yes", "yes ", "YES", "Yes", "No", "no", "No"]
        ),
        outcome="ill",
    )
    assert table.frame["k"].fillna(-1).tolist() == [-1] * 5 + [4.1, 3]
    assert table.frame["smoker"].tolist() == ["Yes"] * 4 + ["No"] * 3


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
    table = table_of(frame, outcome="ill", columns={"stage": {"order": ("ii", "iv", "x")}})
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
        (["sick", "well", "sick"], {}, "which value of 'y' is a case: 'sick', 'well'"),
        (["sick", "well", "sick"], {"positive": ("ill",)}, "no value 'ill'"),
        ([1, 1, None], {}, "holds only '1'"),
        ([0, 1, 0], {"positive": ("0", "1")}, "Every value"),
        ([0, 1, 0], {"roles": (("x", Role.IGNORED),)}, "No column is left"),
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
        ["14.03.26", "2.1.26", "", "1.2.26"],
        ["14MAR2026", "02JAN2026", "", "01FEB2026"],
        ["14MAR2026:08:00:00", "02JAN2026:00:00:00", "", "01FEB2026:00:00:00"],
        ["20260314", "20260102", "", "20260201"],
        ["46095", "46024", "", "46054"],
        ["14 Mar 2026", "2 Jan 2026", "", "1 Feb 2026"],
    ],
)
def test_the_latest_row_by_index_date_speaks_for_a_person(dates):
    frame = with_outcome(id=["a", "a", "a", "b"], seen=dates)
    table = table_of(frame, outcome="ill", roles=(("seen", Role.INDEX_DATE),))
    assert table.people().positions.tolist() == [0, 3]
    assert table.frame["seen"][3] == pd.Timestamp("2026-02-01")
    assert table_of(frame.drop(columns="seen"), outcome="ill").people().positions.tolist() == [2, 3]
    first = table_of(frame, outcome="ill", roles=(("seen", Role.INDEX_DATE),), first_rows=True)
    assert first.people().positions.tolist() == [1, 3]


def test_times_of_day_are_kept_however_they_are_written():
    written = ["3/14/2026 12:05 AM", "3/14/2026 1:05:09 pm", "3/15/2026", "2026-03-14T23:59:59.5+01:00", "NA"]
    moments = [
        "2026-03-14 00:05:00",
        "2026-03-14 13:05:09",
        "2026-03-15 00:00:00",
        "2026-03-14 23:59:59",
        "NaT",
    ]
    assert list(map(str, table_of(with_outcome(seen=written), outcome="ill").frame["seen"])) == moments


def test_a_date_that_reads_two_ways_is_never_guessed():
    frame = with_outcome(seen=["03/04/2026", "05/06/2026"])
    with pytest.raises(UserError, match="03/04/2026 has the day or the month first"):
        table_of(frame, outcome="ill", roles=(("seen", Role.INDEX_DATE),))
    assert table_of(frame, outcome="ill").schema.column("seen").kind is Kind.TEXT
    for day_first, first in ((True, "2026-04-03"), (False, "2026-03-04")):
        assert table_of(frame, outcome="ill", day_first=day_first).frame["seen"][0] == pd.Timestamp(first)
    proven = frame.assign(born=["25/12/1950", "01/02/1960"])
    assert table_of(proven, outcome="ill").frame["seen"][0] == pd.Timestamp("2026-04-03")
    with pytest.raises(Question, match="day or the month"):
        table_of(frame.assign(id=7), outcome="ill")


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
    with pytest.raises(UserError, match="Which date orders them: 'seen', 'left'"):
        table_of(frame.assign(left=frame["seen"].sort_values().array), outcome="ill")


@pytest.mark.parametrize("negatives_callable", [True, False])
def test_someone_who_was_a_case_at_an_earlier_visit_is_never_callable(negatives_callable):
    frame = pd.DataFrame({"id": list("aabb"), "x": [1, 5, 2, 7], "y": ["1", "", "0", ""]})
    people = table_of(frame, outcome="y", negatives_callable=negatives_callable).people()
    assert people.callable.tolist() == [False, True]


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("contact1", lambda i: f"+44 7700 9{i:05d}"),
        ("x9", lambda i: f"{7_700_900_000 + 7 * i}"),
        ("x9", lambda i: f"p{i % 90}@example.org"),
        ("FirstName", lambda i: f"Name{i % 60}"),
        ("comment", lambda i: f"word{i % 30}"),
        ("x9", lambda i: f"came in today and asked about {i % 70}"),
        ("EncounterID", lambda i: 7 * i),
        ("hospital_no", lambda i: 1_009 * i),
        ("x9", lambda i: i * 7 % 307),
        ("Telefon", lambda i: 7_700_900_001 + i // 2),
        ("patient_first_name", lambda i: f"Name{i % 30}"),
        ("x9", lambda i: f"spoke to her daughter on day {i}" if i < 9 else ""),
    ],
)
def test_ids_names_phone_numbers_and_free_text_never_predict(name, spell):
    frame = with_outcome(id=range(300), **{name: [spell(i) for i in range(300)]})
    assert [column.name for column in table_of(frame, outcome="ill").schema.predictors] == ["x"]
    with pytest.raises(UserError, match="cannot be a predictor"):
        table_of(frame, outcome="ill", roles=((name, Role.PREDICTOR),))


def test_measurements_that_only_resemble_those_still_predict():
    rng = np.random.default_rng(0)
    frame = with_outcome(
        long=rng.random(300),
        charges=rng.integers(1_000, 9_000_000, 300),
        mobile=rng.choice(["independent", "bedbound"], 300),
        platelet_number=rng.integers(150, 450, 300),
        cost_to_date=rng.integers(30_000, 60_000, 300),
    )
    assert len(table_of(frame, outcome="ill").schema.predictors) == 6


def test_a_group_may_predict_and_a_score_never_does(patients):
    columns = {"region": {"group": True}, "sex": {"role": "group"}, "waist": {"role": "score"}}
    schema = table_of(patients, outcome="ill", columns=columns).schema
    assert [(c.name, c.role) for c in schema.columns if c.group] == [
        ("sex", "group"),
        ("region", "predictor"),
    ]
    assert [c.name for c in schema.predictors] == ["age", "bmi", "smoker", "region"]


def test_codes_and_bands_are_categories_and_700_codes_are_kept():
    frame = with_outcome(
        ward_id=[3, 10, 7] * 700,
        band=["80+", "<40", "40-79"] * 700,
        icd=[f"V{i}" if i < 9 else f"{100 + i}" for i in range(700)] * 3,
    )
    schema = table_of(frame, outcome="ill").schema
    assert schema.column("ward_id").levels == ("3", "7", "10")
    assert (schema.column("band").levels, schema.column("band").ordered) == (("<40", "40-79", "80+"), True)
    assert (schema.column("icd").role, len(schema.column("icd").levels)) == (Role.PREDICTOR, 700)
    assert "pooled" in schema.column("icd").note


def test_a_column_recorded_after_the_outcome_is_left_out_where_its_name_and_values_agree():
    rng = np.random.default_rng(0)
    ill = rng.random(2_000) < 0.25
    frame = pd.DataFrame({"survival": rng.normal(9 - 2 * ill), "marker": rng.normal(9 - 2 * ill), "ill": ill})
    assert [c.name for c in table_of(frame, outcome="ill").schema.predictors] == ["marker"]


def test_one_bad_choice_hides_no_other_column(patients):
    draft = draft_of(
        patients, outcome="ill", roles=(("region", Role.INDEX_DATE),), eligibility=("height > 2",)
    )
    assert len(draft.problems) == 2
    assert draft.columns["age"].values.tolist() == patients["age"].tolist()
    with pytest.raises(UserError, match="not a date"):
        draft.table()


@pytest.mark.parametrize(
    ("cases", "advice"), [(3, "3 cases among 131 people"), (15, "enough for about 1 predictor,"), (20, "")]
)
def test_too_few_cases_for_the_predictors_is_said(cases, advice):
    frame = pd.DataFrame({"a": np.arange(131) % 7, "b": np.arange(131) % 5, "y": np.arange(131) < cases})
    draft = draft_of(frame, outcome="y")
    said = size_advice(draft.table().schema, draft.headcount)
    assert advice in said
    assert bool(said) == bool(advice)


def test_an_edit_gives_what_a_fresh_draft_would(patients):
    draft = draft_of(patients, outcome="ill")
    for change in (
        lambda c: c.with_column("age", kind="category"),
        lambda c: c.cleaned("bmi", [Cleaning(high=30)]),
        lambda c: c.with_outcome("waist").but(cuts=[95]),
        lambda c: c.but(eligibility=["sex = F"]),
        lambda c: c.restored("bmi").with_column("region", order=["NA", "EU", "Asia"]),
        lambda c: c.with_outcome("smoker"),
    ):
        draft = Draft(draft.sheet, change(draft.choices), draft.memo)
        fresh = Draft(draft.sheet, draft.choices).table()
        assert draft.table().schema == fresh.schema
        assert draft.table().frame.equals(fresh.frame)


def test_a_column_that_no_case_has_is_a_leak_and_so_is_a_copy_in_a_small_study():
    ill = np.arange(200) < 19
    frame = pd.DataFrame({"x": np.arange(200) % 7, "copy": ill * 1, "ill": ill})
    assert [c.name for c in table_of(frame, outcome="ill").schema.predictors] == ["x"]
    ill = np.arange(900) < 90
    frame = pd.DataFrame(
        {"x": np.arange(900) % 7, "asked": np.where(ill, np.nan, np.arange(900) % 3), "ill": ill}
    )
    assert [c.name for c in table_of(frame, outcome="ill").schema.predictors] == ["x"]


def test_a_dash_beside_a_plus_is_a_negative_result():
    table = table_of(pd.DataFrame({"dipstick": ["-", "++", "+", ""], "y": ["+", "-", "-", "?"]}), outcome="y")
    assert table.frame["dipstick"].tolist()[:3] == ["-", "++", "+"]
    assert (table.case.tolist(), table.labelled.sum()) == ([True, False, False, False], 3)


def test_a_two_digit_year_that_may_come_first_is_not_taken_for_a_day():
    frame = with_outcome(seen=["24-01-15", "24-03-02", "25-07-30"])
    with pytest.raises(UserError, match="may have its year first"):
        table_of(frame, outcome="ill", roles=(("seen", Role.INDEX_DATE),))


@pytest.mark.parametrize(
    ("copies", "dropped", "told"), [(2, ["id"], True), (1, ["id"], False), (2, [], False)]
)
def test_rows_that_repeat_without_an_id_are_pointed_out(copies, dropped, told):
    frame = pd.concat([simulated_patients(600).drop(columns=["phone", *dropped])] * copies)
    draft = draft_of(frame, outcome="ill")
    assert ("About 50% of the rows repeat" in size_advice(draft.table().schema, draft.headcount)) == told
