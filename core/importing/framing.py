"""What makes a table of a clinical export: the outcome's codes, the index date and the horizon."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Literal

import pandas as pd
from pydantic import field_validator

from core.base import Frozen
from core.errors import UserError
from core.keys import content_key
from core.phrasing import counted

EARLIEST_INDEX = date(1900, 1, 1)
MOST = {"day": 36_500, "week": 5_200, "month": 1_200, "year": 100}
_HORIZON = re.compile(r"([0-9]{1,6}) ?(d(?:ays?)?|w(?:eeks?)?|m(?:onths?)?|y(?:ears?|rs?)?)", re.I)

MAX_CODES_NAMED = 3

Summary = Literal["mean", "latest", "min", "max", "trend"]
Origin = Literal["person", "condition", "answer", "test"]


class Framing(Frozen):
    """Predictors come from before the index date, and the outcome from that day up to the horizon."""

    codes: tuple[str, ...]
    """Each is a code, or a system and a code with a bar between them. A closing * stands for any ending."""
    index: date
    horizon: str
    """Such as `5 years`."""
    look_back: int = 365
    """In days."""
    summary: Summary = "mean"
    """Of a person's results."""
    columns: Mapping[str, Origin] = {}
    """Those that a study's first export gave, which every later one must give too. Empty until then."""

    @field_validator("horizon")
    @classmethod
    def _in_words(cls, horizon: str) -> str:
        if found := _HORIZON.fullmatch(horizon.strip()):
            unit = next(unit for unit in MOST if unit[0] == found[2][0].lower())
            if 0 < int(found[1]) <= MOST[unit]:
                return counted(int(found[1]), unit).replace(",", "")
        raise UserError(
            f"The horizon is a whole number and a unit, such as 90d, 18m or 5y, and not '{horizon}'. "
            "The longest is 100 years."
        )

    @property
    def outcome_column(self) -> str:
        """Other codes or another horizon give another name, so that no model is taken to predict both."""
        codes = sorted({code.rpartition("|")[2] for code in self.codes})
        named = codes if len(codes) <= MAX_CODES_NAMED else [content_key(codes)[:8]]
        return "_".join(["outcome", *named, self.horizon]).replace(" ", "_")

    @property
    def last_day(self) -> date:
        """The last on which a diagnosis makes a case."""
        count, unit = self.horizon.split()
        span = pd.DateOffset(**{f"{unit.removesuffix('s')}s": int(count)})  # type: ignore[arg-type]
        return (pd.Timestamp(self.index) + span).date() - timedelta(days=1)


def parse_index(text: str) -> date:
    try:
        if (day := date.fromisoformat(text.strip())) >= EARLIEST_INDEX:
            return day
    except ValueError:
        pass
    raise UserError(f"An export's index date is a day such as 2020-01-01, not '{text}'.")
