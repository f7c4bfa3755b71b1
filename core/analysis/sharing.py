"""A model as a file, for a team with too few cases to train its own. It holds no ids and no rows."""

import json
import tempfile
import zipfile
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import ValidationError

from core.analysis.risks import active_model, add_model, model_folder
from core.analysis.validation import model_performance
from core.base import Frozen
from core.data.cohort import EVERYONE
from core.data.columns import Column, Kind
from core.data.fit import misfit, same_outcome
from core.data.schema import Schema
from core.errors import UserError
from core.evaluation.performance import Estimate
from core.importing.shifts import doubt, shifts
from core.models.files import CARD_FILE, MEMBERS_FILE, RECALIBRATION_FILE
from core.screening.disclosure import LARGEST_REDACTED, rounded
from core.workspace.actor import Right
from core.workspace.audit import Action
from core.workspace.records import ModelRecord, Origin
from core.workspace.study import Study

MAX_BYTES = 200 * 2**20
PERCENTILES = np.arange(1, 100) / 100


class Card(Frozen):
    """What a model says of itself."""

    format: Literal[1] = 1
    model_id: str
    study: str
    number: int
    learned: Schema
    """Its predictors and its outcome."""
    rows: int | None
    cases: int | None
    auroc: Estimate
    percentiles: dict[str, tuple[float, ...]]
    """Of each number, to three digits, for telling whether another team has it in the same units."""


def export_model(study: Study, path: Path) -> None:
    study.actor.require(Right.ADOPT)
    scorer, card = active_model(study.whole), card_of(study.whole)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, study.workspace.draft() as folder:
        for k, fold in enumerate(scorer.folds):
            fold.save(folder / f"fold-{k}")
        for file in sorted(folder.iterdir()):
            archive.write(file, file.name)
        archive.writestr(RECALIBRATION_FILE, scorer.recalibration.model_dump_json())
        archive.writestr(CARD_FILE, card.model_dump_json())


def card_of(study: Study) -> Card:
    assert study.model is not None
    root = study.root_of(study.model)
    if root.origin == Origin.IMPORTED:
        return Card.model_validate_json((model_folder(study, root.id) / CARD_FILE).read_bytes())
    home = study.using(root).home
    rows, schema, found = home.rows.take(home.rows.trainable), home.schema, model_performance(home, EVERYONE)
    known = {c.name: rows.frame[c.name].dropna() for c in schema.predictors if c.kind is Kind.NUMBER}
    columns = (*(_disclosed(c, rows.frame[c.name]) for c in schema.predictors), schema.outcome_column)
    return Card(
        model_id=study.model.id,
        study=study.record.title,
        number=study.model.number,
        learned=Schema(
            columns=tuple(c.model_copy(update={"note": ""}) for c in columns), outcome=schema.outcome
        ),
        rows=rounded(found.rows),
        cases=rounded(found.cases),
        auroc=found.auroc,
        percentiles={
            name: tuple(float(f"{value:.3g}") for value in np.quantile(cells, PERCENTILES))
            for name, cells in known.items()
            if len(cells) > len(PERCENTILES)
        },
    )


def import_model(study: Study, path: Path) -> tuple[ModelRecord, list[str]]:
    """It is not used until it is adopted. With it come things to check first."""
    study.actor.require(Right.ADOPT)
    if study.workspace.public:
        raise UserError("The demo takes no uploads.")
    with tempfile.TemporaryDirectory(dir=study.workspace.drafts_folder) as name:
        card = _unpack(path, unpacked := Path(name))
        if why := misfit(card.learned, study.whole.schema, imported=True):
            raise UserError(f"That model cannot score this study: it {why}.")

        def save(folder: Path) -> None:
            for file in unpacked.iterdir():
                file.replace(folder / file.name)
            _members(study, card).to_parquet(folder / MEMBERS_FILE, index=False)

        record = ModelRecord(origin=Origin.IMPORTED, schema_json=card.learned.model_dump_json())
        add_model(study, record, save)
    study.audit(Action.IMPORT, f"model {record.number}")
    return record, doubts_about(study, record)


def doubts_about(study: Study, model: ModelRecord) -> list[str]:
    """How this version's values differ from those that the model learned from."""
    using = study.whole.using(study.root_of(model))
    if using.model and using.model.origin == Origin.TRAINED:
        home = using.home
        return [] if home is using else shifts(using.rows, home.rows, home.schema.predictors)
    card, schema, found = card_of(using), using.schema, []
    for column in card.learned.predictors:
        theirs = pd.Series(np.repeat(card.percentiles.get(column.name, ()), 10), dtype=float)
        own = schema.column(column.name)
        if why := doubt(column, own, using.rows.frame[own.name], theirs):
            found.append(f"'{own.name}' {why.replace('the study', 'the model')}")
    if not same_outcome(card.learned, schema):
        outcome = card.learned.outcome
        found.append(
            f"it predicts '{outcome.column}' being {' or '.join(outcome.positive)}, "
            "which is named otherwise here"
        )
    return found


def _disclosed(column: Column, cells: pd.Series) -> Column:
    """A value that ten people or fewer have could name them. It keeps its place, and matches nothing."""
    counts = cells.value_counts()
    levels = tuple(
        level if counts[level] > LARGEST_REDACTED else f"(rare value {k + 1})"
        for k, level in enumerate(column.levels)
    )
    return column.model_copy(update={"levels": levels, "formula": None})


def _members(study: Study, card: Card) -> pd.DataFrame:
    """Nobody, unless it was exported from this very workspace, where its people may turn up again."""
    from core.models.folds import FOLDS, STRANGER

    with study.workspace.read() as session:
        known = session.get(ModelRecord, card.model_id)
    for file in (
        (study.workspace.root / "studies").glob(f"*/model-{known.id}/{MEMBERS_FILE}") if known else ()
    ):
        members = pd.read_parquet(file)
        return members.assign(fold=members["fold"].where(members["fold"] < FOLDS, STRANGER))
    return pd.DataFrame({"key": pd.Series(dtype="str"), "fold": pd.Series(dtype="int8")})


def _unpack(path: Path, folder: Path) -> Card:
    from xgboost.core import XGBoostError

    from core.models.folds import FOLDS, FoldModels
    from core.models.scorer import Recalibration

    names = [f"fold-{k}.{suffix}" for k in range(FOLDS) for suffix in ("json", "ubj")]
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise UserError(f"A model unpacks to at most {MAX_BYTES // 2**20} MB.")
            if json.loads(archive.read(CARD_FILE))["format"] > 1:
                raise UserError("A newer Riskmap exported that model. Upgrade to import it.")
            archive.extractall(folder, [*names, RECALIBRATION_FILE, CARD_FILE])
        card = Card.model_validate_json((folder / CARD_FILE).read_bytes())
        Recalibration.model_validate_json((folder / RECALIBRATION_FILE).read_bytes())
        blank = np.full((1, len(card.learned.predictors)), np.nan, dtype=np.float32)
        for fold in FoldModels.load_folds(folder, card.learned.predictors):
            fold.decision_function(blank)
    except OSError as error:
        raise UserError(f"Cannot read '{path.name}': {error.strerror}.") from error
    except (zipfile.BadZipFile, LookupError, TypeError, ValueError, ValidationError, XGBoostError) as error:
        raise UserError("That is not a model that Riskmap exported, or it is damaged.") from error
    return card
