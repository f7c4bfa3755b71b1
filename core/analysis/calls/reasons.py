"""Why each of many people is listed, in words that a caller can say."""

import math

import numpy as np

from core.analysis.patient.dials import dial
from core.analysis.patient.person import MAIN_REASONS, NEGLIGIBLE
from core.analysis.patient.subject import folds_of_people
from core.analysis.risks import active_model
from core.base import Ints
from core.data.columns import Column
from core.models.folds import by_fold
from core.models.recipes import age_column
from core.workspace.study import Study


def main_reasons(study: Study, rows: Ints) -> list[list[str]]:
    """For these of `study.people`, the values that raise the risk most, as on each one's own page."""
    if not len(rows):
        return []
    model, columns = active_model(study), study.scored.predictors
    values = study.people.take(rows).matrix(columns, float)
    X, fold = values.astype(np.float32), folds_of_people(study)[rows]
    pushes = by_fold(X, fold, model.contributions, (len(columns) + 1,))[:, :-1]
    main = np.argsort(-pushes, axis=1, kind="stable")[:, :MAIN_REASONS]
    raising = np.take_along_axis(pushes, main, 1) >= NEGLIGIBLE
    words = np.full(main.shape, "", dtype=object)
    for slot in np.unique(main[raising]).tolist():
        here = raising & (main == slot)
        distinct, which = np.unique(values[here.nonzero()[0], slot], return_inverse=True)
        typical = math.nan if columns[slot] == age_column(study.scored) else dial(study, columns[slot]).median
        words[here] = np.array([_words(columns[slot], value, typical) for value in distinct.tolist()])[which]
    return [[str(reason) for reason in reasons if reason] for reasons in words.tolist()]


def _words(column: Column, value: float, typical: float) -> str:
    if (shown := column.show_coded(value)) is None:
        return f"{column.label} not recorded"
    if column.levels or (typical in (0, 1) and value in (0, 1)):
        return f"{column.label}: {shown}"
    side = " (higher than most)" if value > typical else " (lower than most)" if value < typical else ""
    return f"{column.label} {shown}{side}"
