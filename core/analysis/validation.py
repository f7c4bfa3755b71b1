"""How well a study's model does on people it did not see."""

from core.analysis.risks import saved_risks
from core.analysis.selection import member_rows
from core.data.cohort import Cohort
from core.evaluation.performance import Performance, measure
from core.workspace.study import Study


def model_performance(study: Study, cohort: Cohort) -> Performance:
    """Over rows, not people: which row is a person's last may itself depend on the outcome."""
    known = member_rows(study, cohort) & study.rows.trainable
    return measure(study.rows.case[known], saved_risks(study, study.rows)[known], study.rows.kin[known])
