import pytest

from core.data.conditions import parse_condition
from core.errors import UserError
from tests.support import table_of

TABLE = table_of(
    "age,age<50,HbA1c [%],flc.grp,activity,seen,ill\n"
    "30,yes,5.5,<2,light,2026-01-05,0\n"
    "50,no,6.5,a=b,vigorous,2026-02-05 09:30,1\n"
    ",,7,,sedentary,,1\n",
    outcome="ill",
)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("age >= 50", [1]),
        ("AGE<50", [0]),
        ("age != 50", [0]),
        ("age == 30", [0]),
        ("age is missing", [2]),
        ("age<50 = YES", [0]),
        ("age<50 != yes", [1]),
        ("HbA1c [%] > 6", [1, 2]),
        ("'HbA1c [%]' <= 6.5", [0, 1]),
        ("flc.grp = <2", [0]),
        ("flc.grp = 'a=b'", [1]),
        ("activity >= light", [0, 2]),
        ("activity in vigorous, Sedentary", [1, 2]),
        ("seen = 2026-02-05", [1]),
        ("seen != 2026-02-05", [0]),
    ],
)
def test_a_condition_selects_its_rows_and_a_missing_value_fails_it(text, rows):
    assert parse_condition(text, TABLE.schema.columns).mask(TABLE.frame).nonzero()[0].tolist() == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("height > 3", "no column 'height'"),
        ("age > old", "needs a number"),
        ("age > nan", "needs a number"),
        ("age > 1 + 1", "needs a number"),
        ("age > 40 and ill = 1", "several conditions"),
        ("age", "Cannot read"),
        ("age => 3", "Cannot read"),
        ("activity = none", "no value 'none'"),
        ("flc.grp > a=b", "no order"),
        ("seen > 03/04/2026", "needs a date"),
    ],
)
def test_a_condition_that_cannot_apply_says_why(text, message):
    with pytest.raises(UserError, match=message):
        parse_condition(text, TABLE.schema.columns)
