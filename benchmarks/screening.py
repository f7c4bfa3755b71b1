"""Undiagnosed diabetes found in the top tenth of NHANES 2017-18, by a model that knows only 2015-16.

python -m benchmarks.screening FOLDER_OF_STUDIES

It goes through the commands that a team would use. The predictors are every column that needs no
laboratory, and nothing is chosen by looking at 2017-18.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from core.base import Floats, Mask
from core.evaluation.performance import Ranking

OUTCOME = "undiagnosed_diabetes"
LABORATORY = "hba1c,diabetes,ldl,hdl,SCr,SNa,SK,SCl,SBC,HGB,WBC,Pl,ACr"
RESAMPLES = 2_000


def points(people: pd.DataFrame) -> Floats:
    """After the ADA's risk test (Bang et al. 2009), without gestational diabetes. A blank scores nothing."""
    return np.asarray(
        np.digitize(people["age"], [40, 50, 60])
        + np.digitize(people["bmi"].fillna(0), [25, 30, 40])
        + (people["sex"] == "M")
        + (people["family_history"] == "yes")
        + (people["hypertension"] == "yes")
        + people["activity"].isin(["light", "sedentary"])
    )


def found(case: Mask, score: Floats) -> float:
    return Ranking.of(case, score).cases_in_top(len(case) / 10)


def risks(first: Path, *later: Path) -> Floats:
    """Of the rows of the last file."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "risks.csv"
        for words in (
            [
                "import",
                first,
                "--study",
                "s",
                "--outcome",
                OUTCOME,
                "--ignore",
                LABORATORY,
            ],
            *(["refresh", "s", file] for file in later),
            ["score", "s", "--out", out],
        ):
            riskmap = [Path(sys.executable).with_name("riskmap"), "--workspace", Path(folder) / "w"]
            subprocess.run([*riskmap, *words], check=True, capture_output=True)
        return pd.read_csv(out)["risk"].to_numpy()


def main(studies: Path) -> None:
    first, later = studies / "nhanes_2015_2016.csv", studies / "nhanes_2017_2018.csv"
    people = pd.read_csv(later).assign(risk=risks(first, later))
    with tempfile.TemporaryDirectory() as folder:
        pd.concat(map(pd.read_csv, (first, later))).to_csv(both := Path(folder) / "both.csv", index=False)
        people = people.assign(pooled=risks(both)[-len(people) :]).dropna(subset=OUTCOME)
    case = people[OUTCOME].to_numpy() == 1
    scores = {
        "Riskmap": people["risk"].to_numpy(),
        "Points score": points(people),
        "Age alone": people["age"].to_numpy(),
        "With both surveys to learn from, out of fold": people["pooled"].to_numpy(),
    }
    draws = np.random.default_rng(0).integers(0, len(case), (RESAMPLES, len(case)))
    again = {
        name: np.array([found(case[rows], score[rows]) for rows in draws]) for name, score in scores.items()
    }
    print(f"{len(case):,} people with {case.sum()} cases; the top tenth is {len(case) / 10:.0f}")
    for name, score in scores.items():
        own, shares = found(case, score), again[name] / case[draws].sum(axis=1)
        counts, ratios = (
            np.quantile(v, [0.025, 0.975]) for v in (again[name], again["Riskmap"] / again[name])
        )
        print(
            f"{name}: {own:.1f} cases ({counts[0]:.0f} to {counts[1]:.0f}), {own / case.sum():.1%} "
            f"({np.quantile(shares, 0.025):.0%} to {np.quantile(shares, 0.975):.0%}); Riskmap finds "
            f"{found(case, scores['Riskmap']) / own:.2f} times as many ({ratios[0]:.2f} to {ratios[1]:.2f})"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
