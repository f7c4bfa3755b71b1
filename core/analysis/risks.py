"""Training a study's model, and the one risk that it gives each person.

The model's libraries take seconds to import, and reading saved risks needs none of them, so they are
imported where they are used.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from sqlalchemy import func, select

from core.base import Floats, Mask, Progress
from core.data.table import Table
from core.errors import UserError
from core.keys import content_key
from core.models.files import MEMBERS_FILE, RECALIBRATION_FILE, RISKS_FILE
from core.workspace.kept import keep
from core.workspace.records import ModelRecord, Origin, VersionRecord
from core.workspace.study import Study

if TYPE_CHECKING:
    from core.models.scorer import Scorer

TRAIN, RETRAIN = "train", "retrain"
LATER_RISKS = "risks"


def train(study: Study, progress: Progress) -> None:
    """See that the study has a model. A refreshed version is scored by that of the version it follows."""
    if study.model is None:
        first = next(v for v in study.versions() if v.number <= study.version.number and not v.refreshed)
        retrain(study.at_version(first.number), progress)
    if study.model is None:
        retrain(study, progress)


def retrain(study: Study, progress: Progress) -> ModelRecord:
    """Train a model on this version unless it has one. A policy keeps the model that it adopted."""
    study = study.whole
    if record := study.own_model():
        return record
    from core.models.folds import FoldModels, sample_size

    study.require_confirmed()
    with study.workspace.lock(f"train-{study.version.id}"):
        if record := study.own_model():
            return record
        model = FoldModels.fit(study.rows, progress)
        progress(0.9, "Scoring everyone")

        def save(folder: Path) -> None:
            model.save(folder)
            np.save(folder / RISKS_FILE, model.row_risks(study.rows))
            progress(1, "Saving")

        record = ModelRecord(
            origin=Origin.TRAINED, schema_json=study.version.schema_json, rows_limit=sample_size(study.rows)
        )
        return add_model(study, record, save)


def add_model(study: Study, record: ModelRecord, save: Callable[[Path], None]) -> ModelRecord:
    """It takes the study's next number, and appears whole or not at all."""
    record.id, record.version_id = uuid4().hex, study.version.id
    last = select(func.max(ModelRecord.number)).join(VersionRecord).filter_by(study_id=study.record.id)
    with study.workspace.draft() as draft:
        folder = draft / "model"
        folder.mkdir(0o700)
        save(folder)
        with study.workspace.write() as session:
            if not study.exists:
                raise UserError(f"'{study.record.name}' was deleted while its model was being made.")
            record.number = 1 + (session.scalar(last) or 0)
            study.workspace.publish(folder, model_folder(study, record.id))
            session.add(record)
    return record


def active_model(study: Study) -> "Scorer":
    from core.models.folds import FoldModels
    from core.models.scorer import Recalibration, Scorer

    record = require_model(study)

    def load() -> Scorer:
        learned, own = study.schema_of(record).predictors, model_folder(study, record.id)
        folds = FoldModels.load_folds(model_folder(study, record.base_id or record.id), learned)
        lines = (own / RECALIBRATION_FILE).read_bytes() if (own / RECALIBRATION_FILE).exists() else "{}"
        members = pd.read_parquet(own / MEMBERS_FILE)
        return Scorer(
            folds, members, learned, study.scored.predictors, Recalibration.model_validate_json(lines)
        )

    return study.whole.remember(("model", record.id), load)


def saved_risks(study: Study, rows: Table) -> Floats:
    """For rows of the study, the risk that each one's own values give; NaN for the ineligible."""
    study.require_confirmed()
    return unconfirmed_risks(study, rows)


def unconfirmed_risks(study: Study, rows: Table) -> Floats:
    """As `saved_risks`, for whoever must judge whether a doubtful extract is right."""
    record = require_model(study)
    path = model_folder(study, record.id) / RISKS_FILE
    if record.origin != Origin.TRAINED or record.version_id != study.version.id:
        path = study.path(LATER_RISKS) / f"{content_key(record.id, study.version.content_key)}.npy"
        if not path.exists():
            with study.workspace.lock(f"score-{study.version.id}"):
                if not path.exists():
                    found = active_model(study).row_risks(study.whole.rows)
                    keep(study, path, lambda draft: np.save(draft, found))
    return np.asarray(np.load(path)[rows.positions])


def risks(study: Study) -> Floats:
    """For each of `study.people`."""
    return study.remember(("risks", study.model_key), lambda: saved_risks(study, study.people))


def learned_from(study: Study, rows: Table) -> Mask:
    """The rows of people whose outcomes shaped the active model. With no ids, only unchanged rows show."""
    keys = pa.array(rows.keys)
    return np.asarray(pc.is_in(keys, members_of(study, require_model(study)).cast(keys.type)))


def members_of(study: Study, model: ModelRecord) -> pa.ChunkedArray:
    """The keys of the people that it learned from. One from another workspace has none."""
    return pa.parquet.read_table(model_folder(study, model.id) / MEMBERS_FILE)["key"]


def require_model(study: Study) -> ModelRecord:
    if (record := study.model) is None:
        raise UserError(f"'{study.record.name}' has no model yet. Train one with `riskmap train`.")
    return record


def model_folder(study: Study, model_id: str) -> Path:
    return study.path(f"model-{model_id}")
