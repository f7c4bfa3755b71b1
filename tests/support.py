"""Simulated data, and answers worked out without the code under test."""

import operator
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.importing.choices import Choices
from core.importing.drafting import Draft
from core.reading.files import read_sheet
from core.reading.options import Reading

RISKMAP = str(Path(sys.executable).with_name("riskmap"))
PASSWORD = "only for the tests to use"
TESTS = {"<=": operator.le, ">": operator.gt, "=": operator.eq}


def needs(found, program):
    """CI installs every program, so there one that is missing is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def signed_in(server, name):
    browser = server.test_client()
    assert browser.post("/sign-in", data={"name": name, "password": PASSWORD}).status_code == 303
    return browser


def quiet(_share, _message):
    pass


def simulated_patients(n, seed=0):
    """Nobody here is real. One outcome in twelve is unknown, and so is one BMI in ten."""
    rng = np.random.default_rng(seed)
    age, bmi = rng.integers(20, 90, n), rng.normal(28, 5, n).round(1)
    smoker = rng.random(n) < 0.25
    ill = rng.random(n) < 1 / (1 + np.exp(2.2 - 0.045 * (age - 55) - 0.14 * (bmi - 28) - 0.9 * smoker))
    return pd.DataFrame(
        {
            "id": [f"{i:05d}" for i in range(n)],
            "practice": rng.choice(["North", "South", "East"], n),
            "phone": [f"0{7_700_900_000 + i}" for i in range(n)],
            "age": age,
            "sex": rng.choice(["F", "M"], n),
            "bmi": np.where(rng.random(n) < 0.1, np.nan, bmi),
            "waist": (2.2 * bmi + rng.normal(35, 6, n)).round(),
            "smoker": np.where(smoker, "yes", "no"),
            "region": rng.choice(["NA", "EU", "Asia"], n),
            "ill": pd.Series(ill.astype(int)).mask(rng.random(n) < 1 / 12).astype("Int64"),
        }
    )


def sheet_of(source, **reading):
    """Read a path; or a frame, a text or bytes as the CSV file that it would be."""
    if isinstance(source, Path):
        return read_sheet(source, Reading(**reading))
    if isinstance(source, pd.DataFrame):
        source = source.to_csv(index=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        path.write_bytes(source.encode() if isinstance(source, str) else source)
        return read_sheet(path, Reading(**reading))


def draft_of(source, roles=(), **options):
    """`options` are fields of `Reading` and of `Choices`."""
    reading = {name: options.pop(name) for name in Reading.model_fields if name in options}
    choices = Choices(**options)
    for name, role in roles:
        choices = choices.with_column(name, role=role)
    return Draft(sheet_of(source, **reading), choices)


def table_of(source, **options):
    return draft_of(source, **options).table()


def write_workbook(path, sheets, title=""):
    """A sheet is a frame, or a text that stands alone in it."""
    with pd.ExcelWriter(path.with_suffix(".xlsx"), engine="xlsxwriter") as writer:
        for name, content in sheets.items():
            if isinstance(content, str):
                writer.book.add_worksheet(name).write(0, 0, content)
            else:
                content.to_excel(
                    writer, sheet_name=name, index=False, startrow=2 * bool(title), startcol=bool(title)
                )
                if title:
                    writer.sheets[name].write(0, 0, title)
    path.with_suffix(".xlsx").rename(path)


def read_csv(path):
    return pd.read_csv(path, dtype={"id": str})


def meets(frame, conditions):
    """Conditions as the command line prints them."""
    mask = np.ones(len(frame), dtype=bool)
    for condition in conditions:
        mask &= TESTS[condition["op"]](frame[condition["column"]], condition["value"]).to_numpy()
    return mask


def winds_oddly(x, y, corners):
    """Inside a polygon by the even-odd rule, from the angle that its corners sweep round each point."""
    z = (np.asarray(corners) @ [1, 1j])[None, :] - (np.asarray(x) + 1j * np.asarray(y))[:, None]
    turns = np.angle(np.roll(z, -1, axis=1) * z.conj()).sum(axis=1) / (2 * np.pi)
    return np.round(turns) % 2 == 1


def wait_for(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)
    return found


@contextmanager
def serving(command, log, **options):
    """Start a server that prints its loopback address, and give that address."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)

    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"http://127\.0\.0\.1:\d+", log.read_text())

    try:
        yield wait_for(address)[0]
    finally:
        process.terminate()
        process.wait(30)


def expected_distances(frame):
    """Squared, between all rows. Unequal levels are 1 apart, and a blank number is a draw from its column."""
    total = np.zeros((len(frame), len(frame)))
    for _, cells in frame.items():
        if pd.api.types.is_numeric_dtype(cells):
            z, blank = (
                ((cells - cells.mean()) / cells.std(ddof=0)).fillna(0).to_numpy(),
                cells.isna().to_numpy(),
            )
            total += (z[:, None] - z) ** 2 + blank[:, None] + blank
        else:
            total += cells.to_numpy()[:, None] != cells.to_numpy()
    return total
