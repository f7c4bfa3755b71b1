"""Who is new to the list, who has left it and whose risk rose, with one line drawn through both versions."""

from typing import Literal

import numpy as np
import pandas as pd

from core.analysis.calls.ledger import NO_IDS, callable_now, ledger
from core.analysis.calls.line import in_force, order
from core.analysis.selection import members
from core.data.cohort import EVERYONE, Cohort
from core.data.columns import Role
from core.errors import UserError
from core.workspace.study import Study

Move = Literal["new", "left", "rose"]
MOVES: dict[Move, str] = {"new": "New to the list", "left": "Left the list", "rose": "Risk rose"}
RISE = 1.25
"""And by a point at least, so that 0.1% to 0.2% is not counted."""
LEAST_RISE = 0.01


def movers(study: Study, cohort: Cohort = EVERYONE) -> dict[Move, pd.DataFrame]:
    """`id`, `before`, `now` and `why`, highest first; and `position`, a row of this version or -1.

    Those who have been excluded, booked or tested are in neither list, so only the extract moves people.
    """
    if (earlier := study.before()) is None:
        raise UserError("This is the study's first version.")
    line = in_force(study)
    if not (study.schema.having(Role.ID) and earlier.schema.having(Role.ID)):
        raise UserError(NO_IDS)
    people, then = study.people, earlier.people
    now, before = order(study, line), order(earlier, line)
    was, is_ = callable_now(earlier) & (before >= line.cut), callable_now(study) & (now >= line.cut)
    back, on = people.place_in(then), then.place_in(people)
    # Someone who has gone is in the cohort if they were then.
    inside = members(study, cohort)
    were_inside = np.where(on >= 0, np.append(inside, False)[on], members(earlier, cohort))
    sign = -1 if line.lower_is_riskier else 1

    def table(ids: pd.Series, old: np.ndarray, new: np.ndarray, why: object, at: np.ndarray) -> pd.DataFrame:
        frame = pd.DataFrame({"id": ids.array, "before": old, "now": new, "why": why, "position": at})
        frame = frame.sort_values(["now", "before"], ascending=False, kind="stable", ignore_index=True)
        values = sign * frame[["before", "now"]].replace(-np.inf, np.nan)
        return frame.assign(before=values["before"], now=values["now"], why=frame["why"].astype("str"))

    old, listed_then = np.append(before, np.nan)[back], np.append(was, False)[back]
    new, gone = inside & is_ & ~listed_then, were_inside & was & ~np.append(is_, False)[on]
    rose = (
        inside
        & callable_now(study)
        & ((now > old) if line.score else (now >= np.maximum(RISE * old, old + LEAST_RISE)))
    )
    came = np.select(
        [back < 0, old < line.cut], ["New in the extract", "Now over the threshold"], "Can now be called"
    )
    known = np.append(~ledger(study).undecided, False)[on]
    case = np.append(people.case, False)[on]
    went = np.select(
        [on < 0, case, known],
        ["Not in the extract, or not eligible", "Now a known case", "Their result is now known"],
        "Now under the threshold",
    )
    standing = np.where(is_, "On the list", "Still under the threshold")
    positions = people.positions
    return {
        "new": table(people.ids[new], old[new], now[new], came[new], positions[new]),
        "left": table(
            then.ids[gone],
            before[gone],
            np.append(now, np.nan)[on[gone]],
            went[gone],
            np.append(positions, -1)[on[gone]],
        ),
        "rose": table(people.ids[rose], old[rose], now[rose], standing[rose], positions[rose]),
    }
