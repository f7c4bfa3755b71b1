import pandas as pd
import pytest

from core.errors import Question, UserError
from core.importing.choices import Choices
from core.importing.drafting import Draft
from core.importing.joining import join
from tests.support import sheet_of

VISITS = "id,age,ill\n007,50,1\n7,60,0\n8,70,0\n007,51,1\n"


def joined(labs, key=None):
    return join(sheet_of(VISITS), "id", sheet_of(labs), "labs.csv", key)


def test_a_join_is_the_left_merge_of_pandas_and_accounts_for_every_row(patients):
    labs = patients[["id"]].assign(k=patients["bmi"] / 7, level=patients["sex"]).sample(900, random_state=0)
    labs = pd.concat([labs, labs[:3], pd.DataFrame({"id": ["x1", "x2"], "k": 1.5, "level": "U"})])
    sheet = join(sheet_of(patients), "id", sheet_of(labs), "labs.csv", None)
    ours = Draft(sheet, Choices(outcome="ill")).table()
    theirs = patients.merge(labs.drop_duplicates(), "left", "id")
    assert ours.frame["k"].equals(theirs["k"])
    assert ours.frame["level"].astype("str").equals(theirs["level"])
    assert ours.schema.column("level").levels == ("F", "M")
    assert "900 of the 1,500 ids. Left out 2 rows" in sheet.notes[0]


def test_ids_match_exactly_and_each_file_keeps_its_own_decimal_mark():
    sheet = joined("PatientID;age;k\n007;1,5;1,204\n08;2,5;3,100\n")
    frame = Draft(sheet, Choices(outcome="ill")).table().frame
    assert frame["k"].fillna(-1).tolist() == [1.204, -1, -1, 1.204]
    assert frame["age"].tolist() == [50, 60, 70, 51]
    assert frame["age (2)"].count() == 2
    assert "1 id would match if leading zeros" in sheet.notes[0]


@pytest.mark.parametrize(
    ("labs", "kind", "message"),
    [
        ("id,k\n7,1\n8,2\n7,3\n", UserError, "Rows 1 and 3 .* differ in 'k'"),
        ("id,k\nA,1\nB,2\n", UserError, "No id in 'labs.csv' matches"),
        ("who,k\n7,1\n8,2\n", Question, "Which column of 'labs.csv' holds the id"),
    ],
)
def test_a_join_that_would_be_a_guess_is_refused(labs, kind, message):
    with pytest.raises(kind, match=message):
        joined(labs)
