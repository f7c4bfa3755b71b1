"""Storing a study's cohorts under opaque keys, and naming them. `Study.cohort` opens a key."""

from sqlalchemy import delete, select
from sqlalchemy.dialects.sqlite import insert

from core.data.cohort import EVERYONE, MAX_DEPTH, Cohort
from core.data.columns import find_name
from core.errors import UserError, listing
from core.keys import content_key
from core.workspace.actor import Right
from core.workspace.records import CohortNameRecord, CohortRecord
from core.workspace.study import Study, check_name

COHORT_KEY_LENGTH = 16
PUBLIC_COHORTS = {"kept": 3_000, "bytes": 50_000}


def save_cohort(study: Study, cohort: Cohort, *, own: bool = False) -> str | None:
    """Its opaque key, or None for everyone. Equal cohorts share a key, and so their cached results.

    A link works for anybody, so it is kept with what is shared, unless it is to be a sandbox's `own`.
    """
    if cohort == EVERYONE:
        return None
    if cohort.depth > MAX_DEPTH:
        raise UserError(
            f"A cohort can be widened, or lassoed on a refitted map, {MAX_DEPTH - 1} times. "
            "To go further, model it on its own from the Cohorts page."
        )
    cohort = study.checked(cohort)
    key = content_key(study.record.id, cohort)[:COHORT_KEY_LENGTH]
    values = {"key": key, "study_id": study.record.id, "cohort_json": cohort.model_dump_json()}
    public = study.workspace.public
    if public and len(values["cohort_json"]) > PUBLIC_COHORTS["bytes"]:
        raise UserError("That is too long a list, or too fine a lasso, for the demo.")
    with (study.workspace if own else study.workspace.shared).write() as session:
        session.execute(insert(CohortRecord).values(values).on_conflict_do_nothing())
        if public:
            unnamed = select(CohortRecord.key).where(CohortRecord.key.not_in(select(CohortNameRecord.key)))
            oldest = unnamed.order_by(CohortRecord.created.desc()).offset(PUBLIC_COHORTS["kept"])
            session.execute(delete(CohortRecord).where(CohortRecord.key.in_(oldest)))
    return key


def named_cohorts(study: Study) -> dict[str, str]:
    """From each name to its cohort's key, oldest first."""
    query = select(CohortNameRecord).filter_by(study_id=study.record.id).order_by(CohortNameRecord.created)
    with study.workspace.read() as session:
        return {record.name: record.key for record in session.scalars(query)}


def named_cohort(study: Study, name: str) -> Cohort:
    return study.cohort(named_cohorts(study)[_cohort_name(study, name)])


def name_cohort(study: Study, name: str, cohort: Cohort) -> None:
    study.actor.require(Right.NAME)
    check_name(name)
    if (key := save_cohort(study, cohort, own=True)) is None:
        raise UserError("This cohort is everyone. Add a filter first.")
    with study.workspace.write() as session:
        held = session.get(CohortNameRecord, (study.record.id, name))
        if held is None:
            session.add(CohortNameRecord(study_id=study.record.id, name=name, key=key))
        elif held.key != key:
            raise UserError(f"Another cohort is called '{name}'. Remove that name, or choose a new one.")


def unname_cohort(study: Study, name: str) -> None:
    """Links to the cohort keep working."""
    study.actor.require(Right.NAME)
    name = _cohort_name(study, name)
    with study.workspace.write() as session:
        session.execute(delete(CohortNameRecord).filter_by(study_id=study.record.id, name=name))


def _cohort_name(study: Study, name: str) -> str:
    named = list(named_cohorts(study))
    if (found := find_name(name, named)) is None:
        others = f" The named cohorts are {listing(named)}." if named else ""
        raise UserError(f"'{study.record.name}' has no cohort called '{name}'.{others}")
    return found
