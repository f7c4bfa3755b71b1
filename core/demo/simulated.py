"""The tables of the simulated studies. Nobody in them is real."""

import numpy as np
import pandas as pd

from core.demo.population import LABS, people

SEED = 0
FACTORS = [
    "age",
    "sex",
    "ethnicity",
    "bmi",
    "waist",
    "systolic_bp",
    "diastolic_bp",
    "ldl",
    "hdl",
    "smoker",
    "activity",
]
LAST_DAY = np.datetime64("2026-01-01")


def liver_fat() -> pd.DataFrame:
    """A quarter of the people have had a scan."""
    return people(12_000, SEED)[["patient_id", *FACTORS, "liver_fat"]]


def kidney_injury() -> pd.DataFrame:
    return people(30_000, SEED + 2)[["patient_id", "age", "sex", *LABS, "aki"]]


def practice_network() -> pd.DataFrame:
    return _in_practices(people(12_000, SEED + 1))


def next_month() -> pd.DataFrame:
    """Of the network: some have left, some have new measurements or a diagnosis, and 1,500 have joined."""
    rng, first, joined = (
        np.random.default_rng(SEED),
        people(12_000, SEED + 1),
        people(13_500, SEED + 3)[12_000:],
    )
    gain = rng.normal(0.3, 1.2, len(first)) * (rng.random(len(first)) < 0.25)
    first["bmi"], first["waist"] = (first["bmi"] + gain).round(1), (first["waist"] + 2.1 * gain).round()
    first["diabetes"] |= rng.random(len(first)) < first["true_diabetes"] / 30
    everyone = _in_practices(pd.concat([first, joined], ignore_index=True))
    return everyone[rng.random(len(everyone)) > 0.02]


def _in_practices(table: pd.DataFrame) -> pd.DataFrame:
    """The phone numbers are in the range that Ofcom keeps for drama, and the domain is one for examples."""
    number = pd.Series(np.arange(1, len(table) + 1)).astype("str").str.zfill(5)
    days_ago = np.random.default_rng(SEED).integers(1, 366, len(table)).astype("timedelta64[D]")
    points = (
        np.digitize(table["age"], [40, 50, 60])
        + np.digitize(table["bmi"].fillna(0), [25, 30, 40])
        + (table["sex"] == "M")
        + (table["family_history"] == "yes")
        + (table["systolic_bp"] >= 140)
        + (table["activity"] == "sedentary")
    )
    return table[["patient_id", "practice", *FACTORS, "deprivation", "family_history", "diabetes"]].assign(
        name="Placeholder " + number,
        phone="07700 900" + number.str[-3:],
        email="placeholder" + number + "@example.org",
        last_seen=LAST_DAY - days_ago,
        points_score=points,
    )
