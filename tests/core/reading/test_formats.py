"""Every format gives the study that the plain CSV file gives."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from core.data.columns import Kind
from core.errors import Question, UserError
from core.reading import limits
from tests.support import draft_of, sheet_of, simulated_patients, table_of, write_workbook

PATIENTS = (
    simulated_patients(120)
    .astype({"ill": float})
    .assign(drinks=np.arange(120) % 4 * 1.0, seen=pd.date_range("2025-01-01", periods=120).date)
)


def write_arff(frame, path):
    kinds = {"id": "string", "phone": "string", "seen": "date 'yyyy-MM-dd'"}
    header = [
        f"@ATTRIBUTE '{name}' "
        + kinds.get(
            name, "numeric" if cells.dtype.kind in "if" else "{" + ", ".join(map(str, cells.unique())) + "}"
        )
        for name, cells in frame.items()
    ]
    rows = frame.to_csv(index=False, header=False, na_rep="?").replace(",North", ", 'North'").splitlines()
    path.write_text(
        "\n".join(["% simulated", "@relation p", *header, "@data", "% a remark", f"%{rows[0]}", *rows])
    )


def write_zip(frame, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/../p.csv", frame.to_csv(index=False))
        archive.writestr("README.txt", "About the export")
        archive.writestr("__MACOSX/._p.csv", "\0")


def write_ods(frame, path):
    def cell(value):
        if isinstance(value, int | float) and value == value:
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = "" if pd.isna(value) else value
        return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'

    rows = (
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>"
        for row in [list(frame), *frame.to_numpy()]
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{"".join(rows)}</table:table>')


WRITERS = {
    "p.ods": write_ods,
    "p.zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "p.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "p.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "p.zip": write_zip,
    "P.XLSX": lambda frame, path: write_workbook(path, {"Cover": "Register", "Data": frame}, title="March"),
    "p.parquet": lambda frame, path: frame.to_parquet(path),
    "p.sav": pyreadstat.write_sav,
    "p.dta": pyreadstat.write_dta,
    "p.xpt": pyreadstat.write_xport,
    "p.arff": write_arff,
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_format_gives_the_same_table(tmp_path, name):
    WRITERS[name](PATIENTS, tmp_path / name)
    ours, plain = table_of(tmp_path / name, outcome="ill"), table_of(PATIENTS, outcome="ill")
    pd.testing.assert_frame_equal(ours.frame, plain.frame, check_exact=True)
    assert ours.schema == plain.schema
    assert ours.frame["drinks"].tolist()[:2] == [0, 1]
    assert ours.frame["bmi"].equals(PATIENTS["bmi"])
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in ("p.tsv", "p.arff", "p.xpt")])
def test_a_damaged_file_gets_a_message(tmp_path, name):
    WRITERS[name](PATIENTS, tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:4] + b"id,x\n1,2\n"):
        (tmp_path / name).write_bytes(damaged)
        with pytest.raises(UserError, match=f"Cannot read '{name}'"):
            sheet_of(tmp_path / name)


def test_a_file_of_another_kind_is_refused_by_name(tmp_path):
    (tmp_path / "p.pdf").write_text("x")
    with pytest.raises(UserError, match=r"Cannot read \.pdf files"):
        sheet_of(tmp_path / "p.pdf")


def test_a_choice_of_tables_is_a_question_that_names_them(tmp_path):
    write_workbook(tmp_path / "p.xlsx", {"2024": PATIENTS[:50], "2025": PATIENTS})
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.write(tmp_path / "p.xlsx", "p.xlsx")
        archive.writestr("codes.csv", "a,b\n1,2\n")
    with pytest.raises(Question, match=r"'p\.xlsx', 'codes\.csv'"):
        sheet_of(tmp_path / "p.zip")
    with pytest.raises(Question, match="'2024', '2025'"):
        sheet_of(tmp_path / "p.zip", sheet=("p.xlsx",))
    assert len(sheet_of(tmp_path / "p.zip", sheet=("p.xlsx", "2025"))) == 120


def test_a_sheet_that_was_asked_for_is_never_swapped_for_another(tmp_path):
    write_workbook(tmp_path / "p.xlsx", {"2024": PATIENTS})
    with pytest.raises(UserError, match="no table '2025'"):
        sheet_of(tmp_path / "p.xlsx", sheet=("2025",))


def test_a_workbooks_typed_cells_mix_with_text(tmp_path):
    frame = pd.DataFrame(
        {
            "id": [123, "00123", "A7"],
            "dose": [1.204, "<0,5", 3.107],
            "other": ["28,7", "1,5", "2"],
            "seen": [45_000, 45_001.5, None],
            "ill": [True, False, None],
        }
    )
    write_workbook(tmp_path / "p.xlsx", {"Data": frame})
    table = table_of(tmp_path / "p.xlsx", outcome="ill")
    assert table.ids.tolist() == ["123", "00123", "A7"]
    assert table.frame["dose"].tolist() == [1.204, 0.5, 3.107]
    assert table.frame["seen"].tolist() == [
        pd.Timestamp("2023-03-15"),
        pd.Timestamp("2023-03-16 12:00"),
        pd.NaT,
    ]
    assert table.case.tolist() == [True, False, False]


def test_an_id_that_a_workbook_has_rounded_is_refused(tmp_path):
    frame = pd.DataFrame({"id": [123456789012345678, 5], "x": [1, 3], "ill": [0, 1]})
    write_workbook(tmp_path / "p.xlsx", {"Data": frame})
    with pytest.raises(UserError, match="lost digits"):
        table_of(tmp_path / "p.xlsx", outcome="ill")


def test_spss_labels_name_columns_and_values(tmp_path):
    frame = pd.DataFrame({"q1": [10, 1, 2, 1] * 5, "age": [*range(30, 49), 555], "ill": [1, 2, 2, 8] * 5})
    pyreadstat.write_sav(
        frame,
        tmp_path / "p.sav",
        column_labels={"q1": "Pain"},
        variable_value_labels={
            "q1": {1: "Slight", 2: "Bad", 10: "Awful"},
            "age": {555: "Refused"},
            "ill": {1: "Yes", 2: "No", 8: "Don't know"},
        },
        variable_measure={"q1": "ordinal"},
        missing_ranges={"age": [30]},
    )
    draft = draft_of(tmp_path / "p.sav", outcome="ill")
    pain, age = draft.columns["q1"], draft.columns["age"]
    assert (pain.column.label, pain.column.levels, pain.column.ordered) == (
        "Pain",
        ("Slight", "Bad", "Awful"),
        True,
    )
    assert pain.values.tolist()[:3] == ["Awful", "Slight", "Bad"]
    assert (age.column.kind, age.suspects[0].text) == (Kind.NUMBER, "1 cell of 555 (Refused)")
    assert (age.values.isna().sum(), "declares missing are read so, in 'age'" in draft.sheet.notes[0]) == (
        1,
        True,
    )
    assert (draft.headcount.cases, draft.headcount.labelled) == (5, 15)


def test_the_unpacked_size_has_a_limit(tmp_path, monkeypatch):
    text = "x,ill\n" + "1,0\n" * 5_000
    (tmp_path / "p.csv.gz").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile(tmp_path / "p.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("p.csv", text)
    write_workbook(tmp_path / "p.xlsx", {"Data": PATIENTS})
    monkeypatch.setattr(limits, "MAX_BYTES", len(text))
    assert len(sheet_of(tmp_path / "p.zip")) == len(sheet_of(tmp_path / "p.csv.gz")) == 5_000
    monkeypatch.setattr(limits, "MAX_BYTES", len(text) - 1)
    for name in ("p.csv.gz", "p.zip", "p.xlsx"):
        with pytest.raises(UserError, match="unpacks to more than the limit"):
            sheet_of(tmp_path / name)


def test_a_workbook_with_a_cell_in_its_far_corner_is_refused_before_it_is_opened(tmp_path):
    with pd.ExcelWriter(tmp_path / "p.xlsx") as writer:
        PATIENTS.to_excel(writer, sheet_name="Data")
        writer.sheets["Data"].write(1_048_575, 16_383, "x")
    with pytest.raises(UserError, match="reaches cell XFD1048576"):
        sheet_of(tmp_path / "p.xlsx")


@pytest.mark.parametrize("name", ["p.parquet", "p.sav", "P.XLSX", "p.arff"])
def test_every_format_has_the_limit_on_columns(tmp_path, monkeypatch, name):
    WRITERS[name](PATIENTS, tmp_path / name)
    monkeypatch.setattr(limits, "MAX_COLUMNS", 11)
    with pytest.raises(UserError, match="columns; the limit is 11"):
        sheet_of(tmp_path / name)


def test_parquet_keeps_long_ids_float32_values_and_the_order_of_a_category(tmp_path):
    pd.DataFrame(
        {
            "id": [123456789012345678, 123456789012345679],
            "hba1c": pd.Series([6.4, 5.1], dtype="float32"),
            "stage": pd.Categorical(["late", "early"], ["late", "early"], ordered=True),
            "ill": [True, False],
        }
    ).to_parquet(tmp_path / "t.parquet")
    table = table_of(tmp_path / "t.parquet", outcome="ill")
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
    frame = table_of(tmp_path / "t.parquet", outcome="ill").frame
    assert frame.iloc[0].tolist() == ["100", pd.Timestamp("2024-03-01 08:00"), 8, "['E11', 'I10']", "1"]


def test_statas_single_precision_is_cut_as_it_is_shown(tmp_path):
    pd.DataFrame({"hba1c": np.float32([5.3, 6.4, 7.1]), "x": [1, 5, 2]}).to_stata(
        tmp_path / "p.dta", write_index=False
    )
    assert table_of(tmp_path / "p.dta", outcome="hba1c", cuts=[6.4]).case.tolist() == [False, False, True]


def test_text_under_a_workbooks_name_and_a_workbook_under_another_are_read(tmp_path):
    PATIENTS.to_csv(tmp_path / "text.xls", sep="\t", index=False)
    write_workbook(tmp_path / "book.xls", {"Data": PATIENTS})
    assert len(sheet_of(tmp_path / "text.xls")) == len(sheet_of(tmp_path / "book.xls")) == 120


def test_a_merged_cell_stands_in_each_of_its_rows(tmp_path):
    with pd.ExcelWriter(tmp_path / "p.xlsx") as writer:
        pd.DataFrame({"practice": None, "x": [1, 5, 2, 7, 3], "ill": [0, 1, 0, 1, 0]}).to_excel(
            writer, sheet_name="D", index=False, startrow=2, startcol=1
        )
        writer.sheets["D"].merge_range("B4:B6", "North")
        writer.sheets["D"].merge_range("B7:B8", "South")
    assert (
        table_of(tmp_path / "p.xlsx", outcome="ill").frame["practice"].tolist()
        == ["North"] * 3 + ["South"] * 2
    )
