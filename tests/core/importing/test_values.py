"""Suspect values, units, constructed columns and outcomes cut from a number."""

import numpy as np
import pandas as pd
import pytest
from dateutil.relativedelta import relativedelta

from core.data.columns import Role
from core.data.exporting import write_table
from core.errors import Question, UserError
from core.importing.conforming import conform
from core.importing.constructing import parse_formula
from core.importing.drafting import Draft
from core.importing.outcome import parse_cuts, with_meaning
from tests.support import draft_of, sheet_of, table_of

RNG = np.random.default_rng(0)
PRESSURES = RNG.normal(125, 15, 400).round()


def frame_of(**columns):
    frame = pd.DataFrame(columns)
    return frame.assign(x=np.arange(len(frame)) % 3, ill=np.arange(len(frame)) % 2)


@pytest.mark.parametrize(
    ("name", "usual", "odd"),
    [
        ("v", PRESSURES, [999, 999, 9999]),
        ("v", PRESSURES, [-1]),
        ("v", PRESSURES, [16_020]),
        ("v", PRESSURES, [0] * 30),
        ("v", PRESSURES, [999] * 600),
        ("systolic_bp", PRESSURES, [12, 310, -120]),
        ("age", RNG.integers(18, 100, 400), [455]),
        ("v", RNG.integers(1, 4, 400), [7, 9]),
    ],
)
def test_suspect_values_are_kept_until_one_step_makes_them_and_no_others_missing(name, usual, odd):
    draft = draft_of(frame_of(**{name: [*usual, *odd]}), outcome="ill")
    assert draft.table().frame[name].tolist() == [*usual, *odd]
    assert "Suspect" in draft.table().schema.column(name).note
    table = Draft(draft.sheet, draft.without_suspects(draft.choices)).table()
    np.testing.assert_array_equal(table.frame[name], [*usual, *[np.nan] * len(odd)])
    assert table.schema.column(name).note.startswith(f"{len(odd)} cell")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", RNG.integers(18, 100, 2_000)),
        ("age", RNG.integers(10_000, 25_000, 2_000)),
        ("v", RNG.lognormal(0, 1.2, 2_000).round(2)),
        ("v", RNG.poisson(2, 2_000)),
        ("v", RNG.integers(-1, 2, 2_000)),
        ("v", RNG.integers(0, 1_200, 2_000)),
        ("v", np.linspace(990, 1_010, 2_000).round(1)),
        ("v", RNG.normal(0, 3, 2_000).round()),
    ],
)
def test_ordinary_columns_raise_no_suspicion(name, values):
    assert draft_of(frame_of(**{name: values}), outcome="ill").columns[name].suspects == ()


@pytest.mark.parametrize(
    "columns",
    [
        {"glucose": ["5.5 mmol/L", "99 mg/dL", "6.1 MMOL/l", "7"]},
        {"glucose": [5.5, 99, 6.1, 7], "Glucose unit": ["mmol/L", "mg/dL", "mmol/l", ""]},
        {"glucose": [5.5, 99, 6.1, 7], "units": ["mmol/L", "mg/dL", "mmol/l", ""]},
    ],
)
def test_two_stated_units_are_never_mixed(columns):
    table = table_of(frame_of(**columns), outcome="ill")
    assert table.frame["glucose"].fillna(-1).tolist() == [5.5, -1, 6.1, -1]
    assert "1 cell with mg/dL read as missing" in table.schema.column("glucose").note
    other = table_of(frame_of(**columns), outcome="ill", columns={"glucose": {"cleaning": {"unit": "mg/dL"}}})
    assert other.frame["glucose"].fillna(-1).tolist() == [-1, 99, -1, -1]
    scored = conform(sheet_of(frame_of(**columns)), other.schema)
    assert (scored.table.frame["glucose"].count(), scored.unseen["glucose"]) == (1, 3)


def test_two_unstated_units_keep_a_column_out_until_one_is_chosen():
    glucose = RNG.lognormal(1.7, 0.2, 400).round(1)
    draft = draft_of(frame_of(glucose=[*glucose[:300], *(18 * glucose[300:]).round()]), outcome="ill")
    assert draft.table().schema.column("glucose").role is Role.IGNORED
    table = Draft(
        draft.sheet, draft.choices.cleaned("glucose", [draft.columns["glucose"].suspects[1].remedy])
    ).table()
    assert table.schema.column("glucose").role is Role.PREDICTOR
    assert table.frame["glucose"].dropna().tolist() == glucose[:300].tolist()


BODIES = frame_of(
    kg=[70, 90, 55, None],
    cm=[175, 180, 0, 160],
    lb=["154.3 lb", "198.4 lb", "121 lb", ""],
    m=[1.75, 1.8, 0, 1.6],
    born=["29/02/60", "01/03/45", "28/02/00", ""],
    seen=["2026-02-28", "2026-03-01", "2026-02-28", "2026-01-01"],
)


def constructed(text, frame=BODIES):
    return table_of(frame, outcome="ill", constructed={"new": parse_formula(text, list(frame))})


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("bmi(kg, cm)", [70 / 1.75**2, 90 / 1.8**2, np.nan, np.nan]),
        ("BMI(lb, m)", [70 / 1.75**2, 90 / 1.8**2, np.nan, np.nan]),
        ("ratio(kg, cm)", [0.4, 0.5, np.nan, np.nan]),
        ("ratio(cm, 100)", [1.75, 1.8, 0, 1.6]),
        ("difference(cm, kg)", [105, 90, -55, np.nan]),
        ("age(born, seen)", [65, 81, 26, np.nan]),
        ("age(born, 2026-02-27)", [65, 80, 25, np.nan]),
        ("difference(seen, born)", [24_106, 29_585, 9_497, np.nan]),
    ],
)
def test_a_constructed_column_is_right_and_is_made_again_for_a_new_file(text, values):
    table = constructed(text)
    np.testing.assert_allclose(table.frame["new"], values, atol=0.01)
    assert table.schema.column("new").role is Role.PREDICTOR
    assert (
        conform(sheet_of(BODIES, day_first=True), table.schema).table.frame["new"].equals(table.frame["new"])
    )


