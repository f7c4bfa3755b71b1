"""Stores a small simulated workspace in today's format, with its risks, for every later release to open.

python -m tests.workspaces.make
"""

import subprocess
import tempfile
from pathlib import Path

from core.workspace.records import REVISION
from tests.support import RISKMAP, simulated_patients

STEM = Path(__file__).resolve().with_name(REVISION)
STEPS = (
    ["import", "300.csv", "--study", "clinic", "--outcome", "ill"],
    ["adopt", "clinic", "--at", "0.2", "--reason", "To start", "--by", "Officer"],
    ["mark", "clinic", "00007", "--status", "no-answer", "--note", "Evenings", "--by", "Desk"],
    ["cohort", "clinic", "--where", "age >= 60", "--save", "Older"],
    ["refresh", "clinic", "320.csv"],
    ["train", "clinic"],
    ["score", "clinic", "--out", STEM.with_suffix(".csv")],
    ["backup", "--out", STEM.with_suffix(".zip")],
)

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for rows in (300, 320):
            simulated_patients(rows).to_csv(Path(folder) / f"{rows}.csv", index=False)
        for step in STEPS:
            subprocess.run([RISKMAP, *step, "--workspace", "w"], cwd=folder, check=True)
