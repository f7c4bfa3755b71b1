import pandas as pd
import pytest

from core.data import reading
from core.data.choices import Choices
from core.data.importing import build_table
from core.data.reading import read_sheet
from core.errors import UserError
from tests.support import table_of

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


def test_parquet_keeps_long_ids_float32_values_and_the_order_of_a_category(tmp_path):
    pd.DataFrame(
        {
            "id": [123456789012345678, 123456789012345679],
            "hba1c": pd.Series([6.4, 5.1], dtype="float32"),
            "stage": pd.Categorical(["late", "early"], ["late", "early"], ordered=True),
            "ill": [True, False],
        }
    ).to_parquet(tmp_path / "t.parquet")
    table = build_table(read_sheet(tmp_path / "t.parquet"), Choices(outcome="ill"))
    assert table.ids.tolist() == ["123456789012345678", "123456789012345679"]
    assert table.frame["hba1c"].tolist() == [6.4, 5.1]
    assert (table.schema.column("stage").levels, table.schema.column("stage").ordered) == (
        ("late", "early"),
        True,
    )
    assert table.case.tolist() == [True, False]


def test_parquet_keeps_local_days_durations_lists_and_an_index_of_ids(tmp_path):
    pd.DataFrame(
        {
            "seen": pd.date_range("2024-03-01 08:00", periods=2, tz="Australia/Sydney"),
            "stay": pd.to_timedelta([8, 1.5], unit="D"),
            "codes": [["E11", "I10"], None],
            "ill": [1, 0],
        },
        index=pd.RangeIndex(100, 104, 2, name="id"),
    ).to_parquet(tmp_path / "t.parquet")
    frame = build_table(read_sheet(tmp_path / "t.parquet"), Choices(outcome="ill")).frame
    assert frame.iloc[0].tolist() == ["100", pd.Timestamp("2024-03-01 08:00"), 8, "['E11', 'I10']", "1"]


def test_two_columns_of_one_name_both_stay():
    frame = table_of("bp,bp,ill\n120,80,1\n130,85,0\n", outcome="ill").frame
    assert (frame["bp"].tolist(), frame["bp (2)"].tolist()) == ([120, 130], [80, 85])


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "holds no table"),
        ("id,age,ill\n", "no rows"),
        ("Title\n" + CLEAN.replace("Bern,", "Bern,CH,"), "Line 6 .* 5 fields, but the header has 4"),
        (CLEAN.replace("Genève,", ""), "Line 3 .* 3 fields"),
        (CLEAN + "Total,1263.2,,1\n", "headed 'Total'"),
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
    monkeypatch.setattr(reading, "MAX_BYTES", len(CLEAN.encode()))
    monkeypatch.setattr(reading, "MAX_COLUMNS", 4)
    assert len(table_of(CLEAN, outcome="ill")) == 4
    with pytest.raises(UserError, match="over the limit"):
        table_of(CLEAN + "\n", outcome="ill")
    with pytest.raises(UserError, match="5 columns; the limit is 4"):
        table_of("a,b,c,d,e\n1,2,3,4,5\n", outcome="a")


@pytest.mark.parametrize(
    ("name", "message"), [("t.parquet", "Cannot read 't.parquet'"), ("t.xlsx", "CSV or Parquet")]
)
def test_a_file_of_another_format_is_refused(tmp_path, name, message):
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(UserError, match=message):
        read_sheet(tmp_path / name)
