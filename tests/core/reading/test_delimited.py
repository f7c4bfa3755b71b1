import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Question, UserError
from core.reading import layout, limits, lines
from tests.support import draft_of, sheet_of, table_of

CLEAN = "id,Größe,town,ill\n1,28.7,Zürich,1\n2,1204.5,Genève,0\n3,,Zürich,\n4,30,Bern,0\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "saved",
    [
        SEMICOLONS,
        SEMICOLONS.replace("1204", "1.204"),
        SEMICOLONS.replace("1204", "1\u202f204"),
        CLEAN.replace("1204.5", '"1,204.5"'),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n2", "\n\n,,,\n  \n2"),
        "Patients, March\n\n" + CLEAN,
        "Patients,,,\n,,,\n" + CLEAN,
        "sep=;\n" + SEMICOLONS,
        "# exported, by, the, records, system\n" + CLEAN,
        CLEAN.replace("ill\n", "ill\n-,cm,-,-\n"),
        CLEAN.replace("ill\n", "ill\n,-,,-\n"),
        CLEAN.replace("ill\n", "ill\n--,-----,----,---\n"),
        CLEAN.replace("3,,Zürich", "3,,Zü\u00adrich\u200b"),
        "Register,exported,today,\n" + CLEAN,
        CLEAN + "Total,1263.2,,1\n",
        CLEAN + "\n(4 rows affected)\n",
        CLEAN + "Exported by the records system,,,\n",
        CLEAN.replace("\n3", "\nid,Größe,town,ill\n3"),
        CLEAN.replace("ill\n", "ill\n,cm,,yes is 1\n").replace("\n,cm,", "\n,cm,place"),
        CLEAN.replace(",Bern", ', "Bern"'),
        CLEAN.replace("28.7", '"28,7"'),
        CLEAN.replace("28.7", "28.7 cm").replace("1204.5", "12.045 m").replace(",30,", ",30cm,"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("3,,Zürich,", "3,NA,ZÜRICH ,?"),
        CLEAN.replace("3,,Zürich", "3,NULL,zürich.\0"),
        CLEAN.replace("28.7", "２８.７"),
        CLEAN.replace(",1\n", ",1.0\n"),
        CLEAN.replace("\n1,", "\n1.0,")
        .replace("\n2,", "\n2.0,")
        .replace("\n3,", "\n3.0,")
        .replace("\n4,", "\n4.0,"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_values(saved):
    frame = table_of(saved, outcome="ill").frame
    assert list(frame) == ["id", "Größe", "town", "ill"]
    assert frame["id"].tolist() == ["1", "2", "3", "4"]
    assert frame["Größe"].fillna(-1).tolist() == [28.7, 1204.5, -1, 30]
    assert frame["town"].tolist() == ["Zürich", "Genève", "Zürich", "Bern"]
    assert frame["ill"].cat.codes.tolist() == [1, 0, -1, 0]


def test_curled_punctuation_makes_no_second_value():
    said = ["Won't say", "Won’t say", "Won't say", "Ex-smoker", "Ex–smoker", "Ex-smoker"]
    frame = table_of(pd.DataFrame({"said": said, "ill": [0, 1] * 3}), outcome="ill").frame
    assert frame["said"].tolist() == ["Won't say"] * 3 + ["Ex-smoker"] * 3


def test_two_columns_of_one_name_both_stay():
    frame = table_of("bp,bp,ill\n120,80,1\n130,85,0\n", outcome="ill").frame
    assert (frame["bp"].tolist(), frame["bp (2)"].tolist()) == ([120, 130], [80, 85])


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "is empty"),
        ("a note\nto self\n", "holds no table"),
        ("id,age,ill\n", "no rows"),
        ("Title\n" + CLEAN.replace("Bern,", "Bern,CH,"), "Line 6 .* 5 fields, but the header has 4"),
        (CLEAN.replace("Genève,", ""), "Line 3 .* 3 fields"),
        (CLEAN.replace("Genève,0", 'Genève,"0'), "quotation mark on line 3"),
        (CLEAN.replace("Genève", '"Genève'), "quotation mark on line 3"),
        (CLEAN + "5", "Line 6 .* 1 field"),
        (CLEAN.replace(",ill", ""), "line 1 .* 3 names, but the rows have 4"),
        (CLEAN.replace("\n3,", "\nNA,"), "Row 3 .* no 'id'"),
        ("id;dose;ill\n1;1,204;1\n2;3,100;0\n", "whether 1,204 in 'dose'"),
        (CLEAN.replace("\n3,", "\n,"), "Row 3 .* no 'id'"),
        (CLEAN.replace("\n3,", "\n1.23457E+17,"), "lost digits"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(saved, message):
    with pytest.raises(UserError, match=message):
        table_of(saved, outcome="ill")


@pytest.mark.parametrize(("mark", "dose"), [(",", 1.204), (".", 1204)])
def test_the_user_can_settle_the_decimal_mark(mark, dose):
    assert (
        table_of("id;dose;ill\n1;1,204;1\n2;3,100;0\n", outcome="ill", decimal=mark).frame["dose"][0] == dose
    )


def test_limits_are_exact(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", len(CLEAN.encode()))
    monkeypatch.setattr(limits, "MAX_COLUMNS", 4)
    assert len(table_of(CLEAN, outcome="ill")) == 4
    with pytest.raises(UserError, match="over the limit"):
        table_of(CLEAN + "\n", outcome="ill")
    with pytest.raises(UserError, match="5 columns; the limit is 4"):
        table_of("a,b,c,d,e\n1,2,3,4,5\n", outcome="a")


def test_whatever_is_passed_over_is_said():
    saved = "Register\n" + CLEAN.replace("\n3", "\nid,Größe,town,ill\n3") + "Total,1263.2,,1\n"
    assert sheet_of(saved).notes == (
        "Passed over 1 row of title above the table.",
        "Passed over 1 repeat of the header.",
        "Passed over the closing row 'Total', which is not a person.",
    )


def test_a_last_person_with_only_an_id_is_no_footer():
    assert table_of(CLEAN + "AB 12,,,\n", outcome="ill").ids.tolist()[-1] == "AB 12"


def test_faulty_lines_are_left_out_only_when_asked_and_then_named():
    saved = CLEAN.replace("Zürich,1", '"Zü\nrich",1').replace("Genève,", "") + "5,1,a,b,0\n"
    with pytest.raises(Question, match=r"Lines 4, 7 .* have 3 or 5 fields"):
        sheet_of(saved)
    draft = draft_of(saved, outcome="ill", skip_faulty=True)
    assert draft.table().ids.tolist() == ["1", "3", "4"]
    assert "Left out 2 faulty lines. Lines 4, 7" in draft.sheet.notes[0]


def test_a_file_with_no_header_loses_no_person():
    table = table_of("63,M,1\n41,F,0\n57,M,?\n", outcome="Column 3")
    assert table.frame["Column 1"].tolist() == [63, 41, 57]


def test_a_header_that_could_be_a_person_is_asked_about():
    saved = "who,2019,2020\nA,1,0\nB,5,1\n"
    with pytest.raises(Question, match="Which row") as asked:
        sheet_of(saved)
    assert list(asked.value.answers.values()) == [1, 2, 0]
    assert sheet_of(saved, header_row=1).names == ["who", "2019", "2020"]
    assert len(sheet_of(saved, header_row=0)) == 3


def test_row_names_as_r_writes_them_shift_no_column():
    frame = table_of("age,ill\n1,63,1\n2,41,0\n3,57,0\n", outcome="ill").frame
    assert frame["age"].tolist() == [63, 41, 57]


def test_the_encoding_is_settled_by_a_letter_far_into_the_file(monkeypatch):
    monkeypatch.setattr(layout, "BLOCK_BYTES", 256)
    saved = "town,ill\n" + "Bern,0\n" * 500 + "Genève,1\n"
    for encoding in ("cp1252", "utf-8"):
        assert table_of(saved.encode(encoding), outcome="ill").frame["town"].iloc[-1] == "Genève"


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
@pytest.mark.parametrize(("late", "value"), [("7", 7), ("NA", np.nan), ("<5", 5), ("n/a", np.nan)])
def test_long_fractions_keep_every_digit_whatever_turns_up_in_a_later_block(
    monkeypatch, separator, mark, late, value
):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 2**15)
    values = np.random.default_rng(0).normal(50, 9, 4_000)
    frame = pd.DataFrame({"x": values, "ill": np.arange(4_000) % 2})
    saved = frame.to_csv(sep=separator, decimal=mark, index=False) + f"{late}{separator}1\n"
    np.testing.assert_array_equal(table_of(saved, outcome="ill").frame["x"], [*values, value])


WORDS = st.text(st.sampled_from("abcé,;|\"' \t"), min_size=1, max_size=8).map(lambda text: f"w{text}w")


@given(
    st.lists(st.tuples(WORDS, st.integers(-(10**6), 10**6)), min_size=2, max_size=12),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-16", "utf-8-sig"]),
)
def test_what_pandas_writes_comes_back_cell_for_cell(rows, separator, line_end, encoding):
    frame = pd.DataFrame(rows, columns=["word", "x"]).assign(n=range(len(rows)), m=7)
    sheet = sheet_of(frame.to_csv(sep=separator, lineterminator=line_end, index=False).encode(encoding))
    assert {name: field.cells.series().tolist() for name, field in sheet.fields.items()} == frame.astype(
        str
    ).to_dict("list")


def test_ditto_marks_never_merge_two_people():
    saved = 'id,town,x,ill\n1,Leeds,5,0\n2,",6,1\n3,",7,1\n4,York,8,0\n'
    with pytest.raises(Question, match="quotation mark on line 3"):
        sheet_of(saved)
    assert table_of(saved, outcome="ill", quotes="text").frame["x"].tolist() == [5, 6, 7, 8]
    assert len(sheet_of(saved, quotes="pairs")) == 3


def test_ids_that_look_like_fractions_stay_apart():
    ids = [f"{i // 20 + 1}.{i % 20 + 1}" for i in range(900)]
    frame = pd.DataFrame({"member": ids, "x": np.arange(900) % 7, "ill": np.arange(900) % 2})
    assert table_of(frame, outcome="ill", roles=(("member", "id"),)).people().ids.tolist() == ids


def test_commas_in_every_name_and_number_do_not_make_the_separator():
    frame = table_of("Gewicht, kg;Größe, m;ill\n70,5;1,80;0\n81,2;1,75;1\n", outcome="ill").frame
    assert frame["Größe, m"].tolist() == [1.8, 1.75]


def test_a_list_of_codes_does_not_settle_the_decimal_mark():
    with pytest.raises(Question, match=r"whether 1\.020"):
        sheet_of('sg,codes,ill\n1.020,"1,2",0\n1.015,3,1\n1.005,"1,3",1\n')


def test_a_person_with_no_results_is_no_row_of_units_and_an_average_is_no_total():
    saved = "id,a,b,c,ill\nP1,not done,not done,,yes\n" + "".join(f"P{i},{i},5,6,no\n" for i in range(2, 9))
    assert len(sheet_of(saved)) == 8
    assert len(sheet_of("health,x,ill\n" + "good,1,0\npoor,2,1\n" * 5 + "average,7,0\n")) == 11


def test_another_encoding_can_be_given():
    assert (
        table_of("town,ill\nŁódź,1\nBern,0\n".encode("cp1250"), outcome="ill", encoding="cp1250").frame[
            "town"
        ][0]
        == "Łódź"
    )
