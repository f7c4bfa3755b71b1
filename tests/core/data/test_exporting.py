import csv

import pandas as pd

from core.data.exporting import write_table


def test_ids_stay_as_given_but_no_cell_is_a_formula(tmp_path):
    write_table(pd.DataFrame({"id": ["00123", "=1+1", "@x", "-5"], "x": -0.5}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split() == [
        "id,x",
        "00123,-0.5",
        "'=1+1,-0.5",
        "'@x,-0.5",
        "-5,-0.5",
    ]
    assert [(path.name, path.stat().st_mode & 0o077) for path in tmp_path.iterdir()] == [("out.csv", 0)]


def test_names_and_categories_are_no_formulas_either_and_letters_survive(tmp_path):
    frame = pd.DataFrame(
        {
            "=x": pd.Categorical(["=1+1", None, 'Größe, "M"']),
            "seen": pd.to_datetime(["2026-03-01", None, None]),
        }
    )
    write_table(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [
            ["'=x", "seen"],
            ["'=1+1", "2026-03-01"],
            ["", ""],
            ['Größe, "M"', ""],
        ]
