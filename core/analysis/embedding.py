"""A study's UMAP, which a job works out. It is kept for good, since a lasso on it needs this picture."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from pydantic import TypeAdapter

from core.analysis.designs import fitted_rows, weighted_columns
from core.base import Floats, Progress
from core.data.cohort import Design
from core.errors import UserError
from core.keys import content_key
from core.projections.districts import District
from core.projections.umap import embed
from core.workspace.kept import keep
from core.workspace.study import Study

EMBED = "umap"
FOLDER = "maps"
_DISTRICTS = TypeAdapter(tuple[District, ...])


def is_done(study: Study, design: Design) -> bool:
    return design.projection != "umap" or _path(study, design).exists()


def work(study: Study, arguments: str, progress: Progress) -> None:
    make(study, Design.model_validate_json(arguments), progress)


def make(study: Study, design: Design, progress: Progress) -> None:
    """Does nothing for a linear map, or one that has been made."""
    if is_done(study, design):
        return
    with study.workspace.lock(f"umap-{study.version.id}"):
        if is_done(study, design):
            return
        columns, emphasis = weighted_columns(study.schema, design)
        X = study.whole.people.matrix(columns)
        points, districts = embed(X, columns, emphasis, fitted_rows(study, design), progress)
        table = pa.table(list(points.T), ["x", "y"], metadata={"districts": _DISTRICTS.dump_json(districts)})
        keep(
            study,
            _path(study, design),
            lambda draft: pa.parquet.write_table(table, draft, use_dictionary=False),
            for_good=True,
        )


def read(study: Study, design: Design) -> tuple[Floats, tuple[District, ...]]:
    """For each of `study.whole.people`."""
    if not is_done(study, design):
        raise UserError("This UMAP has not been worked out. Choose it on the risk map.")
    table = pa.parquet.ParquetFile(_path(study, design)).read(use_threads=False)
    points = np.column_stack([table["x"], table["y"]])
    return points, _DISTRICTS.validate_json(table.schema.metadata[b"districts"])


def _path(study: Study, design: Design) -> Path:
    # Without the defaults, so that a field that is added later changes no name.
    name = content_key(design.model_dump(exclude_defaults=True))
    return study.path(FOLDER) / f"{study.version.number}-{name}.parquet"
