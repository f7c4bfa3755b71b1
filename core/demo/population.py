"""A simulated primary-care population whose true risks are known.

For the demo, benchmarks and tests, at any size; nobody in it is real. The `true_*` columns
are the probabilities the outcomes were drawn from, so they give the best AUROC
and calibration any model could reach. They are never model inputs.

Outcomes: `diabetes` (about 11%), `aki` (about 3%), `liver_fat` (percent, measured
for a quarter of the people). Nine lab tests are ordered in panels, so that 263
combinations of them reach a support of 0.05.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.base import Floats, Mask

LABS = ["SCr", "SNa", "SK", "SCl", "SBC", "HGB", "WBC", "Pl", "ACr"]
ORDERS = {
    "": 0.10,
    "SCr": 0.07,
    "SCr HGB WBC Pl": 0.12,
    "HGB WBC Pl": 0.05,
    "SCr SNa SK": 0.06,
    "SCr SNa SK SBC": 0.055,
    "SCr SNa SK HGB WBC Pl": 0.17,
    "SCr SNa SK SCl HGB WBC Pl": 0.17,
    "SCr SNa SK HGB WBC Pl ACr": 0.07,
    "SCr SNa SK SCl HGB WBC Pl ACr": 0.12,
    " ".join(LABS): 0.015,
}


def sigmoid(x: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-x)))


def people(n: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)

    def noise(scale: float = 1.0) -> Floats:
        return rng.normal(0, scale, n)

    def coin(p: float | Floats) -> Mask:
        return rng.random(n) < p

    def yes_no(flag: Mask) -> NDArray[np.str_]:
        return np.where(flag, "yes", "no")

    age = np.clip(rng.normal(52, 17, n), 18, 95).round()
    female = coin(0.52)
    deprivation = rng.integers(1, 6, n)
    ethnicity = rng.choice(["White", "Black", "Asian", "Mixed", "Other"], n, p=[0.68, 0.11, 0.13, 0.04, 0.04])
    years = (age - 52) / 17
    metabolic = noise() + 0.2 * years + 0.08 * (deprivation - 3)
    kidney = 0.8 * noise() + 0.5 * years + 0.2 * metabolic
    bmi = np.exp(3.33 + 0.14 * metabolic + noise(0.12))
    waist = 96 + 2.1 * (bmi - 28.5) - 7 * (female - 0.5) + noise(6)
    systolic = 126 + 7 * years + 5 * metabolic + noise(13)
    hdl = np.exp(0.3 - 0.12 * metabolic + 0.18 * (female - 0.5) + noise(0.2))
    family, smoker = coin(sigmoid(-0.8 + 0.2 * metabolic)), coin(0.08 + 0.03 * deprivation)
    inactive = np.digitize(0.4 * metabolic + 0.3 * years + noise(), [-0.9, 0, 0.9])

    true_diabetes = sigmoid(
        -3.55
        + 1.0 * np.minimum(years, 1.1)
        + 0.075 * (np.minimum(bmi, 42) - 28)
        + 0.012 * (waist - 96)
        + 0.008 * (systolic - 126)
        - 0.7 * (hdl - 1.4)
        + 0.85 * family
        + 0.16 * inactive
        + 0.6 * (ethnicity == "Asian")
        + 1.1 * (female & (age > 52) & (waist > 104))
        + 1.5 * (smoker & family & (hdl <= 1.1))
    )
    labs = {
        "SCr": np.exp(4.4 + 0.2 * kidney + 0.1 * np.maximum(kidney - 1, 0) ** 2 + noise(0.1)).round(),
        "SNa": (140 - 0.3 * kidney + noise(2.6)).round(),
        "SK": (4.35 + 0.12 * kidney + noise(0.38)).round(1),
        "SCl": (103 + noise(3.1)).round(),
        "SBC": (26 - 0.7 * kidney + noise(2.5)).round(),
        "HGB": (138 - 5 * kidney - 12 * (female - 0.5) + noise(12)).round(),
        "WBC": np.exp(1.92 + 0.04 * metabolic + noise(0.27)).round(1),
        "Pl": np.exp(5.48 + noise(0.25)).round(),
        "ACr": np.exp(0.4 + 0.7 * kidney + noise(0.9)).round(1),
    }
    true_aki = sigmoid(
        -4.85
        + 4.2 * np.maximum(np.log(labs["SCr"] / 80), -0.1)
        + 0.024 * (138 - labs["HGB"])
        + 1.1 * np.maximum(labs["SK"] - 4.8, 0)
        + 0.07 * np.abs(labs["SCl"] - 103)
        + 0.12 * np.maximum(138 - labs["SNa"], 0)
        + 0.07 * (26 - labs["SBC"])
        + 0.07 * (labs["WBC"] - 7)
        + 0.22 * np.log(labs["ACr"] + 0.1)
    )
    order = rng.choice(len(ORDERS), n, p=list(ORDERS.values()))
    for name, values in labs.items():
        ordered = np.array([name in tests.split() for tests in ORDERS])
        labs[name] = np.where(ordered[order], values, np.nan)
    liver_fat = np.exp(1.6 + 0.5 * metabolic + 0.5 * (female & (age > 52)) - 0.6 * female + noise(0.7))

    return pd.DataFrame(
        {
            "patient_id": np.char.zfill(np.arange(1, n + 1).astype(str), 9),
            "practice": np.char.add("P", np.char.zfill(rng.integers(1, 25, n).astype(str), 2)),
            "age": age,
            "sex": np.where(female, "F", "M"),
            "ethnicity": ethnicity,
            "deprivation": deprivation,
            "bmi": np.where(coin(0.04), np.nan, bmi.round(1)),
            "waist": np.where(coin(0.15), np.nan, waist.round()),
            "systolic_bp": systolic.round(),
            "diastolic_bp": (76 + 0.35 * (systolic - 126) - 2 * years + noise(8)).round(),
            "ldl": np.where(coin(0.2), np.nan, np.exp(1.08 + 0.04 * metabolic + noise(0.28)).round(1)),
            "hdl": np.where(coin(0.12), np.nan, hdl.round(2)),
            "family_history": yes_no(family),
            "smoker": yes_no(smoker),
            "regular_checkup": yes_no(coin(sigmoid(0.6 + 0.6 * years))),
            "activity": np.array(["vigorous", "moderate", "light", "sedentary"])[inactive],
            **labs,
            "liver_fat": np.where(coin(0.25), np.minimum(liver_fat, 60).round(1), np.nan),
            "diabetes": coin(true_diabetes).astype(int),
            "aki": coin(true_aki).astype(int),
            "true_diabetes": true_diabetes,
            "true_aki": true_aki,
        }
    )


def long_labs(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """One row a result: 1-3 noisy repeats of each test in the year before 2026-01-01."""
    rng = np.random.default_rng(seed + 1)
    rows = table.melt("patient_id", LABS, "test", "value").dropna()
    rows = rows.loc[rows.index.repeat(rng.integers(1, 4, len(rows)))].reset_index(drop=True)
    rows["value"] = (rows["value"] * rng.normal(1, 0.01, len(rows))).round(2)
    rows["date"] = np.datetime64("2026-01-01") - rng.integers(1, 366, len(rows)).astype("timedelta64[D]")
    return rows
