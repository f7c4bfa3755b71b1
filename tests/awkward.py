"""Small simulated tables that are awkward in every way that we could think of, each made from a seed."""

import numpy as np
import pandas as pd

SIZES = (1, 2, 20, 24, 40, 50, 60, 90, 90, 130, 130, 130, 200, 200, 200, 300)
NAMES = (
    *("age", "bmi", "sex", "smoker", "creatinine", "K", "activity", "region", "weight", "seen", "x", "y"),
    *("flc.grp", "HbA1c [%]", "age<50", "Größe", "bp", "bp", "", " ", "0", "=1+1", "<b>a</b>", "年齢"),
    *("risk", "index", "count", "level_0", "fold", "key", "a" * 200, "two\nlines", "{0}", "100%", "a, b"),
)
WORDS = (
    ("F", "M"),
    ("Yes", "yes ", "YES", "no", "No"),
    ("True", "False"),
    ("None", "NA", "mild", "severe"),
    ("vigorous", "moderate", "light", "sedentary"),
    ("=1+1", "<a href=x>y</a>", "it's", 'a "b"', "a, b", "[x]", "{y}", "$z$"),
    ("1", "2", "3+", "ten"),
    ("+", "-", "++"),
    ("0-9", "10-19", "20+"),
)
BLANKS = ("", "", "", "NA", "?", "NULL", ".")


def awkward_table(seed):
    """Text throughout. The outcome is `ill`, and with the table come the options that import it."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice(SIZES))
    liability = rng.normal(size=n)
    case = liability > np.quantile(liability, 1 - rng.choice([0.03, 0.1, 0.25, 0.25, 0.4, 0.5, 0.5, 0.9]))
    outcome, options = _outcome(rng, liability, case)
    columns = [("ill", _holed(rng, outcome, case, rng.random() < 0.3))]
    for name in rng.choice(NAMES, rng.choice([0, 1, 2, 3, 3, 4, 5, 6, 9, 14]), replace=False):
        signal = rng.choice([0, 0.5, 1, 1, 30]) * liability + rng.normal(size=n)
        cells = columns[-1][1] if rng.random() < 0.05 else KINDS[rng.integers(len(KINDS))](rng, signal)
        columns.append((name, _holed(rng, cells, case, rng.random() < 0.4)))
    options += _roles(rng, [name for name, _ in columns[1:] if name.isalpha() and name != "bp"])
    if rng.random() < 0.75:
        people = rng.integers(0, 1 + n // rng.choice([2, 10]), n) if rng.random() < 0.2 else np.arange(n)
        columns.append(("id", list(map(str(rng.choice(["{:05d}", "9{:017d}", "P-{}"])).format, people))))
        options += ["--id", "id"]
    if rng.random() < 0.3:
        columns.append(
            ("practice", _holed(rng, _skewed_words(rng, rng.normal(size=n)), case, rng.random() < 0.3))
        )
    frame = pd.concat([pd.Series(cells, name=name, dtype=str) for name, cells in columns], axis=1)
    frame = frame.iloc[:, rng.permutation(len(columns))]
    frame = frame.iloc[np.argsort(liability)] if rng.random() < 0.2 else frame
    return (pd.concat([frame] * int(rng.choice([2, 4]))) if rng.random() < 0.15 else frame), options


def _roles(rng, names):
    options = ["--day-first", *["--call-negatives"] * (rng.random() < 0.3)]
    for name, other in zip(names, names[::-1], strict=True):
        said = [
            *(["--score", name], ["--group", name], ["--keep", name], ["--changeable", name]),
            *(["--eligible", f"{name} is known"], ["--construct", f"{name} ratio=ratio({name}, {other})"]),
        ]
        options += said[rng.integers(len(said))] * (rng.random() < 0.12)
    return options


def _outcome(rng, liability, case):
    match rng.integers(8):
        case 0:
            return np.where(case, "2", "1"), ["--positive", "2"]
        case 1:
            worst = np.where(liability >= np.quantile(liability, rng.choice([0.9, 1])), "C", "B")
            return np.where(case, worst, "A"), ["--positive", "B,C"]
        case 2:
            return (10 + 5 * liability).round(1).astype(str), ["--cut", rng.choice(["median", "10,18", "14"])]
        case 3:
            return np.where(case, "Yes", "no"), []
    return case.astype(int).astype(str), []


def _holed(rng, cells, case, wanted):
    """Blank at random, in all but a few rows, or mostly on one side of the outcome."""
    if not wanted:
        return cells
    share = [0.05, 0.2, 0.5, 0.97, 1, 0.9 * case, 0.9 * ~case, 0.1][rng.integers(8)]
    return np.where(rng.random(len(case)) < share, rng.choice(BLANKS), cells)


def _measured(rng, signal):
    return (rng.choice([0, 28, 140]) + 5 * signal).round(rng.integers(3)).astype(str)


def _far_from_one(rng, signal):
    start, step = [(0, 1e-9), (0, 1e-50), (0, 1e12), (0, 1e40), (0, 1e200), (1e9, 1), (1, 1e-12)][
        rng.integers(7)
    ]
    return (start + step * signal).astype(str)


def _with_wild_values(rng, signal):
    wild = rng.choice(
        ["999", "-1", "16020", "1e60", "1e308", "inf", "-inf", "<5", ">90", "1,204", "see note"]
    )
    return np.where(rng.random(len(signal)) < 0.03, wild, _measured(rng, signal))


def _nearly_constant(rng, signal):
    usual, other = [("0", "1"), ("5.5", "7"), ("a", "b")][rng.integers(3)]
    return np.where(signal.argsort().argsort() < rng.choice([0, 1, 2, 5]), other, usual)


def _counted(rng, signal):
    return np.exp(signal.clip(-20, 20) - rng.choice([0, 2])).astype(int).astype(str)


def _worded(rng, signal):
    words = np.array(WORDS[rng.integers(len(WORDS))])
    return words[signal.argsort().argsort() * len(words) // len(signal)]


def _skewed_words(rng, signal):
    return np.char.add("E", rng.zipf(rng.choice([1.2, 2, 4]), len(signal)).astype(str))


def _dated(rng, signal):
    days = pd.Timestamp("2020-06-15") + pd.to_timedelta((30 * signal).round(), "D")
    return days.strftime(str(rng.choice(["%Y-%m-%d", "%Y-%m-%d %H:%M", "%d/%m/%Y"]))).to_numpy()


KINDS = (
    *(_measured, _measured, _measured, _worded, _worded, _counted),
    *(_far_from_one, _with_wild_values, _nearly_constant, _skewed_words, _dated),
)
