"""What lies behind a threshold: how a cohort's risks are spread, and how well they match what was seen."""

import numpy as np

from core.analysis.contest import standing
from core.analysis.risks import risks, saved_risks
from core.analysis.selection import member_rows, members
from core.analysis.thresholds import ladder
from core.analysis.trials import ACTIVE
from core.base import Frozen
from core.data.cohort import Cohort
from core.evaluation.bands import Band, bands, calibration, tenths
from core.evaluation.performance import Performance
from core.workspace.study import Study

BARS = 36


class Spread(Frozen):
    axis: tuple[float, float]
    """It spans the slider, and is the same for every cohort."""
    bars: tuple[Band, ...]
    """Equally wide on a logarithmic axis. The first also holds every lower risk."""
    tenths: tuple[Band, ...]
    """Of everyone, known outcome or not."""
    calibration: tuple[Band, ...]
    """Over rows, like `performance`: which row is a person's last may itself depend on the outcome."""
    performance: Performance | None


def spread(study: Study, cohort: Cohort) -> Spread:
    people, chosen = study.people, members(study, cohort)
    risk, labelled, case = risks(study)[chosen], people.labelled[chosen], people.case[chosen]
    lowest, high = ladder(study).stops[[1, -1]]
    low = np.clip(np.quantile(risks(study), 0.01), lowest / 30, lowest) if len(people) else lowest
    edges = np.append(0, np.geomspace(low, high, BARS + 1)[1:-1])
    known = member_rows(study, cohort) & study.rows.trainable
    return Spread(
        axis=(low, high),
        bars=bands(risk, labelled, case, edges),
        tenths=tenths(risk, labelled, case),
        calibration=calibration(saved_risks(study, study.rows)[known], study.rows.case[known]),
        performance=standing(study, cohort, ACTIVE).performance,
    )
