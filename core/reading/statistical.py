"""SPSS, Stata and SAS, with the labels that they give to columns and values."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from core.base import Progress
from core.errors import UserError, listing
from core.reading.categories import as_text
from core.reading.cells import Text, cells_of
from core.reading.limits import check_shape
from core.reading.options import Reading
from core.reading.sheet import Field, Sheet

READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
TRANSPORT_ENCODING = "ISO-8859-1"
"""A SAS transport file does not say."""


def read_statistical(path: Path, name: str, _reading: Reading, progress: Progress) -> Sheet:
    import pyreadstat  # here, since every command would otherwise wait for it

    suffix = path.suffix.lower()
    read = partial(
        getattr(pyreadstat, READERS[suffix]), **{"encoding": TRANSPORT_ENCODING} if suffix == ".xpt" else {}
    )
    progress(0, f"Reading {name}")
    try:
        _, declared = read(path, metadataonly=True, **{"user_missing": True} if "sav" in suffix else {})
        check_shape(declared.number_columns, declared.number_rows or 0)
        frame, about = read(path)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise UserError(f"Cannot read '{name}': {error}. Export it again, or as CSV.") from error
    fields = (
        _labelled(
            Field(
                column,
                cells_of(
                    pa.chunked_array([_as_stored(frame.pop(column), about.readstat_variable_types[column])])
                ),
                label=about.column_names_to_labels.get(column) or "",
            ),
            about.variable_value_labels.get(column, {}),
            ordinal=about.variable_measure.get(column) == "ordinal",
        )
        for column in about.column_names
    )
    note = f"Codes that the file declares missing are read so, in {listing(declared.missing_ranges)}."
    return Sheet.of(fields, [note] if declared.missing_ranges else [])


def _as_stored(cells: pd.Series, kind: str) -> pa.Array:
    """Widened, Stata's single-precision 6.4 would be 6.400000095, and so over a cut at 6.4."""
    return pa.array(
        cells.astype("float32") if kind == "float" and cells.dtype.kind == "f" else cells, from_pandas=True
    )


def _labelled(field: Field, labels: Mapping[Any, str], *, ordinal: bool) -> Field:
    """Labels take the place of the codes where most codes have one. Otherwise it is a measurement."""
    if not labels:
        return field
    words = {str(code).removesuffix(".0"): label for code, label in labels.items() if label}
    codes = as_text(field.cells)
    if 2 * codes.spellings.isin(words).sum() <= len(codes.spellings) or not words:
        return replace(field, meanings={c: word for c, word in labels.items() if not isinstance(c, str)})
    rank = pd.to_numeric(codes.spellings, errors="coerce").argsort().to_numpy()
    in_order = Text(codes.spellings[rank].reset_index(drop=True), codes.spread(rank.argsort(), -1), ordinal)
    named = in_order.spellings.map(lambda code: words.get(code, code)).astype("str")
    return replace(field, cells=in_order.respelled(named), nominal=True)
