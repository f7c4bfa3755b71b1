import pytest

from core.data.parsing import parse_criterion
from core.errors import UserError
from tests.support import table_of

TABLE = table_of(
    "age,age<50,HbA1c [%],flc.grp,activity,seen,race,ill\n"
    "30,yes,5.5,<2,light,2026-01-05,Black or Asian,0\n"
    "50,no,6.5,a=b,vigorous,2026-02-05 09:30,Black,1\n"
    ',,7,,sedentary,,"Other, mixed",1\n',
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
        ("age between 30 and 50", [0, 1]),
        ("age BETWEEN 49 AND 30", [0]),
        ("activity between sedentary and light", [0, 2]),
        ("seen between 2026-01-06 and 2026-02-05", [1]),
        ("age<50 not in yes", [1]),
        ("age > 40 or age is missing", [1, 2]),
        ("race = Black or Asian", [0]),
        ("race = Black or Asian or age = 50 or race in 'Other, mixed'", [0, 1, 2]),
    ],
)
def test_a_condition_selects_its_rows_and_a_missing_value_fails_it(text, rows):
    assert parse_criterion(text, TABLE.schema.columns).mask(TABLE.frame).nonzero()[0].tolist() == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("height > 3", "no column 'height'"),
        ("age > old", "needs a number"),
        ("age > nan", "needs a number"),
        ("age > 1 + 1", "needs a number"),
        ("age > 40 and ill = 1", "several conditions"),
        ("age", "Cannot read"),
        ("age > 3 or height > 3", "no column 'height'"),
        ("__import__('os').getpid() > 0", "no column"),
        ("age between 3 and old", "needs a number"),
        ("age => 3", "Cannot read"),
        ("activity = none", "no value 'none'"),
        ("flc.grp > a=b", "no order"),
        ("seen > 03/04/2026", "needs a date"),
    ],
)
def test_a_condition_that_cannot_apply_says_why(text, message):
    with pytest.raises(UserError, match=message):
        parse_criterion(text, TABLE.schema.columns)