def test_ages_agree_with_dateutil():
    born, seen = (
        pd.Timestamp(start) + pd.to_timedelta(RNG.integers(0, 9_000, 500), "D") for start in ("1950", "2001")
    )
    born = born.where(~((born.month == 2) & (born.day == 29)), born + pd.Timedelta(days=1))
    ages = constructed("age(born, seen)", frame_of(born=born, seen=seen)).frame["new"]
    assert ages.tolist() == [relativedelta(b, a).years for a, b in zip(born, seen, strict=True)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bmi(cm, kg)", "Put the weight first"),
        ("age(kg)", "needs dates"),
        ("ratio(kg, stone)", "must be a column or a number"),
        ("kg / cm", "Cannot read"),
    ],
)
def test_a_formula_that_makes_no_sense_says_why(text, message):
    with pytest.raises(UserError, match=message):
        constructed(text)


FAT = pd.DataFrame({"fat": [3, 10, 10.1, 25, 25.1, None], "x": [1, 5, 2, 7, 3, 3]})


@pytest.mark.parametrize("upward", [False, True])
def test_cut_classes_are_those_of_pandas_and_their_source_never_predicts(upward):
    half = {"half": parse_formula("ratio(fat, 2)", ["fat"])}
    table = table_of(
        FAT,
        outcome="fat",
        cuts=(25, 10),
        cut_upward=upward,
        constructed=half,
        roles=(("fat", Role.PREDICTOR), ("half", Role.PREDICTOR)),
    )
    assert table.classes.tolist() == pd.cut(FAT["fat"], [0, 10, 25, 99], right=not upward).cat.codes.tolist()
    assert table.case.tolist() == (table.classes > 0).tolist()
    assert [column.name for column in table.schema.predictors] == ["x"]
    assert table.people().labelled.tolist() == [True] * 5 + [False]


def test_a_median_cut_and_a_choice_of_classes():
    table = table_of(FAT, outcome="fat", cuts=("median",), positive=("a",))
    assert table.schema.outcome.positive == ("A (up to 10.1)",)
    assert table.case.tolist() == [True, True, True, False, False, False]


def test_a_bound_at_a_cut_falls_on_its_own_side_and_one_astride_a_cut_is_not_known():
    frame = pd.DataFrame({"egfr": [">60", "60", "<15", "95", "<70"], "x": [1, 5, 2, 7, 3]})
    assert table_of(frame, outcome="egfr", cuts=(60,)).classes.tolist() == [1, 0, 0, 1, -1]


def test_a_number_as_the_outcome_needs_cuts_that_leave_no_class_empty():
    with pytest.raises(Question, match="Cut it into classes"):
        table_of(frame_of(v=PRESSURES), outcome="v")
    with pytest.raises(UserError, match=r"Nobody is in class C \(over 99\)"):
        table_of(FAT, outcome="fat", cuts=(10, 99))


def test_each_value_of_an_outcome_can_be_given_its_meaning():
    draft = draft_of(pd.DataFrame({"y": [1, 2, 9, 2], "x": [1, 5, 2, 7]}), outcome="y")
    seen = []
    for value, meaning in (("1", "case"), ("9", "unknown"), ("2", "case"), ("2", "other"), ("9", "case")):
        draft = Draft(
            draft.sheet,
            with_meaning(draft.choices, draft.columns["y"].column, draft.positive, value, meaning),
        )
        seen.append(np.where(draft.table().labelled, draft.table().case, -1).tolist())
    assert seen == [[1, 0, 0, 0], [1, 0, -1, 0], [0, 1, -1, 1], [1, 0, -1, 0], [1, 0, 1, 0]]


def test_a_cut_with_a_decimal_comma_is_never_two_cuts():
    assert parse_cuts("10, 25", bare_commas=False) == parse_cuts("10,25", bare_commas=True) == [10, 25]
    for text, bare in (("5,7", False), ("6,5", True)):
        with pytest.raises(UserError, match=r"\d\.\d"):
            parse_cuts(text, bare_commas=bare)


def test_numbers_with_their_trimmings_and_paired_pressures_are_read():
    frame = frame_of(
        cost=["$1,323.63", "$5", "1e308"],
        k=["7.4 H", "4.1", "2.9 L"],
        age=["90+", "45", "60"],
        BP=["120/80", "", "95 / 60"],
    )
    table = table_of(frame, outcome="ill").frame.fillna({"cost": -1, "BP systolic": -1, "BP diastolic": -1})
    assert table.iloc[:, :5].to_numpy().T.tolist() == [
        [1323.63, 5, -1],
        [7.4, 4.1, 2.9],
        [90, 45, 60],
        [120, -1, 95],
        [80, -1, 60],
    ]


def test_an_export_reads_back_as_it_was_stored(tmp_path):
    table = table_of(
        frame_of(wt=[70, 152, 80], wt_unit=["kg", "lb", "kg"], rh=["+ve", "-ve", "=1+1"]), outcome="ill"
    )
    assert table.frame["wt"].tolist() == pytest.approx([70, 68.946, 80], abs=0.001)
    write_table(table.frame, tmp_path / "out.csv")
    assert table_of(tmp_path / "out.csv", outcome="ill").frame.equals(table.frame)
