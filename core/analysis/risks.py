"""Training a study's model, and the one risk that it gives each person.

The model's libraries take seconds to import, and reading saved risks needs none of them, so they are
imported where they are used.
"""

from typing import TYPE_CHECKING
from uuid import uuid4

import numpy as np

from core.base import Floats, Progress
from core.data.table import Table
from core.errors import UserError
from core.workspace.records import ModelRecord
from core.workspace.study import Study

if TYPE_CHECKING:
    from core.models.folds import FoldModels

TRAIN = "train"
RISKS_FILE = "risks.npy"


def train(study: Study, progress: Progress) -> ModelRecord:
    """Train the version's default model unless it has one. It appears whole or not at all."""
    study = study.whole
    if record := study.model:
        return record
    from core.models.folds import FoldModels, sample_size

    with study.workspace.lock(f"train-{study.version.id}"):
        if record := study.model:
            return record
        model = FoldModels.fit(study.rows, progress)
        progress(0.9, "Scoring everyone")
        record = ModelRecord(id=uuid4().hex, version_id=study.version.id, rows_limit=sample_size(study.rows))
        with study.workspace.draft() as draft:
            folder = draft / "model"
            folder.mkdir(0o700)
            model.save(folder)
            np.save(folder / RISKS_FILE, model.row_risks(study.rows))
            progress(1, "Saving")
            with study.workspace.write() as session:
                if not study.exists:
                    raise UserError(f"'{study.record.name}' was deleted while its model was being trained.")
                study.workspace.publish(folder, study.path(_folder_name(record)))
                session.add(record)
    return record


def active_model(study: Study) -> "FoldModels":
    from core.models.folds import FoldModels

    folder = study.path(_folder_name(_record(study)))
    return study.whole.remember(folder.name, lambda: FoldModels.load(folder, study.schema.predictors))


def saved_risks(study: Study, rows: Table) -> Floats:
    """For rows of the study, the risk that each one's own values give; NaN for the ineligible."""
    return np.asarray(np.load(study.path(_folder_name(_record(study))) / RISKS_FILE)[rows.positions])


def risks(study: Study) -> Floats:
    """For each of `study.people`."""
    return study.remember(("risks", study.model_key), lambda: saved_risks(study, study.people))


def _record(study: Study) -> ModelRecord:
    if (record := study.model) is None:
        raise UserError(f"'{study.record.name}' has no model yet. Train one with `riskmap train`.")
    return record


def _folder_name(record: ModelRecord) -> str:
    return f"model-{record.id}"
