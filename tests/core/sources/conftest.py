from datetime import date
from functools import cache
from uuid import uuid4

import pandas as pd
import pytest

from core.analysis.framed import frame
from core.importing.framing import Framing
from core.reading.cells import Text
from core.reading.options import Reading
from core.sources.exports import stage
from tests.exports import DIABETES
from tests.support import quiet


@pytest.fixture
def staged(tmp_path):
    return cache(
        lambda path: stage(path, path.name, Reading(), tmp_path / uuid4().hex, date(2026, 1, 1), quiet)
    )


@pytest.fixture
def framed(staged):
    """An export's rows by id, and all else that came of it. The horizon is 2020 and 2021, by default."""

    def make(path, codes=(DIABETES,), index=date(2020, 1, 1), horizon="2y", **more):
        framing = Framing(codes=codes, index=index, horizon=horizon, **more)
        found = frame(staged(path), framing, quiet)
        cells = {
            n: f.cells.series() if isinstance(f.cells, Text) else f.cells
            for n, f in found.sheet.fields.items()
        }
        return pd.DataFrame(cells).set_index("id").rename(columns={framing.outcome_column: "outcome"}), found

    return make
