"""Public tables as they were published, against the counts that their sources give."""

import pytest

from core.data.columns import Kind, Role
from core.errors import Question
from core.importing.choices import Choices
from core.importing.drafting import Draft
from core.importing.joining import join
from tests.support import draft_of, sheet_of


@pytest.fixture
def raw(reference):
    return lambda pattern: next((reference / "raw").glob(pattern))


@pytest.mark.parametrize(
    ("pattern", "options", "rows", "cases", "predictors"),
    [
        ("thoracic_surgery/*", {"outcome": "Risk1Yr"}, 470, 70, 15),
        ("heart_statlog/*", {"outcome": "class"}, 270, 120, 13),
        ("thyroid_sick/*", {"outcome": "Class", "positive": ["sick"]}, 3_772, 231, 27),
        ("ckd/*", {"outcome": "class", "positive": ["ckd"], "skip_faulty": True}, 397, 248, 24),
        ("heart_cleveland/*", {"outcome": "Column 14", "cuts": [0]}, 303, 139, 13),
        ("ilpd/*", {"outcome": "Selector", "positive": ["1"]}, 583, 416, 10),
        ("cardio_70k/*", {"outcome": "cardio"}, 70_000, 34_979, 11),
        ("support2/*", {"outcome": "hospdead"}, 9_105, 2_360, 44),
        ("physionet2012/Outcomes*", {"outcome": "In-hospital_death"}, 4_000, 554, 3),
    ],
)
def test_a_table_loads_with_its_counts(raw, pattern, options, rows, cases, predictors):
    table = draft_of(raw(pattern), **options).table()
    assert (len(table), table.labelled.sum(), table.case.sum()) == (rows, rows, cases)
    assert len(table.schema.predictors) == predictors


def test_the_kidney_table_names_its_three_faulty_lines(raw):
    with pytest.raises(Question, match=r"Lines 215, 218, 515 .* have 26 fields, but the header has 25"):
        sheet_of(raw("ckd/*"))


def test_the_readmissions_have_their_patients_and_none_is_a_category(raw):
    draft = draft_of(
        raw("diabetes_130/*"), sheet=["diabetic_data.csv"], outcome="readmitted", positive=["<30"]
    )
    count, schema = draft.headcount, draft.table().schema
    assert (count.rows, count.people, count.case_rows) == (101_766, 71_518, 11_357)
    assert "None" in schema.column("A1Cresult").levels
    assert (schema.column("diag_1").kind, schema.column("age").ordered) == (Kind.CATEGORY, True)
    assert schema.column("encounter_id").role is Role.IGNORED


def test_a_column_that_is_only_filled_in_more_often_for_cases_is_kept(reference):
    draft = draft_of(reference / "hotspot" / "heart.h.arff", outcome="num", positive=[">50_1"])
    assert draft.columns["slope"].column.role is Role.PREDICTOR


def test_impossible_values_and_leaks_are_found(raw):
    assert "455" in draft_of(raw("thyroid_sick/*")).columns["age"].suspects[0].text
    pressures = draft_of(raw("cardio_70k/*")).columns["sbp"].suspects
    assert ["-150" in pressures[0].text, "16,020" in pressures[1].text] == [True, True]
    support = draft_of(raw("support2/*"), outcome="hospdead").columns
    assert support["age"].values[0] == 62.84998
    assert [support[name].column.role for name in ("death", "d.time")] == [Role.IGNORED] * 2
    assert support["sfdm2"].caution


def test_the_survey_joins_on_its_sequence_number_with_true_zeros_and_its_codes_shown(raw):
    sheet = sheet_of(raw("nhanes*/DEMO_J*"))
    for part in ("DIQ", "BPX"):
        sheet = join(sheet, "SEQN", sheet_of(raw(f"nhanes*/{part}_J*")), part, None)
    draft = Draft(sheet, Choices(outcome="DIQ010", positive=["1"]))
    table = Draft(sheet, draft.without_suspects(draft.choices)).table()
    assert (len(table), table.case.sum(), table.labelled.sum()) == (9_254, 893, 8_893)
    assert draft.columns["BPXDI1"].values.min() == 0
    assert table.schema.column("RIDAGEYR").label == "Age in years at screening"
