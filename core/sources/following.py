"""Following people from the index date: who is in the study, and what became of them."""

from collections.abc import Sequence
from datetime import timedelta
from enum import StrEnum

import duckdb

from core.importing.framing import Framing
from core.sources.staging import Facts

GRACE_DAYS = 365
"""Many systems end an observation period at the last visit, so no patient's covers today."""


class Fate(StrEnum):
    UNBORN = "not_yet_born"
    DEAD = "dead"
    HAD_IT = "already_had_it"
    UNSEEN = "not_yet_observed"
    GONE = "no_longer_observed"
    CASE = "cases"
    FREE = "non_cases"
    DIED = "died_before_horizon"
    LOST = "not_followed"
    UNSURE = "date_unclear"
    EARLY = "diagnosed_early"


LEFT_OUT = {
    Fate.UNBORN: "not yet born",
    Fate.DEAD: "had died",
    Fate.HAD_IT: "already had it",
    Fate.UNSEEN: "not yet observed",
    Fate.GONE: "no longer observed",
}
UNLABELLED = {
    Fate.DIED: "died before the horizon",
    Fate.LOST: "not followed to the horizon",
    Fate.EARLY: "diagnosed, but the export ends before the horizon",
    Fate.UNSURE: "diagnosed around the horizon, by a partial date",
}

_FATES = f"""
CREATE TABLE fates AS
WITH onsets AS (
    -- One with no date may have come at any time, so it counts as having come before.
    SELECT id, min(coalesce(earliest, DATE '0001-01-01')) AS earliest, min(latest) AS latest
    FROM conditions WHERE code IN (SELECT unnest($codes)) GROUP BY id
), observed AS (
    SELECT id, max(finish) FILTER (start < $index) AS followed, max(finish) AS last_seen
    FROM periods GROUP BY id
)
SELECT people.*, earliest IS NOT NULL AS diagnosed, CASE
    WHEN born >= $index THEN '{Fate.UNBORN}'
    WHEN dead AND coalesce(died, last_seen) < $index THEN '{Fate.DEAD}'
    WHEN earliest < $index THEN '{Fate.HAD_IT}'
    WHEN followed IS NULL THEN '{Fate.UNSEEN}'
    WHEN $stated AND (followed < $present OR followed < $index AND last_seen > followed) THEN '{Fate.GONE}'
    -- With nobody yet known to be free of it, these alone would make any model seem far too low.
    WHEN earliest <= $last_day AND NOT $reached THEN '{Fate.EARLY}'
    WHEN latest <= $last_day THEN '{Fate.CASE}'
    WHEN earliest <= $last_day THEN '{Fate.UNSURE}'
    WHEN dead AND coalesce(died, last_seen) < $last_day THEN '{Fate.DIED}'
    WHEN followed >= $last_day THEN '{Fate.FREE}'
    ELSE '{Fate.LOST}' END AS fate
FROM people LEFT JOIN onsets USING (id) LEFT JOIN observed USING (id)
"""


def follow(
    database: duckdb.DuckDBPyConnection, facts: Facts, framing: Framing, codes: Sequence[str]
) -> dict[Fate, int]:
    """Counts everyone, and leaves a table `cohort` of those who are in the study."""
    present, reached = framing.index, framing.last_day <= facts.last_day
    if not reached:
        present = min(present, facts.last_day) - timedelta(days=GRACE_DAYS)
    given = {"codes": list(codes), "index": framing.index, "last_day": framing.last_day}
    database.execute(_FATES, given | {"stated": facts.stated_periods, "present": present, "reached": reached})
    database.execute(
        "CREATE TABLE cohort AS FROM fates WHERE NOT list_contains($out, fate)",
        {"out": list(map(str, LEFT_OUT))},
    )
    counts = dict(database.sql("SELECT fate, count(*) FROM fates GROUP BY fate").fetchall())
    return {fate: counts.get(fate, 0) for fate in Fate}
