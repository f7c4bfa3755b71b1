import pandas as pd

from core.data.exporting import write_csv


def test_ids_stay_as_given_but_no_cell_is_a_formula(tmp_path):
    write_csv(pd.DataFrame({"id": ["00123", "=1+1", "@x", "-5"], "x": -0.5}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split() == [
        "id,x",
        "00123,-0.5",
        "'=1+1,-0.5",
        "'@x,-0.5",
        "-5,-0.5",
    ]
    assert [(path.name, path.stat().st_mode & 0o077) for path in tmp_path.iterdir()] == [("out.csv", 0)]
